/* Packet spraying: each packet takes a port at random. */
#include "models/switch/balancer.h"

static uint32_t
spray_pick(BalancerState *state, const Packet *packet G_GNUC_UNUSED,
           uint64_t flow_hash G_GNUC_UNUSED, const uint16_t *ports G_GNUC_UNUSED, uint32_t count)
{
    return random_below(&state->random, count);
}

const Balancer balancer_spray = {.pick = spray_pick};
