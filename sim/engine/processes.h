/* The processes of an MPI run. Outside one there is a single process.
 *
 * Every process must make these calls in the same order. Process 0 leads: it alone talks to the
 * user and writes results. */
#pragma once

#include "sim/engine/mail_batch.h"

/* Only hicain-sim has one, so that no other program needs MPI. No member may be NULL. */
typedef struct {
    /* Sends `outgoing[N]` to process N, and fills `incoming[N]` from it. Every process calls it
     * together, and it returns when all have. */
    void (*exchange)(const MailBatch *outgoing, MailBatch *incoming);
    /* Sends one batch to another process, which must call receive(). It may wait until then. */
    void (*send)(const MailBatch *batch, unsigned to);
    /* Waits for that process's next batch, and replaces the contents of `batch` with it. */
    void (*receive)(MailBatch *batch, unsigned from);
} Messaging;

void processes_use(const Messaging *messaging, unsigned own, unsigned count);

const Messaging *processes_messaging(void);
unsigned processes_count(void);
unsigned processes_own(void);

/* Each gets the leader's value, or the least of all. */
int64_t processes_agree(int64_t value);
int64_t processes_least(int64_t value);
