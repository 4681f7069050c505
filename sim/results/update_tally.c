#include "sim/results/update_tally.h"

const Condition update_conditions[] = {
    [UPDATE_IDLE] = {"idle", true, "NotRequested", "no update has been asked for"},
    [UPDATE_VERIFIED] = {"waiting", false, "InProgress", "verified, and waiting for its turn"},
    [UPDATE_CORDON] = {"cordon", false, "InProgress", "no new messages start"},
    [UPDATE_DRAIN] = {"drain", false, "InProgress", "messages under way may finish"},
    [UPDATE_FLASH] = {"update", false, "InProgress", "the packages are being written"},
    [UPDATE_REBOOT] = {"reboot", false, "PostUpdateReboot", "its links are down"},
    [UPDATE_UNCORDON] = {"uncordon", false, "PostUpdateReboot", "its links are up again"},
    [UPDATE_DONE] = {"done", true, "Succeeded", "updated, and in service"},
    [UPDATE_UNCHANGED] = {"unchanged", true, "Succeeded", "it has these packages already"},
    [UPDATE_REFUSED] = {"refused", false, "Failed", ""},
};

static void
add_cost(UpdateCost *sum, const UpdateCost *cost)
{
    sum->held.messages += cost->held.messages;
    sum->held.time = MIN(sum->held.time + cost->held.time, TIME_HORIZON);
    sum->interrupted += cost->interrupted;
    sum->drops += cost->drops;
}

UpdateTally
updates_tally(const Results *results, uint32_t host)
{
    const Scenario *scenario = results->scenario;
    UpdateTally tally = {.began = TIME_NEVER};

    for (uint32_t i = 0; i < scenario->updates.count; i++) {
        const UpdateStep *step = &scenario->updates.items[i];
        const UpdateProgress *progress = &results->updates[i];
        if (host != GRAPH_NONE && step->host != host)
            continue;
        tally.unfinished += step->phase == UPDATE_DONE && !progress->reached;
        tally.refused += step->phase == UPDATE_REFUSED && progress->reached;
        if (step->phase > UPDATE_DONE || !progress->reached)
            continue;

        /* The steps of a turn lie together, and each has the cost so far. */
        bool is_latest = step->phase == UPDATE_DONE || !progress[1].reached;
        SimTime until = step->phase == UPDATE_DONE ? step->time : MIN(step[1].time, results->end);
        tally.done += step->phase == UPDATE_DONE;
        tally.began = MIN(tally.began, step->time);
        tally.ended = until;
        tally.cordoned += until - step->time;
        if (is_latest)
            add_cost(&tally.cost, &progress->cost);
    }
    return tally;
}
