#include "sim/scenario/nic_package.h"

#include "sim/document/doc_yaml.h"
#include "sim/document/fetch.h"
#include "sim/document/values.h"
#include "sim/scenario/qos_keys.h"
#include "sim/scenario/readers.h"

#include <string.h>

enum {
    PACKAGE_FORMAT = 1
};

typedef struct {
    int64_t format;
    const char *name;
    const char *version;
    Doc *protocols;
} Heading;

/* clang-format off */
#define FORMAT_KEY \
    {"format", SETTING_COUNT, offsetof(Heading, format), "1", "The version of this format.", \
     .min = 1, .max = PACKAGE_FORMAT}
#define VERSION_KEY \
    {"version", SETTING_TEXT, offsetof(Heading, version), NULL, \
     "The package's version, which a compatibility map looks at.", REQUIRED}

const Setting firmware_keys[] = {FORMAT_KEY, VERSION_KEY, {NULL}};

const Setting ddp_keys[] = {
    FORMAT_KEY, VERSION_KEY,
    {"name", SETTING_TEXT, offsetof(Heading, name), "ddp", "The package's name."},
    {"protocols", SETTING_TREE, offsetof(Heading, protocols), NULL,
     "The items that flow rules may have, such as `[ETH, VLAN, IPV4, UDP]`.", REQUIRED},
    {NULL},
};

const char *const firmware_settings[] = {
    "cc", "tos", "sets_ect", "ack", "recovery", "cnp_priority", "cnp_dscp", "pacing_burst", "receive",
    "trust", "dscp_to_prio", "pcp_to_prio", NULL};
/* clang-format on */

/* As a path from the scenario's folder, or as it is if it is a URL. */
static char *
locate(PackageSite site, GError **error)
{
    const char *text = site.location->text;
    g_autofree char *folder = g_path_get_dirname(site.config_path->text);

    if (fetch_is_http(text) || g_path_is_absolute(text))
        return g_strdup(text);
    if (strstr(text, "://") == NULL)
        return g_build_filename(strcmp(folder, ".") != 0 ? folder : "", text, NULL);

    char *path = g_filename_from_uri(text, NULL, NULL);
    if (path == NULL)
        error_set_at(error, site.location->place,
                     "\"%s\" is no path, and no file:///, http:// or https:// URL", text);
    return path;
}

/* The scenario of a study is saved too, so what the entry was copied from gets the same key. */
static Doc *
add_copy(PackageSite site, const char *where)
{
    Doc *first = NULL;
    Doc *previous = NULL;

    for (Doc *entry = site.entry; entry != NULL; entry = entry->origin) {
        doc_fill(entry, "packages", NULL);
        Doc *packages = doc_get(entry, "packages");
        if (packages == NULL || packages->kind != DOC_MAP ||
            doc_get(packages, site.location->text) != NULL)
            break;

        Doc *value = doc_new_scalar(entry->owner, where, site.location->place);
        doc_put(packages, site.location->text, value);
        *(previous != NULL ? &previous->origin : &first) = value;
        previous = value;
    }
    return first;
}

const Source *
package_get(Scenario *scenario, PackageSite site, GError **error)
{
    Doc *path = doc_get(doc_get(site.entry, "packages"), site.location->text);

    if (path == NULL) {
        g_autofree char *where = locate(site, error);
        if (where == NULL)
            return NULL;
        path = add_copy(site, where);
    }
    if (!doc_require(path, DOC_SCALAR, "a package's path", error))
        return NULL;

    g_autofree char *location = inputs_locate(scenario->inputs, path->text);
    const Input *input = inputs_load_bytes(scenario->inputs, location, error);
    if (input == NULL) {
        error_locate(error, path->place);
        return NULL;
    }
    inputs_name_copy(input, path);
    return scenario_use_input(scenario, input);
}

const char *
package_sum(Document *owner, const Source *source)
{
    g_autofree char *sum = g_compute_checksum_for_bytes(G_CHECKSUM_SHA1, source->raw);
    return doc_keep_text(owner, sum);
}

static Doc *
parse(Document *owner, const Source *source, const char *example, GError **error)
{
    Doc *root = source->text != NULL ? doc_parse(owner, source, NULL, error) : NULL;

    if (source->text != NULL && (root == NULL || root->kind == DOC_MAP))
        return root;
    error_set_at(error, (Place){source->path},
                 "a package here is a YAML file such as %s; a vendor's archive cannot be read",
                 example);
    return NULL;
}

Doc *
firmware_read(Document *owner, const Source *source, GError **error)
{
    Doc *root = parse(owner, source, "{version: \"4.40\", cc: dcqcn}", error);

    if (root == NULL || !settings_read(root, firmware_keys, READ_AND_FILL, &(Heading){0}, error))
        return NULL;
    for (unsigned i = 0; i < root->count; i++) {
        const Doc *key = root->items[i]->key;
        if (settings_find(firmware_keys, key->text) != NULL ||
            g_strv_contains(firmware_settings, key->text))
            continue;
        g_autofree char *hint = error_suggest(key->text, firmware_settings);
        error_set_at(error, key->place, "firmware cannot set \"%s\"; %s", key->text, hint);
        return NULL;
    }
    return root;
}

bool
firmware_for_host(Scenario *scenario, Doc *package, uint32_t host, Firmware *firmware,
                  GError **error)
{
    uint32_t ports = scenario->graph->nodes[host].port_count;

    firmware->version = doc_get(package, "version")->text;
    firmware->settings = change_host(scenario, package, scenario->hosts[host], error);
    firmware->qos = ports > 0 ? (*scenario_port(scenario, (PortId){host, ports - 1}))->qos : NULL;
    return firmware->settings != NULL && qos_read(scenario, package, &firmware->qos, error);
}

bool
ddp_read(Document *owner, const Source *source, Ddp *ddp, GError **error)
{
    static const Setting protocol = {"protocol", SETTING_CHOICE, .choices = layer_names};
    Doc *root = parse(owner, source, "{version: 1.3.45.0, protocols: [ETH, IPV4]}", error);
    Heading heading = {0};

    if (root == NULL ||
        !settings_read_all(root, "a DDP package", ddp_keys, READ_AND_FILL, &heading, error))
        return false;
    *ddp = (Ddp){heading.name, heading.version, .sum = package_sum(owner, source)};
    for (unsigned i = 0; i < doc_length(heading.protocols); i++) {
        int64_t kind = 0;
        if (!value_read(doc_item(heading.protocols, i), &protocol, &kind, error))
            return false;
        ddp->layers |= 1U << kind;
    }
    return true;
}

bool
pci_address_check(const Doc *address, GError **error)
{
    return g_regex_match_simple("^([[:xdigit:]]{4}:)?[[:xdigit:]]{2}:[[:xdigit:]]{2}\\.[0-7]$",
                                address->text, 0, 0) ||
           fail_at(error, address->place, "\"%s\" is no PCI address such as 0000:18:00.0",
                   address->text);
}

bool
pci_same_device(const char *a, const char *b)
{
    a += g_str_has_prefix(a, "0000:") ? strlen("0000:") : 0;
    b += g_str_has_prefix(b, "0000:") ? strlen("0000:") : 0;
    return g_ascii_strncasecmp(a, b, strcspn(a, ".") + 1) == 0;
}

bool
pci_same_id(const char *a, const char *b)
{
    a += g_ascii_strncasecmp(a, "0x", 2) == 0 ? 2 : 0;
    b += g_ascii_strncasecmp(b, "0x", 2) == 0 ? 2 : 0;
    return g_ascii_strcasecmp(a, b) == 0;
}
