/* The bytes of an InfiniBand packet, from its local route header to its two CRCs (IBA volume 1, 7.7
 * and 7.8). */
#pragma once

#include "models/core/packet.h"
#include "models/wire/fields.h"

#include <stddef.h>

/* `mad` is an SMP's, and otherwise NULL. Returns the length. */
size_t lrh_encode(const HeaderFields *fields, const Packet *packet, const uint8_t *mad,
                  uint8_t *bytes);
