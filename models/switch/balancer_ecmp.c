/* Equal-cost multipath: a flow keeps to the port that its hash picks. The switch's plain receive
 * path has the same choice inlined. */
#include "models/switch/balancer.h"

static uint32_t
ecmp_pick(BalancerState *state G_GNUC_UNUSED, const Packet *packet G_GNUC_UNUSED,
          uint64_t flow_hash, const uint16_t *ports G_GNUC_UNUSED, uint32_t count)
{
    return router_pick(flow_hash, count);
}

const Balancer balancer_ecmp = {.pick = ecmp_pick};
