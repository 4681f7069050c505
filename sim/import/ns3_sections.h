/* The parts of a scenario that an ns-3 RDMA configuration decides. The draft has its topology and
 * flows by now. */
#pragma once

#include "sim/import/draft.h"
#include "sim/import/ns3_config.h"

#define NS3_MICROSECOND INT64_C(1000000)

/* Refuses a CC_MODE that has no counterpart here. */
bool ns3_check_mode(const Ns3Config *config, GError **error);

/* `priorities` has a bit for each priority that a flow uses. */

/* framing and host */
bool ns3_write_hosts(Draft *draft, const Ns3Config *config, unsigned priorities, GError **error);

/* switch and overrides */
bool ns3_write_switches(Draft *draft, const Ns3Config *config, unsigned priorities, GError **error);
