/* The processes of an MPI job. Outside one there is a single rank.
 *
 * Every rank must make these calls in the same order. Rank 0 leads: it alone talks to the user and
 * writes results. */
#pragma once

#include "sim/engine/mail_batch.h"

/* Only hicain-sim has one, so that no other program needs MPI. */
typedef struct {
    /* Sends `outgoing[N]` to rank N, and fills `incoming[N]` from it. */
    void (*trade)(const MailBatch *outgoing, MailBatch *incoming);
    void (*send)(const MailBatch *batch, unsigned to);
    void (*receive)(MailBatch *batch, unsigned from);
} Messaging;

void processes_use(const Messaging *messaging, unsigned own, unsigned count);

const Messaging *processes_messaging(void);
unsigned processes_count(void);
unsigned processes_own(void);

/* Each gets the leader's value, or the least of all. */
int64_t processes_agree(int64_t value);
int64_t processes_least(int64_t value);
