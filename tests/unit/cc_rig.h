/* One flow's congestion control on a 100 Gb/s port with a base RTT of 10 us, without a NIC. */
#pragma once

#include "models/cc/cc.h"

/* Rates are compared to within a bit a second. */
#define ASSERT_GBPS(actual_bps, expected) ASSERT_NEAR(actual_bps, (expected)*1e9, 1)

/* `changes` are keys and values in turn, ended by NULL; it may be NULL itself. */
CcState *cc_rig_new(const char *algorithm, const char *const *changes);
void cc_rig_free(CcState *state);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CcState, cc_rig_free)

const CcOps *cc_rig_find(const char *algorithm);

/* One of the variables that the algorithm declares for tracing. */
double cc_rig_variable(const CcState *state, const char *name);

/* Runs the timers that are due by then, and returns the rate. */
double cc_rig_rate_at(CcState *state, SimTime now);
