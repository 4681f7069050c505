#include "models/core/vector.h"

#include "topo/memory.h"

#include <string.h>

void *
vector_grow(void *items, uint32_t *capacity, size_t wanted, size_t item_size)
{
    g_assert(wanted <= UINT32_MAX);
    *capacity = (uint32_t)MIN(MAX(wanted, MAX(2 * (size_t)*capacity, 4)), UINT32_MAX);
    return g_realloc_n(items, *capacity, item_size);
}

void *
lines_new0(size_t bytes)
{
    void *lines = aligned_alloc(CACHE_LINE, MAX(bytes, CACHE_LINE));
    if (lines == NULL)
        memory_exhausted();
    return memset(lines, 0, bytes);
}
