/* The record of every message of a run, by id. It is the sink to which hosts retire their messages.
 *
 * As many records as the plan has messages are kept in memory. Those of further iterations go to a
 * spool's file, a batch at a time, so memory does not grow with the length of a job. */
#pragma once

#include "models/nic/host.h"
#include "models/workload/workload.h"
#include "topo/spool.h"

typedef struct MessageLog MessageLog;

MessageLog *message_log_new(const Workload *workload);
void message_log_free(MessageLog *log);
MessageSink message_log_sink(MessageLog *log);

/* The rest needs all nodes stopped. */

/* Enters what the host has so far of the messages that are not done. */
void message_log_note_unfinished(MessageLog *log, const Host *host);

/* MessageRecords by id, with all that have been entered. The spool lasts as long as the log. */
const Spool *message_log_records(MessageLog *log);

/* For a process that does not write the results; call it before the run. The log then only queues
 * what it is given, for message_log_take_queued(), which returns false once none is left. */
void message_log_start_queueing(MessageLog *log);
bool message_log_take_queued(MessageLog *log, MessageRecord *record);
