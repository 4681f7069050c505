/* A host's state, as it crosses between processes; see models/core/state.h. */
#pragma once

#include "models/nic/host.h"

/* This is NodeOps.transfer. It covers the queue pairs that the host sends on. */
void host_transfer(StateStream *stream, Node *node);

void message_record_transfer(StateStream *stream, MessageRecord *record);

/* A receiver belongs to its connection's destination, but that host does not list it. */
void receiver_transfer(StateStream *stream, Receiver *receiver);
