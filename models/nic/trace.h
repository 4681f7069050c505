/* Records one sender's round-trip times, and its rate, window and variables over time.
 *
 * Points are taken as it sends or hears, at least `spacing` apart. When there are too many, every
 * other one goes and the spacing doubles. Tracing never changes what a sender does. */
#pragma once

#include "models/nic/qp_table.h"

SenderWatch *trace_watch(Sender *sender);
void trace_rtt(Sender *sender, SimTime rtt);
void trace_sample(Sender *sender, SimTime now);
