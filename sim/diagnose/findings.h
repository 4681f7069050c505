/* Findings: what a run shows, in plain sentences, the gravest first.
 *
 * They depend on values only, never on where or whether a key was written, so a saved scenario
 * gives the same ones. Each function appends to a list of findings. */
#pragma once

#include "sim/diagnose/finding.h"
#include "sim/results/results.h"
#include "topo/text/notes.h"
#include "topo/text/units.h"

GPtrArray *findings_of(const Results *results);

void find_trouble(const Results *results, GPtrArray *findings);
void find_pause_roots(const Results *results, GPtrArray *findings);
void find_idle_settings(const Results *results, GPtrArray *findings);
void find_unused_rules(const Results *results, GPtrArray *findings);
void find_update_cost(const Results *results, GPtrArray *findings);

/* For InfiniBand only. All but the first need no run. */
void find_management(const Results *results, GPtrArray *findings);
void find_subnets(const Results *results, GPtrArray *findings);
void find_credit_loop(const Network *network, GPtrArray *findings);

/* These need no run. Those that take results need only the rows of nodes. */
void find_markings(const Network *network, GPtrArray *faults, GPtrArray *notes); /* may be NULL */
void find_unsupported_rules(const Results *results, GPtrArray *findings);
void find_refused_updates(const Scenario *scenario, GPtrArray *findings);
void find_buffer_faults(const Results *results, GPtrArray *findings);
void find_buffer_cycles(const Network *network, GPtrArray *findings);
void find_oversubscription(const Network *network, GPtrArray *findings);

/* The most that one ingress account can reach before it pauses, with the switch otherwise empty. */
int64_t lone_pause_level(const NodeRow *sw, const PortConfig *config);

/* Such as "a:1 -> b:1 -> a:1". */
char *cycle_label(const Scenario *scenario, const GArray *ports);

/* For "%s", to three digits. */
#define ABOUT(unit, value) units_round(unit, (double)(value), 3).text
