/* Carries out commands on a network. */
#pragma once

#include "sim/network/network.h"
#include "sim/scenario/command.h"

#include <jansson.h>

/* Returns the reply, which is empty unless the command is a query; NULL on failure. */
json_t *action_run(const Action *action, Network *network, GError **error);

/* Fails if a command would, before anything is simulated. */
bool actions_rehearse(const Scenario *scenario, GError **error);
