/* Hosts and links in words. A host that has a rank in a job is given with it. */
#pragma once

#include "sim/scenario/scenario.h"

/* Such as "h3 (rank 3 of job train)". */
char *host_label(const Scenario *scenario, uint32_t host);

/* Such as "link between h3:0 (rank 3 of job train) and leaf0:3". */
char *link_label(const Scenario *scenario, PortId port);

/* The end that a link goes by: its host's, or else the one that is given. */
PortId link_named_end(const Scenario *scenario, PortId port);

/* Such as " The same holds for 2 more links.", or "" for none. */
char *others_label(unsigned count, const char *noun);

/* For a RecoveryMode that takes reordering for loss: its name, and what to change. */
const char *recovery_label(int64_t mode);
const char *reordering_advice(int64_t mode);
