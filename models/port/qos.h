/* How a port sorts frames: from a marking to a class, and from that to a queue and to a priority
 * group, which is the buffer account that PFC guards.
 *
 * With no map all three are one number, the priority: a tagged frame's PCP, or else DSCP / 8. */
#pragma once

#include "models/core/port.h"

enum {
    DSCP_VALUES = 64,
    QOS_CLASSES = 16,
    QUEUE_BY_MAP = -1,
};

typedef enum {
    TRUST_AUTO, /* PCP if there is a tag, else DSCP */
    TRUST_DSCP, /* PCP only if there is no IP header */
    TRUST_PCP,
} Trust;

typedef struct QosMap {
    uint8_t trust;
    uint8_t dscp_to_class[DSCP_VALUES];
    uint8_t pcp_to_class[PRIORITIES];
    uint8_t class_to_queue[QOS_CLASSES];
    uint8_t class_to_group[QOS_CLASSES];
    uint8_t pause_to_queue[PRIORITIES];
} QosMap;

typedef struct {
    bool is_tagged;
    bool is_ip;
    uint8_t pcp;
    uint8_t tos;
} Marking;

/* How a port sorted a frame that came in. */
typedef struct {
    uint8_t class;
    uint8_t group;
    int queue; /* that overrides the egress port's map, or QUEUE_BY_MAP */
} Sorting;

extern const QosMap qos_default;

static inline const QosMap *
qos_of(const PortConfig *config)
{
    return config->qos != NULL ? config->qos : &qos_default;
}

/* Whether the port goes by the frame's DSCP. */
bool qos_reads_dscp(const PortConfig *config, Marking marking);
unsigned qos_class(const PortConfig *config, Marking marking);

static inline unsigned
qos_queue(const PortConfig *config, Marking marking)
{
    return qos_of(config)->class_to_queue[qos_class(config, marking)];
}

static inline unsigned
qos_queue_at(const Port *egress, Sorting sorting)
{
    return sorting.queue != QUEUE_BY_MAP ? (unsigned)sorting.queue
                                         : qos_of(egress->config)->class_to_queue[sorting.class];
}

/* The queues that a pause of these priorities stops. Both are masks. */
unsigned qos_paused_queues(const PortConfig *config, unsigned priorities);
