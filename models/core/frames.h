/* The bytes of real frames, which only live mode has.
 *
 * They are stored once for the whole network and counted by reference, so a hop or a flood copies
 * nothing. Blocks come in a few sizes and are kept for reuse. */
#pragma once

#include "models/core/packet.h"
#include "models/core/vector.h"

/* Sets a frame's handle apart from those of other attachments. */
#define FRAME_HANDLE (UINT32_C(1) << 31)

enum {
    FRAME_SIZES = 8
};

typedef struct {
    uint32_t references;
    uint16_t length;
    uint8_t size_class;
    uint8_t bytes[];
} Frame;

typedef struct FrameStore {
    VECTOR(Frame *) frames;
    VECTOR(uint32_t) unused[FRAME_SIZES];
} FrameStore;

/* Returns a handle, with one reference, to a copy of up to LARGEST_FRAME_BYTES. */
uint32_t frames_add(FrameStore *store, const uint8_t *bytes, size_t length);
void frames_release(FrameStore *store, uint32_t handle);
void frames_clear(FrameStore *store);

static inline Frame *
frames_get(const FrameStore *store, uint32_t handle)
{
    return store->frames.items[handle & ~FRAME_HANDLE];
}
