/* One real switch, with a stub on each port that only collects what it is sent.
 *
 * Links run at 100 Gb/s and take 1 us. The stub on port N is host N. */
#pragma once

#include "models/switch/switch.h"

enum {
    RIG_PORTS = 3,
    RIG_FRAME_BYTES = 1226, /* 100 ns on the wire */
};

typedef struct {
    World world;
    Graph *graph;
    Routes *routes;
    NodeIds active;
    PortConfig config;
    Node *stubs[RIG_PORTS];
    Switch *sw;
    Node *node; /* the switch's */
} Rig;

/* Priority 3 is lossless, thresholds are dynamic in 10 MB, and higher priorities go first. */
PortConfig rig_config(void);

Rig *rig_new(PortConfig config);
void rig_free(Rig *rig);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rig, rig_free)

/* Each first runs the switch up to that time. */
void rig_run(Rig *rig, SimTime until);
void rig_take(Rig *rig, Packet packet);
void rig_data(Rig *rig, SimTime now, uint16_t from, uint32_t to, uint8_t priority);
void rig_pause(Rig *rig, SimTime now, uint16_t port, unsigned priority, uint16_t quanta);

uint32_t rig_sent_count(const Rig *rig, unsigned port);

/* A port's nth frame, with the time at which it started to leave. Ends the test if there is none.
 */
Packet rig_sent(const Rig *rig, unsigned port, uint32_t nth);

uint64_t rig_drops(const Rig *rig, unsigned port, unsigned priority, DropCause cause);
