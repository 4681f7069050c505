/* Usage: partitions SCENARIO PARTS...
 *
 * Measures what decides how a run would scale, on however many cores this machine has: its windows,
 * how evenly the partitioner shares each of them out, and how many frames cross between parts. */
#include "sim/engine/partition.h"
#include "sim/study/trial.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    uint64_t windows;
    uint64_t frames;
    uint64_t busiest; /* summed over windows: the frames of the part that had most */
    uint64_t crossing;
} Tally;

static uint64_t
frames_sent(const Node *node, uint32_t port)
{
    uint64_t frames = 0;
    FOR_EACH_PRIORITY (priority, node->used_priorities)
        frames += node_queue(node, port, priority)->tx_frames;
    return frames;
}

/* `totals` is by part, and holds what each had sent before this window. */
static void
count_window(const Network *network, const uint16_t *part_of, uint64_t *totals, unsigned parts,
             Tally *tally)
{
    g_autofree uint64_t *now = g_new0(uint64_t, parts);
    uint64_t most = 0;

    for (PortId id = NETWORK_FIRST_PORT; network_next_port(network, &id);)
        now[part_of[id.node]] += frames_sent(network->nodes[id.node], id.port);
    for (unsigned part = 0; part < parts; part++) {
        most = MAX(most, now[part] - totals[part]);
        tally->frames += now[part] - totals[part];
        totals[part] = now[part];
    }
    tally->busiest += most;
    tally->windows++;
}

static Tally
measure(Run *run, unsigned parts)
{
    Network *network = run->network;
    g_autofree uint64_t *loads = partition_guess_loads(network);
    g_autofree uint16_t *part_of = partition_by_load(network, loads, parts);
    g_autofree uint64_t *totals = g_new0(uint64_t, parts);
    Tally tally = {0};
    Engine engine;

    engine_init(&engine, network, run->series, &(EngineOptions){0});
    for (NextDue next_due = part_next_due(engine.whole); next_due_first(next_due) != TIME_NEVER;) {
        next_due = part_run_window(engine.whole,
                                   windows_next(&engine.setting.windows, next_due, TIME_NEVER));
        count_window(network, part_of, totals, parts, &tally);
    }
    engine_clear(&engine);
    for (PortId id = NETWORK_FIRST_PORT; network_next_port(network, &id);)
        if (part_of[id.node] != part_of[network_peer(network, id).node])
            tally.crossing += frames_sent(network->nodes[id.node], id.port);
    return tally;
}

int
main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Study) study = argc > 2 ? study_load(argv[1], NULL, NULL, &error) : NULL;

    puts("| Parts | Windows | Frames a window | Crossing | All work over the busiest part's |\n"
         "|---|---|---|---|---|");
    for (int i = 2; study != NULL && error == NULL && i < argc; i++) {
        g_autoptr(Trial) trial = trial_new(study, study_point(study, 0), &error);
        unsigned parts = (unsigned)CLAMP(strtol(argv[i], NULL, 10), 1, MOST_THREADS);
        if (trial == NULL)
            break;
        Tally tally = measure(trial->run, parts);
        printf("| %u | %" G_GUINT64_FORMAT " | %.0f | %.0f%% | %.1f |\n", parts, tally.windows,
               (double)tally.frames / (double)tally.windows,
               100 * (double)tally.crossing / (double)tally.frames,
               (double)tally.frames / (double)tally.busiest);
    }
    if (study != NULL && error == NULL)
        return EXIT_SUCCESS;
    (void)fprintf(stderr, "%s\n",
                  error != NULL ? error->message : "usage: partitions SCENARIO PARTS...");
    return EXIT_FAILURE;
}
