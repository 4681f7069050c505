#include "sim/scenario/inventory.h"

#include "sim/document/settings.h"
#include "sim/document/values.h"
#include "sim/import/kubernetes.h"
#include "sim/scenario/nic_package.h"
#include "sim/scenario/selector.h"

#include <string.h>

typedef struct {
    Doc *interfaces;
    Doc *lnet;
    Doc *labels;
    Doc *pods;
    Doc *devices;
} Sections;

typedef struct {
    Pod pod;
    Doc *interfaces;
} PodEntry;

typedef struct {
    Device device;
    Doc *ports;
    Doc *ddp;
} DeviceEntry;

/* clang-format off */
const Setting inventory_keys[] = {
    {"interfaces", SETTING_TREE, offsetof(Sections, interfaces), NULL,
     "Its [network interfaces](tos.md). One whose name is there already is changed."},
    {"lnet", SETTING_TREE, offsetof(Sections, lnet), NULL,
     "A file from `lnetctl export`, whose NIs become interfaces."},
    {"labels", SETTING_TREE, offsetof(Sections, labels), NULL,
     "Its labels, beside `kubernetes.io/hostname`, which is its name unless given."},
    {"pods", SETTING_TREE, offsetof(Sections, pods), NULL, "Its pods."},
    {"devices", SETTING_TREE, offsetof(Sections, devices), NULL,
     "Its adapters, for [updates](nic-updates.md); by default one, with all its ports."},
    {NULL},
};

const Setting pod_keys[] = {
    {"name", SETTING_TEXT, offsetof(PodEntry, pod.name), NULL, "The pod's name.", REQUIRED},
    {"labels", SETTING_TREE, offsetof(PodEntry, pod.labels), NULL, "What a `podSelector` looks at."},
    {"interfaces", SETTING_TREE, offsetof(PodEntry, interfaces), NULL,
     "As a host's, each with a `vf`. Flows name one as `POD/NAME`."},
    {NULL},
};

#define AT(field) offsetof(DeviceEntry, device.field)
const Setting device_keys[] = {
    {"pci_address", SETTING_TEXT, AT(pci_address), "0000:18:00.0",
     "Any function of this device selects it."},
    {"vendor_id", SETTING_TEXT, AT(vendor_id), "8086", "Its PCI vendor."},
    {"device_id", SETTING_TEXT, AT(device_id), "1592", "Its PCI device."},
    {"ports", SETTING_TREE, offsetof(DeviceEntry, ports), NULL,
     "The host's ports that it has; by default all that no other device has."},
    {"driver", SETTING_TEXT, AT(driver), "unknown", "The driver's version."},
    {"kernel", SETTING_TEXT, AT(kernel), "unknown", "The kernel's version."},
    {"firmware", SETTING_TEXT, AT(firmware.version), "unknown", "The firmware's version at the start."},
    {"ddp", SETTING_TREE, offsetof(DeviceEntry, ddp), NULL,
     "The DDP package that it starts with. Without one, rules may match every protocol."},
    {NULL},
};
#undef AT
/* clang-format on */

static bool
read_ports(const Scenario *scenario, Doc *list, uint32_t host, uint64_t *mask, GError **error)
{
    g_autoptr(GArray) ports = value_read_numbers(list, "port", 63, 64, error);

    for (unsigned i = 0; ports != NULL && i < ports->len; i++) {
        uint32_t port = (uint32_t)g_array_index(ports, int64_t, i);
        if (!selector_check_port(scenario->graph, (PortId){host, port}, list->place, error))
            return false;
        *mask |= UINT64_C(1) << port;
    }
    return ports != NULL;
}

static bool
add_device(Scenario *scenario, Doc *map, uint32_t host, Inventory *inventory, GError **error)
{
    DeviceEntry entry = {.device.ddp = {"default", "unknown", ALL_LAYERS}};

    if (!settings_read_all(map, "a device", device_keys, READ_AND_FILL, &entry, error) ||
        !pci_address_check(doc_get(map, "pci_address"), error) ||
        !read_ports(scenario, entry.ports, host, &entry.device.ports, error))
        return false;
    if (entry.ddp != NULL) {
        const Source *source = scenario_input(scenario, entry.ddp, error);
        if (source == NULL || !ddp_read(scenario->document, source, &entry.device.ddp, error))
            return false;
    }
    for (uint32_t i = 0; i < inventory->devices.count; i++) {
        const Device *other = &inventory->devices.items[i];
        if (pci_same_device(other->pci_address, entry.device.pci_address) ||
            (other->ports & entry.device.ports) != 0 || other->ports == entry.device.ports)
            return fail_at(error, map->place,
                           "each device of a host needs a pci_address and ports of its own");
    }
    *vector_add(&inventory->devices) = entry.device;
    return true;
}

