/* Puts the items of several lists, each already in order of time, into one such order. Ties go to
 * the earlier list. */
#pragma once

#include "models/core/heap.h"

#include <stdbool.h>

/* The time of a list's item, or TIME_NEVER for the index just past its last. It may be asked for
 * the same item more than once. */
typedef SimTime MergeTime(const void *data, uint32_t list, uint32_t index);

/* Called once for each item, in the merged order. */
typedef void MergeVisit(const void *data, uint32_t list, uint32_t index, void *output);

static inline void
merge_by_time(const void *data, uint32_t lists, MergeTime *time_of, MergeVisit *visit, void *output)
{
    Heap heap = {0};

    for (uint32_t list = 0; list < lists; list++)
        if (time_of(data, list, 0) != TIME_NEVER)
            heap_push(&heap, (HeapEntry){time_of(data, list, 0), (uint64_t)list << 32});
    while (heap.count > 0) {
        HeapEntry entry = heap_pop(&heap);
        uint32_t list = (uint32_t)(entry.tag >> 32);
        uint32_t index = (uint32_t)entry.tag;
        SimTime next = entry.time;
        for (; next == entry.time; next = time_of(data, list, index))
            visit(data, list, index++, output);
        if (next != TIME_NEVER)
            heap_push(&heap, (HeapEntry){next, (uint64_t)list << 32 | index});
    }
    g_free(heap.items);
}
