#include "models/core/port_store.h"

#include "topo/memory.h"

#include <sys/mman.h>

enum {
    HUGE_PAGE_BYTES = 2 << 20,
    LEAST_PORTS_FOR_HUGE_PAGES = 4096,
};

/* Leaves room to start on a huge page. */
static size_t
mapped_bytes(uint32_t ports)
{
    return sizeof(PortStore) + (size_t)ports * PRIORITIES * (sizeof(Queue) + sizeof(Pauses)) +
           HUGE_PAGE_BYTES;
}

PortStore *
port_store_new(uint32_t ports)
{
    size_t bytes = mapped_bytes(ports);
    PortStore *store = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (store == MAP_FAILED)
        memory_exhausted();

    char *start = (char *)(store + 1);
    start += -(uintptr_t)start % HUGE_PAGE_BYTES;
    if (ports >= LEAST_PORTS_FOR_HUGE_PAGES)
        madvise(start, bytes - (size_t)(start - (char *)store), MADV_HUGEPAGE);

    Queue *queues = (Queue *)(void *)start;
    *store = (PortStore){queues, (Pauses *)(queues + (size_t)ports * PRIORITIES), ports};
    return store;
}

void
port_store_free(PortStore *store)
{
    if (store != NULL)
        munmap(store, mapped_bytes(store->stride));
}
