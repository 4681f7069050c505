#include "sim/engine/huge_pages.h"

#include "topo/memory.h"

#include <glib.h>
#include <malloc.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined(M_TOP_PAD) && defined(MADV_HUGEPAGE)

enum {
    LEAST_PORTS = 512,
    BYTES_PER_PORT = 6 << 10, /* a guess; only addresses are set aside */
    LEAST_STEP = 32 << 20,
    LARGEST_STEP = 1 << 30,
    HEAP_BLOCK_BYTES = 1 << 20, /* larger blocks are mapped by themselves, and given back */
};

static char *advised_to;

void
huge_pages_prepare(size_t ports)
{
    /* Addresses that are only set aside must not use up a limit. */
    if (ports < LEAST_PORTS || memory_addresses_are_limited())
        return;

    mallopt(M_TOP_PAD, (int)CLAMP(ports * BYTES_PER_PORT, LEAST_STEP, LARGEST_STEP));
    mallopt(M_TRIM_THRESHOLD, INT32_MAX);
    mallopt(M_MMAP_THRESHOLD, HEAP_BLOCK_BYTES);
    mallopt(M_ARENA_MAX, 1);
    if (advised_to != NULL)
        return;

    /* Only growth that comes after the advice gets huge pages at once, so the heap is made to grow.
     */
    g_autoptr(GPtrArray) probes = g_ptr_array_new_with_free_func(g_free);
    advised_to = sbrk(0);
    while (sbrk(0) == advised_to && probes->len < 8)
        g_ptr_array_add(probes, g_malloc(HEAP_BLOCK_BYTES / 2));
    huge_pages_follow();
}

void
huge_pages_follow(void)
{
    char *end = advised_to != NULL ? sbrk(0) : NULL;
    if (end == advised_to)
        return;

    char *start = advised_to - (uintptr_t)advised_to % (uintptr_t)sysconf(_SC_PAGESIZE);
    if (end > start)
        madvise(start, (size_t)(end - start), MADV_HUGEPAGE);
    advised_to = end;
}

#else

void
huge_pages_prepare(size_t ports G_GNUC_UNUSED)
{
}

void
huge_pages_follow(void)
{
}

#endif
