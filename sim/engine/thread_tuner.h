/* How many threads a run should have just now.
 *
 * Results do not depend on that, so it may go by the clock. It asks for threads while windows hold
 * enough work to share, and gives them up, for ever longer, when they mostly wait for each other.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* What a stretch of windows came to. */
typedef struct {
    uint64_t windows;
    uint64_t work;
    int64_t elapsed_ns;
    int64_t busy_ns; /* summed over the threads */
} WindowStats;

typedef struct {
    unsigned most;
    unsigned parts;
    WindowStats sum;
    int64_t wait_ns; /* how much more of the run must pass before the next try */
    int64_t backoff_ns;
    int64_t change_cost_ns;
} ThreadTuner;

void thread_tuner_init(ThreadTuner *tuner, unsigned most);

/* Returns true if the nodes should be dealt out anew, to `parts` threads. */
bool thread_tuner_review(ThreadTuner *tuner, const WindowStats *stats);

void thread_tuner_note_change(ThreadTuner *tuner, int64_t cost_ns);
