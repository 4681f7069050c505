/* The `rules` key: which flow rules are on which ports as the run starts. */
#pragma once

#include "sim/import/flow_config.h"
#include "sim/scenario/scenario.h"

typedef struct Placement {
    Rule *rule;
    PortId port;
    const char *pod; /* for which a cluster rule was broken down to this, or NULL */
    int function;
    bool comes_later; /* the timeline adds it; it is listed for expectations to find */
} Placement;

bool read_rules(Scenario *scenario, GError **error);
void placements_free(Scenario *scenario);

/* Fails if the rule cannot work on that kind of node. */
bool placement_check(const Scenario *scenario, const ConfiguredRule *configured, uint32_t node,
                     GError **error);

void placement_announce(Scenario *scenario, Rule *rule, PortId port);
