/* The ports that each connection's data took, and when, for explaining delays afterwards.
 *
 * An epoch is a time in which no link or route changes. Paths are read from the tables as each
 * epoch ends, which costs nothing per packet. If connections are many, that begins only once some
 * port has been paused.
 */
#pragma once

#include "sim/network/path.h"

enum {
    TRAILS_FEW_CONNECTIONS = 4096
};

typedef struct {
    uint32_t connection;
    uint32_t first_port; /* index into `ports` */
    uint32_t port_count;
    SimTime from;
    SimTime until;
} Trail;

typedef struct Trails {
    VECTOR(Trail) trails;
    Path ports;
    SimTime epoch; /* when the present one began */
    /* The paths of all connections before any link changed, as if for all time; NULL if none did.
     * Where connections are many, each has one path only. */
    struct Trails *at_first;
} Trails;

/* Copies the trail and its `port_count` ports. */
void trails_add(Trails *trails, Trail trail, const PortId *ports);

/* Call it before a link or a route changes. */
void trails_close_epoch(Trails *trails, const Network *network, SimTime now);

/* Closes the last epoch, and puts the trails in order of connection and then of time. */
void trails_finish(Trails *trails, const Network *network, SimTime end);
void trails_clear(Trails *trails);
