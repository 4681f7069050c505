#include "sim/scenario/cluster_config.h"

#include "sim/document/doc_yaml.h"
#include "sim/import/kubernetes.h"

#include <string.h>

typedef struct {
    const char *what;
    const char *url_key;
    const char *sum_key;
} PackageKeys;

static bool
read_selectors(const Doc *spec, ClusterConfig *config, GError **error)
{
    const Doc *devices = manifest_get(spec, "deviceSelector");

    config->node_labels = manifest_get(spec, "nodeSelectors");
    return labels_check(config->node_labels, "nodeSelectors", error) &&
           manifest_check_keys(devices, "deviceSelector",
                               WORDS("pciAddress", "vendorId", "deviceId"), error) &&
           manifest_text(devices, "pciAddress", &config->pci_address, error) &&
           manifest_text(devices, "vendorId", &config->vendor_id, error) &&
           manifest_text(devices, "deviceId", &config->device_id, error) &&
           (config->pci_address == NULL ||
            pci_address_check(manifest_get(devices, "pciAddress"), error));
}

/* Leaves `*source` NULL if there is no such package, or if its checksum is wrong. */
static bool
get_verified(Scenario *scenario, PackageSite site, const Doc *wanted, PackageKeys keys,
             ClusterConfig *config, const Source **source, GError **error)
{
    const char *url = NULL;
    const char *expected = NULL;

    if (!manifest_text(wanted, keys.url_key, &url, error) ||
        !manifest_text(wanted, keys.sum_key, &expected, error))
        return false;
    if (url == NULL)
        return expected == NULL || fail_at(error, manifest_get(wanted, keys.sum_key)->key->place,
                                           "%s needs a %s", keys.sum_key, keys.url_key);
    site.location = manifest_get(wanted, keys.url_key);
    if ((*source = package_get(scenario, site, error)) == NULL)
        return false;

    const char *actual = package_sum(scenario->document, *source);
    if (expected == NULL) {
        scenario_note(scenario, "The %s package of \"%s\" was not verified; its %s would be %s.",
                      keys.what, config->name, keys.sum_key, actual);
    } else if (g_ascii_strcasecmp(expected, actual) != 0) {
        g_autofree char *fault =
            g_strdup_printf("checksum mismatch: the %s package has the SHA-1 %s, but %s is %s",
                            keys.what, actual, keys.sum_key, expected);
        config->fault = config->fault != NULL ? config->fault : scenario_keep(scenario, fault);
        *source = NULL;
    }
    return true;
}

static bool
read_packages(Scenario *scenario, PackageSite site, const Resource *resource, ClusterConfig *config,
              GError **error)
{
    const Doc *wanted = manifest_get(resource->spec, "deviceConfig");
    const Source *firmware = NULL;
    const Source *ddp = NULL;

    if (!manifest_check_keys(wanted, "deviceConfig",
                             WORDS("fwURL", "fwChecksum", "ddpURL", "ddpChecksum", "fwUpdateParam"),
                             error) ||
        !get_verified(scenario, site, wanted, (PackageKeys){"firmware", "fwURL", "fwChecksum"},
                      config, &firmware, error) ||
        !get_verified(scenario, site, wanted, (PackageKeys){"DDP", "ddpURL", "ddpChecksum"}, config,
                      &ddp, error))
        return false;
    if (firmware == NULL && ddp == NULL && config->fault == NULL)
        return fail_at(error, resource->place,
                       "\"%s\" needs deviceConfig: {fwURL: ...}, or a ddpURL", config->name);
    if (manifest_get(wanted, "fwUpdateParam") != NULL)
        scenario_note(scenario, "The fwUpdateParam of \"%s\" had no effect.", config->name);

    config->firmware_sum = firmware != NULL ? package_sum(scenario->document, firmware) : NULL;
    return (firmware == NULL ||
            (config->firmware = firmware_read(scenario->document, firmware, error)) != NULL) &&
           (ddp == NULL || ddp_read(scenario->document, ddp, &config->ddp, error));
}

