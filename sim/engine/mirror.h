/* Copies what changes of a node, from the process that runs it to the same node in another.
 *
 * One function both writes and reads, so the two cannot disagree. Structures go as they are, and
 * only their pointers are named: those stay as the receiver has them, since all ranks build the
 * same network and do the same commands. A new plain field therefore needs nothing here. */
#pragma once

#include "sim/engine/mail_batch.h"

/* Each but the first two takes in those before it. */
typedef enum {
    MIRROR_PAUSES,  /* which ports keep their peers paused */
    MIRROR_SENDERS, /* a host's queue pairs, which commands consult */
    MIRROR_STATE,
    MIRROR_HISTORY, /* all that it has recorded */
} MirrorDepth;

typedef struct {
    MailBatch *batch;
    bool reads;
    size_t at; /* how far it has read */
    MirrorDepth depth;
} Mirror;

void mirror_node(Mirror *mirror, Network *network, Series *series, uint32_t id);

/* It belongs to its connection's destination, but that does not list it. */
void mirror_receiver(Mirror *mirror, Receiver *receiver);