static bool
read_devices(Scenario *scenario, Doc *list, uint32_t host, GError **error)
{
    Inventory *inventory = inventory_of(scenario, host);

    if (doc_length(list) > 0)
        inventory->devices.count = 0;
    for (unsigned i = 0; i < doc_length(list); i++)
        if (!add_device(scenario, doc_item(list, i), host, inventory, error))
            return false;
    return true;
}

Inventory *
inventory_of(Scenario *scenario, uint32_t host)
{
    Document *document = scenario->document;

    if (scenario->inventories == NULL)
        scenario->inventories = g_new0(Inventory *, scenario->graph->node_count);
    if (scenario->inventories[host] != NULL)
        return scenario->inventories[host];

    Inventory *inventory = scenario->inventories[host] = g_new0(Inventory, 1);
    inventory->tos = TOS_UNSET;
    inventory->labels = doc_new(document, DOC_MAP, (Place){0});
    doc_fill(inventory->labels, HOSTNAME_LABEL, scenario_node_name(scenario, host));
    add_device(scenario, doc_new(document, DOC_MAP, (Place){0}), host, inventory, NULL);
    return inventory;
}

#define COPY_ITEMS(vector)                                                                         \
    ((vector).capacity = (vector).count,                                                           \
     (vector).items = g_memdup2((vector).items, (vector).count * sizeof *(vector).items))

Inventory **
inventories_copy(const Scenario *scenario)
{
    uint32_t count = scenario->inventories != NULL ? scenario->graph->node_count : 0;
    Inventory **copies = g_new0(Inventory *, count);

    for (uint32_t id = 0; id < count; id++) {
        if (scenario->inventories[id] == NULL)
            continue;
        copies[id] = g_memdup2(scenario->inventories[id], sizeof(Inventory));
        COPY_ITEMS(copies[id]->interfaces);
        COPY_ITEMS(copies[id]->pods);
        COPY_ITEMS(copies[id]->devices);
    }
    return copies;
}

void
inventories_free(Inventory **inventories, const Graph *graph)
{
    for (uint32_t id = 0; inventories != NULL && id < graph->node_count; id++) {
        Inventory *inventory = inventories[id];
        if (inventory == NULL)
            continue;
        g_free(inventory->interfaces.items);
        g_free(inventory->pods.items);
        g_free(inventory->devices.items);
        g_free(inventory);
    }
    g_free(inventories);
}

static bool
add_pod(Scenario *scenario, Doc *map, uint32_t host, uint32_t ordinal, GError **error)
{
    Inventory *inventory = inventory_of(scenario, host);
    PodEntry entry = {0};

    if (!settings_read_all(map, "a pod", pod_keys, READ_CHANGES, &entry, error) ||
        !labels_check(entry.pod.labels, "labels", error))
        return false;
    for (uint32_t i = 0; i < inventory->pods.count; i++)
        if (strcmp(inventory->pods.items[i].name, entry.pod.name) == 0)
            return fail_at(error, map->place, "%s has a pod named \"%s\" already",
                           scenario_node_name(scenario, host), entry.pod.name);
    *vector_add(&inventory->pods) = entry.pod;
    return inventory_add_interfaces(scenario, entry.interfaces, entry.pod.name, host, ordinal,
                                    error);
}

static bool
read_for_host(Scenario *scenario, const Sections *sections, uint32_t host, uint32_t ordinal,
              GError **error)
{
    Doc *labels = inventory_of(scenario, host)->labels;

    for (unsigned i = 0; sections->labels != NULL && i < sections->labels->count; i++) {
        Doc *label = sections->labels->items[i];
        doc_put(labels, label->key->text, doc_copy(labels->owner, label));
    }
    if (!inventory_add_interfaces(scenario, sections->interfaces, NULL, host, ordinal, error))
        return false;
    for (unsigned i = 0; i < doc_length(sections->pods); i++)
        if (!add_pod(scenario, doc_item(sections->pods, i), host, ordinal, error))
            return false;
    return read_devices(scenario, sections->devices, host, error);
}

bool
inventory_read(Scenario *scenario, Doc *map, const GArray *hosts, GError **error)
{
    Sections sections = {0};

    if (!settings_read(map, inventory_keys, READ_CHANGES, &sections, error) ||
        !labels_check(sections.labels, "labels", error) ||
        (sections.lnet != NULL && !inventory_add_lnet(scenario, sections.lnet, hosts, error)))
        return false;
    for (unsigned i = 0; i < hosts->len; i++)
        if (!read_for_host(scenario, &sections, g_array_index(hosts, uint32_t, i), i, error))
            return false;
    return true;
}

const Device *
inventory_device_at(const Inventory *inventory, uint32_t port)
{
    const Device *rest = NULL;

    for (uint32_t i = 0; inventory != NULL && i < inventory->devices.count; i++) {
        const Device *device = &inventory->devices.items[i];
        if (port < 64 && (device->ports >> port & 1))
            return device;
        rest = device->ports == 0 ? device : rest;
    }
    return rest;
}