GArray *
cluster_configs_read(Scenario *scenario, Doc *entry, Doc *path, GError **error)
{
    const Source *source = scenario_input(scenario, path, error);
    g_autoptr(GArray) resources =
        source == NULL ? NULL
                       : manifest_read(scenario->document, source, WORDS("EthernetClusterConfig"),
                                       scenario->notes, error);
    g_autoptr(GArray) configs = g_array_new(FALSE, FALSE, sizeof(ClusterConfig));

    for (unsigned i = 0; resources != NULL && i < resources->len; i++) {
        const Resource *resource = &g_array_index(resources, Resource, i);
        ClusterConfig config = {resource->name};
        if (!manifest_check_keys(
                resource->spec, "spec",
                WORDS("nodeSelectors", "deviceSelector", "deviceConfig", "priority"), error) ||
            !manifest_number(resource->spec, "priority", INT32_MIN, INT32_MAX, &config.priority,
                             error) ||
            !read_selectors(resource->spec, &config, error) ||
            !read_packages(scenario, (PackageSite){entry, path}, resource, &config, error))
            return NULL;
        g_array_append_val(configs, config);
    }
    return resources != NULL ? g_steal_pointer(&configs) : NULL;
}

bool
cluster_config_selects(const ClusterConfig *config, const Inventory *inventory,
                       const Device *device)
{
    return labels_include(inventory->labels, config->node_labels) &&
           (config->pci_address == NULL ||
            pci_same_device(config->pci_address, device->pci_address)) &&
           (config->vendor_id == NULL || pci_same_id(config->vendor_id, device->vendor_id)) &&
           (config->device_id == NULL || pci_same_id(config->device_id, device->device_id));
}

/* The operator keeps the map in a ConfigMap, as the text of its only file. */
static Doc *
unwrap(Doc *root, GError **error)
{
    const Doc *kind = doc_get(root, "kind");
    const Doc *data = doc_get(root, "data");

    if (kind == NULL || strcmp(kind->text, "ConfigMap") != 0 || data == NULL || data->count != 1)
        return root;

    g_autoptr(Source) source = source_from_text("data", data->items[0]->text);
    return doc_parse(root->owner, source, &data->items[0]->place, error);
}

const Doc *
compatibility_read(Scenario *scenario, Doc *value, GError **error)
{
    const char *const *keys =
        WORDS("VendorID", "DeviceID", "Class", "SubClass", "Driver", "Kernel", "Firmware", "DDP");
    Doc *map = value;

    if (value->kind == DOC_SCALAR) {
        const Source *source = scenario_input(scenario, value, error);
        map = source != NULL ? doc_parse(scenario->document, source, NULL, error) : NULL;
        map = map != NULL ? unwrap(map, error) : NULL;
    }
    if (map == NULL || !doc_require(map, DOC_MAP, "a compatibility map", error))
        return NULL;
    for (unsigned i = 0; i < map->count; i++)
        if (!manifest_check_keys(map->items[i], "an entry of the compatibility map", keys, error))
            return NULL;
    return map;
}

/* A field is a glob, or a list of them; one that is left out allows all. */
static bool
allows(const Doc *entry, const char *key, const char *version)
{
    Doc *globs = manifest_get(entry, key);

    for (unsigned i = 0; i < doc_length(globs); i++)
        if (g_pattern_match_simple(doc_item(globs, i)->text, version))
            return true;
    return globs == NULL;
}

static bool
is_for(const Doc *entry, const char *key, const char *id)
{
    return allows(entry, key, id) || pci_same_id(manifest_get(entry, key)->text, id);
}

bool
compatibility_allows(const Doc *map, const Device *device)
{
    g_autofree char *ddp = g_strconcat(device->ddp.name, "-", device->ddp.version, NULL);

    for (unsigned i = 0; i < map->count; i++) {
        const Doc *entry = map->items[i];
        if (is_for(entry, "VendorID", device->vendor_id) &&
            is_for(entry, "DeviceID", device->device_id) &&
            allows(entry, "Driver", device->driver) && allows(entry, "Kernel", device->kernel) &&
            allows(entry, "Firmware", device->firmware.version) &&
            (allows(entry, "DDP", device->ddp.version) || allows(entry, "DDP", ddp)))
            return true;
    }
    return false;
}
