/* A network that is divided into several parts, which threads or processes run in step.
 *
 * A port whose peer is in another part posts to a proxy of that peer's mailbox. After each window
 * the parts exchange what their proxies hold, so within one they share nothing that changes. */
#pragma once

#include "sim/engine/mail_batch.h"
#include "sim/engine/processes.h"
#include "sim/engine/thread_pool.h"
#include "sim/engine/thread_tuner.h"

typedef struct {
    PartShared setting;
    unsigned count;
    uint16_t *part_of;
    Part *parts;
    MailBatch *batches; /* by the window's parity, the sender and the receiver */
    ThreadPool *pool;   /* NULL if each part is a process */
} Split;

/* Takes over `part_of` and the pool. With no pool, part N is process N. */
Split *split_new(const PartShared *setting, uint16_t *part_of, unsigned count, ThreadPool *pool);

/* Leaves all nodes on the network's own active list again. */
void split_free(Split *split);

SimTime split_next(const Split *split);

/* Runs windows up to `until`, or for about `budget` of work. Returns how far it got. */
SimTime split_run(Split *split, SimTime until, uint64_t budget, WindowStats *stats);

/* Whether this process runs the part. */
static inline bool
split_runs_here(const Split *split, unsigned part)
{
    return split->pool != NULL || part == processes_own();
}
