/* The subjects `rule`, `function` and `host` of expectations, and their metrics. */
#pragma once

#include "sim/results/expectation.h"

extern const Metric rule_metrics[];
extern const Metric function_metrics[];
extern const Metric host_metrics[];

/* Appends Item items. */
bool operator_select(const Scenario *scenario, const Term *term, Place place, GArray *items,
                     GError **error);

char *operator_item_label(const Scenario *scenario, SubjectKind subject, Item item);
