/* The packages of a NIC update, as the model has them: small YAML files.
 *
 * A firmware package is a version and some keys of `host`. A DDP package is a name, a version and
 * the protocols that flow rules may match. */
#pragma once

#include "models/rules/layers.h"
#include "sim/scenario/inventory.h"

extern const Setting firmware_keys[];
extern const Setting ddp_keys[];

/* The keys of `host` that firmware may set. Ended by NULL. */
extern const char *const firmware_settings[];

/* Where a package comes from. `entry` is the command, whose `packages` may name other copies; it
 * comes to name this one's, so that the saved scenario needs neither the network nor the folder. */
typedef struct {
    Doc *entry;
    const Doc *config_path; /* that a relative location starts from */
    const Doc *location;
} PackageSite;

/* Reads the package, or the local copy that the entry names for it. */
const Source *package_get(Scenario *scenario, PackageSite site, GError **error);

/* Its SHA-1, as text that belongs to `owner`. */
const char *package_sum(Document *owner, const Source *source);

/* Returns the package as a mapping, with its keys checked. */
Doc *firmware_read(Document *owner, const Source *source, GError **error);

/* What that package makes of one host's settings. */
bool firmware_for_host(Scenario *scenario, Doc *package, uint32_t host, Firmware *firmware,
                       GError **error);

bool ddp_read(Document *owner, const Source *source, Ddp *ddp, GError **error);

bool pci_address_check(const Doc *address, GError **error);

/* Whatever their case, their function, and whether domain 0 is written. */
bool pci_same_device(const char *a, const char *b);
bool pci_same_id(const char *a, const char *b);
