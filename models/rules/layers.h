/* The headers of an Ethernet frame, as a flow rule sees them: which there are, and where.
 *
 * A header counts only if it is there in full. Tunnels are not looked into. An IPv6 header is
 * passed over, so that UDP and TCP are found directly behind it; no rule can match on its own
 * fields. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* In the order in which they can follow each other. */
typedef enum {
    LAYER_ETH,
    LAYER_VLAN,
    LAYER_PPPOED,
    LAYER_PPPOES,
    LAYER_PPPOE_PROTO_ID,
    LAYER_IPV4,
    LAYER_UDP,
    LAYER_TCP,
    LAYER_KINDS,
} LayerKind;

enum {
    ALL_LAYERS = (1 << LAYER_KINDS) - 1,
    MOST_TAGS = 3,
    MOST_LAYERS = MOST_TAGS + 5,
};

/* As rte_flow has them, without the prefix. Ended by NULL. */
extern const char *const layer_names[];

typedef struct {
    uint8_t kind;
    uint8_t offset;
} Layer;

typedef struct {
    const uint8_t *frame;
    size_t length;
    unsigned count;
    Layer found[MOST_LAYERS];
} Layers;

Layers layers_of(const uint8_t *frame, size_t length);

/* Big-endian, as on the wire. */
static inline uint64_t
layers_read(const uint8_t *at, unsigned bytes)
{
    uint64_t value = 0;
    for (unsigned i = 0; i < bytes; i++)
        value = value << 8 | at[i];
    return value;
}
