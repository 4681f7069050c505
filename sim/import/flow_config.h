/* The Intel Ethernet Operator's NodeFlowConfig and ClusterFlowConfig. */
#pragma once

#include "models/rules/rule.h"
#include "sim/import/kubernetes.h"

typedef struct {
    Rule *rule;
    Place place;
    const char *config;
    bool of_cluster;
    int64_t port;              /* of a node's rule */
    const Doc *pod_selector;   /* of a cluster's rule; NULL selects no pod */
    const char *pod_interface; /* that it steers to, or NULL */
} ConfiguredRule;

/* Returns ConfiguredRule items, whose texts belong to `owner`. */
GArray *flow_config_read(Document *owner, const Source *source, GPtrArray *notes, GError **error);

/* Its parts: flow_pattern.c and flow_actions.c. */
bool flow_pattern_read(Doc *pattern, Rule *rule, GPtrArray *notes, GError **error);
bool flow_actions_read(Doc *list, ConfiguredRule *configured, GError **error);

/* The `type` of an item or action, without rte_flow's prefix; NULL if it has none. */
const char *flow_type_of(const Doc *entry, const char *what, const char *prefix, GError **error);

/* Reads a dotted IPv4 address. */
bool ipv4_parse(const char *text, uint32_t *address);
