/* The Intel Ethernet Operator's EthernetClusterConfig, and its compatibility map. */
#pragma once

#include "sim/scenario/nic_package.h"

typedef struct {
    const char *name;
    int64_t priority;
    const Doc *node_labels;
    /* Each of these may be NULL, for any. */
    const char *pci_address;
    const char *vendor_id;
    const char *device_id;

    const char *fault; /* why its packages cannot be used, or NULL */
    Doc *firmware;     /* or NULL */
    Ddp ddp;           /* with no name if there is none */
    const char *firmware_sum;
} ClusterConfig;

/* Reads the file that a command names, and gets and verifies the packages. Returns ClusterConfig
 * items, whose texts last as long as the scenario. */
GArray *cluster_configs_read(Scenario *scenario, Doc *entry, Doc *path, GError **error);

bool cluster_config_selects(const ClusterConfig *config, const Inventory *inventory,
                            const Device *device);

/* `value` is a file's path, or the map itself: named entries, as in the operator's devices.json. */
const Doc *compatibility_read(Scenario *scenario, Doc *value, GError **error);

/* Whether some entry allows the device with its present versions. */
bool compatibility_allows(const Doc *map, const Device *device);
