#include "sim/cmd/allocators.h"

#include "sim/cmd/cmd.h"
#include "topo/memory.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>

_Static_assert((int)MEMORY_EXIT_STATUS == (int)EXIT_SYSTEM, "running out is a system failure");

enum {
    STACK_BYTES = 512 << 10,
    PAGE_BYTES = 4096,
    BYTES_PER_LOOK = 4 << 20,
};

G_GNUC_NO_INLINE static void
grow_stack(void)
{
    volatile char stack[STACK_BYTES];

    for (size_t at = sizeof stack; at > 0; at -= PAGE_BYTES)
        stack[at - 1] = 0;
}

void
allocators_prepare(void)
{
    struct rlimit stack;

    if (!memory_addresses_are_limited())
        return;
#ifdef M_ARENA_MAX
    /* Each further malloc arena would reserve 64 MiB of address space. */
    mallopt(M_ARENA_MAX, 1);
#endif
    /* A stack that cannot grow later is a SIGSEGV. */
    void *room = mmap(NULL, STACK_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED)
        memory_exhausted();
    munmap(room, STACK_BYTES);
    if (getrlimit(RLIMIT_STACK, &stack) == 0 && stack.rlim_cur / 2 >= STACK_BYTES)
        grow_stack();
}

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define IS_SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define IS_SANITIZED
#endif
#endif

#ifndef IS_SANITIZED

static struct {
    typeof(malloc) *malloc;
    typeof(calloc) *calloc;
    typeof(realloc) *realloc;
    typeof(aligned_alloc) *aligned_alloc;
    typeof(posix_memalign) *posix_memalign;
} next;

/* The first call comes before there are threads. An older dlsym() allocates, but can do without. */
static bool
find_next(void)
{
    static bool is_finding;

    if (G_LIKELY(next.malloc != NULL) || is_finding)
        return next.malloc != NULL;
    is_finding = true;
    next.calloc = dlsym(RTLD_NEXT, "calloc");
    next.realloc = dlsym(RTLD_NEXT, "realloc");
    next.aligned_alloc = dlsym(RTLD_NEXT, "aligned_alloc");
    next.posix_memalign = dlsym(RTLD_NEXT, "posix_memalign");
    next.malloc = dlsym(RTLD_NEXT, "malloc");
    return true;
}

/* `filled` is how much of the block is sure to be used at once. */
static inline void *
granted(void *block, size_t size, size_t filled)
{
    static _Thread_local size_t since_look;

    if (G_UNLIKELY(block == NULL && size > 0))
        memory_exhausted();
    since_look += size;
    if (G_UNLIKELY(since_look >= BYTES_PER_LOOK)) {
        int earlier = errno;
        since_look = 0;
        memory_watch(filled);
        errno = earlier;
    }
    return block;
}

void *
malloc(size_t size)
{
    return find_next() ? granted(next.malloc(size), size, 0) : NULL;
}

void *
calloc(size_t nmemb, size_t size)
{
    return find_next() ? granted(next.calloc(nmemb, size), nmemb * size, 0) : NULL;
}

void *
realloc(void *ptr, size_t size)
{
    return find_next() ? granted(next.realloc(ptr, size), size, 0) : NULL;
}

/* Our arrays of cache lines come from here, and are cleared at once. */
void *
aligned_alloc(size_t alignment, size_t size)
{
    return find_next() ? granted(next.aligned_alloc(alignment, size), size, size) : NULL;
}

int
posix_memalign(void **memptr, size_t alignment, size_t size)
{
    int failure = find_next() ? next.posix_memalign(memptr, alignment, size) : ENOMEM;

    if (failure != EINVAL)
        granted(failure == 0 ? *memptr : NULL, size, 0);
    return failure;
}

#endif
