#include "models/infiniband/smp.h"

#include <string.h>

uint64_t
mad_get(const Mad *mad, Field field)
{
    unsigned end = field.bit + field.width;
    unsigned __int128 bits = 0;

    for (unsigned byte = field.bit / 8; 8 * byte < end; byte++)
        bits = bits << 8 | mad->bytes[byte];
    return (uint64_t)(bits >> (-end % 8)) & (UINT64_MAX >> (64 - field.width));
}

void
mad_set(Mad *mad, Field field, uint64_t value)
{
    unsigned end = field.bit + field.width;
    uint64_t change = (mad_get(mad, field) ^ value) & (UINT64_MAX >> (64 - field.width));
    unsigned __int128 bits = (unsigned __int128)change << (-end % 8);

    for (unsigned byte = (end - 1) / 8; bits != 0; bits >>= 8)
        mad->bytes[byte--] ^= (uint8_t)bits;
}

Mad
mad_new(unsigned class_id, unsigned method, unsigned attribute, uint32_t modifier)
{
    Mad mad = {{0}};

    mad_set(&mad, MAD_BASE_VERSION, 1);
    mad_set(&mad, MAD_CLASS, class_id);
    mad_set(&mad, MAD_CLASS_VERSION, 1);
    mad_set(&mad, MAD_METHOD, method);
    mad_set(&mad, MAD_ATTRIBUTE, attribute);
    mad_set(&mad, MAD_MODIFIER, modifier);
    if (class_id == CLASS_DIRECTED_ROUTE) {
        mad_set(&mad, MAD_DR_SLID, PERMISSIVE_LID);
        mad_set(&mad, MAD_DR_DLID, PERMISSIVE_LID);
    }
    return mad;
}

Packet
smp_wrap(Node *node, const Mad *mad, uint16_t slid, uint16_t dlid)
{
    Packet smp = {.kind = PACKET_SMP, .size = SMP_PACKET_BYTES, .dlid = dlid, .ttl = SMP_MAX_HOPS};

    smp.slid = slid;
    smp.mad = attachment_new(&node->attachments, MAD_HANDLE);
    memcpy(attachment_get(&node->attachments, smp.mad)->mad, mad->bytes, MAD_BYTES);
    return smp;
}

Mad
smp_unwrap(Node *node, const Packet *smp)
{
    Mad mad;

    memcpy(mad.bytes, attachment_get(&node->attachments, smp->mad)->mad, MAD_BYTES);
    attachment_release(&node->attachments, smp->mad);
    return mad;
}
