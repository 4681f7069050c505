#include "models/core/heap.h"

#include <stdbool.h>

static inline __int128
order_of(HeapEntry entry)
{
    return (__int128)((unsigned __int128)entry.time << 64 | entry.tag);
}

static inline bool
precedes(HeapEntry a, HeapEntry b)
{
    return order_of(a) < order_of(b);
}

void
heap_push(Heap *heap, HeapEntry entry)
{
    uint32_t hole = heap->count;
    (void)vector_add(heap);
    for (; hole > 0 && precedes(entry, heap->items[(hole - 1) / 2]); hole = (hole - 1) / 2)
        heap->items[hole] = heap->items[(hole - 1) / 2];
    heap->items[hole] = entry;
}

HeapEntry
heap_pop(Heap *heap)
{
    HeapEntry *items = heap->items;
    HeapEntry first = items[0];
    HeapEntry last = items[--heap->count];
    uint32_t hole = 0;

    for (uint32_t child = 1; child < heap->count; child = 2 * hole + 1) {
        /* The slot after the heap still holds `last`, so the right child can always be read. */
        child += precedes(items[child + 1], items[child]);
        if (!precedes(items[child], last))
            break;
        items[hole] = items[child];
        hole = child;
    }
    items[hole] = last;
    return first;
}
