/* Rolling NIC updates, planned before the run as steps at fixed times.
 *
 * Packages are verified for all hosts at once. Those that pass then take turns in the order of the
 * topology, and an update that comes while another is under way waits for it. */
#pragma once

#include "sim/scenario/inventory.h"

/* The first five take time, and follow each other in this order. */
typedef enum {
    UPDATE_CORDON,
    UPDATE_DRAIN,
    UPDATE_FLASH,
    UPDATE_REBOOT,
    UPDATE_UNCORDON,
    UPDATE_DONE,
    UPDATE_VERIFIED,
    UPDATE_REFUSED,
    UPDATE_UNCHANGED,
    UPDATE_IDLE,
} UpdatePhase;

/* The keys of the command. */
typedef struct {
    Doc *file;
    Doc *compatibility;
    Doc *packages;
    SimTime durations[UPDATE_DONE];
} RolloutKeys;

/* A host enters a phase. */
typedef struct UpdateStep {
    SimTime time;
    uint32_t host;
    UpdatePhase phase;
    const char *config;
    const char *fault;     /* why it was refused */
    const Device *devices; /* all of the host's, as they are from here on */
} UpdateStep;

/* Appends to the scenario's `updates`; call it in order of time. Only `hosts` (uint32_t) may be
 * selected. */
bool rollout_plan(Scenario *scenario, Doc *entry, const RolloutKeys *keys, const GArray *hosts,
                  SimTime at, GError **error);
