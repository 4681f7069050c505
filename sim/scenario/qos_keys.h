/* The keys that say how a port, of a host or a switch, sorts frames into priorities. */
#pragma once

#include "sim/scenario/scenario.h"

extern const Setting qos_keys[];

/* Changes `*qos`, where NULL is the default, as far as `map` has those keys. */
bool qos_read(Scenario *scenario, Doc *map, const QosMap **qos, GError **error);

/* Reads `{26: 3, 40..47: 5}` into some entries of a table, or a list into all of them. */
bool priority_map_read(Doc *value, const char *what, uint8_t *table, unsigned size, GError **error);
