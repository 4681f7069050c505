#include "models/port/qos.h"

#define EIGHT(n) n, n, n, n, n, n, n, n
#define IN_ORDER                                                                                   \
    {                                                                                              \
        0, 1, 2, 3, 4, 5, 6, 7                                                                     \
    }

const QosMap qos_default = {
    .trust = TRUST_AUTO,
    .dscp_to_class = {EIGHT(0), EIGHT(1), EIGHT(2), EIGHT(3), EIGHT(4), EIGHT(5), EIGHT(6),
                      EIGHT(7)},
    .pcp_to_class = IN_ORDER,
    .class_to_queue = IN_ORDER,
    .class_to_group = IN_ORDER,
    .pause_to_queue = IN_ORDER,
};

bool
qos_reads_dscp(const PortConfig *config, Marking marking)
{
    Trust trust = qos_of(config)->trust;
    return marking.is_ip && (trust == TRUST_DSCP || (trust == TRUST_AUTO && !marking.is_tagged));
}

unsigned
qos_class(const PortConfig *config, Marking marking)
{
    if (qos_reads_dscp(config, marking))
        return qos_of(config)->dscp_to_class[marking.tos >> 2];
    return marking.is_tagged ? qos_of(config)->pcp_to_class[marking.pcp] : 0;
}

unsigned
qos_paused_queues(const PortConfig *config, unsigned priorities)
{
    unsigned queues = 0;

    FOR_EACH_PRIORITY (priority, priorities)
        queues |= 1U << qos_of(config)->pause_to_queue[priority];
    return queues;
}
