#include "models/core/attachment.h"

static inline uint32_t
take_record(AttachmentStore *store)
{
    if (store->unused.count > 0)
        return store->unused.items[--store->unused.count];
    (void)vector_add(&store->records);
    return store->records.count;
}

uint32_t
attachment_new(AttachmentStore *store, uint32_t type)
{
    return take_record(store) | type;
}

uint32_t
telemetry_new(AttachmentStore *store, uint32_t hop_bytes)
{
    uint32_t handle = take_record(store);
    Telemetry *telemetry = telemetry_get(store, handle);

    telemetry->hop_count = 0;
    telemetry->hop_bytes = hop_bytes;
    return handle;
}

uint32_t
attachment_copy(AttachmentStore *to, const AttachmentStore *from, uint32_t handle)
{
    if (handle & FRAME_HANDLE) {
        frames_get(from->frames, handle)->references++;
        return handle;
    }

    uint32_t copy = take_record(to);
    if (handle & MAD_HANDLE) {
        *attachment_get(to, copy) = *attachment_get(from, handle);
        return copy | MAD_HANDLE;
    }

    const Telemetry *source = telemetry_get(from, handle);
    Telemetry *target = telemetry_get(to, copy);
    target->hop_count = source->hop_count;
    target->hop_bytes = source->hop_bytes;
    for (uint32_t i = 0; i < source->hop_count; i++)
        target->hops[i] = source->hops[i];
    return copy;
}

void
attachment_store_clear(AttachmentStore *store)
{
    g_free(store->records.items);
    g_free(store->unused.items);
}
