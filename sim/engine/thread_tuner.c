#include "sim/engine/thread_tuner.h"

#include <glib.h>

enum {
    /* A few microseconds' worth, against about one for a barrier and its batches. */
    LEAST_WORK_PER_THREAD = 200,
    LEAST_SERIAL_NS = 1000 * 1000,
    LEAST_PARALLEL_NS = 15 * 1000 * 1000,
    FIRST_BACKOFF_NS = 60 * 1000 * 1000,
    RUN_PER_CHANGE = 20, /* times what a change costs */
};

/* Of the threads' busy time over the elapsed. Sharing adds to the busy time, so 1 is a loss. */
#define LEAST_SPEEDUP 1.25
#define EVEN_SHARE 0.8

void
thread_tuner_init(ThreadTuner *tuner, unsigned most)
{
    *tuner = (ThreadTuner){.most = most, .parts = 1, .backoff_ns = FIRST_BACKOFF_NS};
}

static bool
change_to(ThreadTuner *tuner, unsigned parts, bool is_setback)
{
    tuner->parts = parts;
    if (is_setback) {
        tuner->wait_ns = tuner->backoff_ns;
        tuner->backoff_ns *= 2;
    }
    return true;
}

bool
thread_tuner_review(ThreadTuner *tuner, const WindowStats *stats)
{
    WindowStats *sum = &tuner->sum;
    unsigned parts = tuner->parts;

    *sum = (WindowStats){sum->windows + stats->windows, sum->work + stats->work,
                         sum->elapsed_ns + stats->elapsed_ns, sum->busy_ns + stats->busy_ns};
    tuner->wait_ns -= stats->elapsed_ns;
    if (sum->windows == 0 ||
        sum->elapsed_ns <
            (parts == 1 ? LEAST_SERIAL_NS : MAX(LEAST_PARALLEL_NS, tuner->change_cost_ns)))
        return false;

    double speedup = (double)sum->busy_ns / (double)sum->elapsed_ns;
    unsigned worthwhile =
        (unsigned)CLAMP(sum->work / sum->windows / LEAST_WORK_PER_THREAD, 1, tuner->most);
    *sum = (WindowStats){0};
    if (parts > 1 && speedup < LEAST_SPEEDUP)
        return change_to(tuner, MIN(parts / 2, worthwhile), true);
    if (tuner->wait_ns > 0)
        return false;
    if (worthwhile > parts || 2 * worthwhile < parts)
        return change_to(tuner, worthwhile, false);
    /* The load may have moved since the nodes were dealt out. */
    return parts > 1 && speedup < EVEN_SHARE * parts && change_to(tuner, parts, true);
}

void
thread_tuner_note_change(ThreadTuner *tuner, int64_t cost_ns)
{
    tuner->change_cost_ns = cost_ns;
    tuner->wait_ns = MAX(tuner->wait_ns, RUN_PER_CHANGE * cost_ns);
}
