#include "models/rules/layers.h"

enum {
    TYPE_IPV4 = 0x0800,
    TYPE_IPV6 = 0x86dd,
    TYPE_CUSTOMER_TAG = 0x8100,
    TYPE_SERVICE_TAG = 0x88a8,
    TYPE_PPPOE_DISCOVERY = 0x8863,
    TYPE_PPPOE_SESSION = 0x8864,
    PPP_IPV4 = 0x0021,
    PPP_IPV6 = 0x0057,
    IP_TCP = 6,
    IP_UDP = 17,
    IPV4_FRAGMENT_OFFSET = 0x1fff,
    IPV6_HEADER_BYTES = 40,
};

const char *const layer_names[] = {"ETH",  "VLAN", "PPPOED", "PPPOES", "PPPOE_PROTO_ID",
                                   "IPV4", "UDP",  "TCP",    NULL};

static const uint8_t layer_bytes[LAYER_KINDS] = {14, 4, 6, 6, 2, 20, 8, 20};

/* Notes the header at `*at` and steps over it, if the frame holds all of it. */
static bool
take(Layers *layers, LayerKind kind, size_t *at)
{
    if (*at + layer_bytes[kind] > layers->length)
        return false;
    layers->found[layers->count++] = (Layer){(uint8_t)kind, (uint8_t)*at};
    *at += layer_bytes[kind];
    return true;
}

/* Ethernet, a tag and PPP all end with the type of what follows. */
static unsigned
type_before(const Layers *layers, size_t at)
{
    return (unsigned)layers_read(layers->frame + at - 2, 2);
}

static void
take_transport(Layers *layers, unsigned protocol, size_t at)
{
    if (protocol == IP_UDP || protocol == IP_TCP)
        take(layers, protocol == IP_UDP ? LAYER_UDP : LAYER_TCP, &at);
}

static void
take_ipv4(Layers *layers, size_t at)
{
    const uint8_t *ip = layers->frame + at;
    size_t end = at;

    if (at >= layers->length || ip[0] >> 4 != 4 || (ip[0] & 0xf) < 5 ||
        !take(layers, LAYER_IPV4, &end))
        return;
    if ((layers_read(ip + 6, 2) & IPV4_FRAGMENT_OFFSET) == 0)
        take_transport(layers, ip[9], at + 4 * (size_t)(ip[0] & 0xf));
}

static void
pass_ipv6(Layers *layers, size_t at)
{
    if (at + IPV6_HEADER_BYTES <= layers->length)
        take_transport(layers, layers->frame[at + 6], at + IPV6_HEADER_BYTES);
}

/* RFC 2516. */
static void
take_session(Layers *layers, size_t at)
{
    if (!take(layers, LAYER_PPPOES, &at) || !take(layers, LAYER_PPPOE_PROTO_ID, &at))
        return;
    if (type_before(layers, at) == PPP_IPV4)
        take_ipv4(layers, at);
    else if (type_before(layers, at) == PPP_IPV6)
        pass_ipv6(layers, at);
}

Layers
layers_of(const uint8_t *frame, size_t length)
{
    Layers layers = {frame, length};
    size_t at = 0;

    if (!take(&layers, LAYER_ETH, &at))
        return layers;
    for (unsigned tags = 0; tags < MOST_TAGS; tags++) {
        unsigned type = type_before(&layers, at);
        if ((type != TYPE_CUSTOMER_TAG && type != TYPE_SERVICE_TAG) ||
            !take(&layers, LAYER_VLAN, &at))
            break;
    }

    unsigned type = type_before(&layers, at);
    if (type == TYPE_IPV4)
        take_ipv4(&layers, at);
    else if (type == TYPE_IPV6)
        pass_ipv6(&layers, at);
    else if (type == TYPE_PPPOE_SESSION)
        take_session(&layers, at);
    else if (type == TYPE_PPPOE_DISCOVERY)
        take(&layers, LAYER_PPPOED, &at);
    return layers;
}
