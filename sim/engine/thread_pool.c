#include "sim/engine/thread_pool.h"

#include "models/core/vector.h"

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    /* Waking a thread takes far longer than most waits, so one that has a core to itself spins. */
    SPIN_MICROSECONDS = 300,
    SPINS_PER_LOOK = 128,
};

struct ThreadPool {
    GPtrArray *threads;
    atomic_uint size;
    atomic_uint hired;
    bool may_spin;
    ThreadTask *task; /* NULL to end */
    void *data;
    _Alignas(CACHE_LINE) atomic_uint arrived;
    _Alignas(CACHE_LINE) atomic_uint round;
    atomic_uint wheel;
};

unsigned
thread_pool_cores(void)
{
    cpu_set_t allowed;

    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return g_get_num_processors();
    return (unsigned)CPU_COUNT(&allowed);
}

static inline void
relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

static bool
spin(ThreadPool *threads, unsigned round)
{
    for (gint64 deadline = 0; deadline == 0 || g_get_monotonic_time() < deadline;) {
        for (unsigned i = 0; i < SPINS_PER_LOOK; i++) {
            if (atomic_load_explicit(&threads->round, memory_order_acquire) != round)
                return true;
            relax();
        }
        if (deadline == 0)
            deadline = g_get_monotonic_time() + SPIN_MICROSECONDS;
        /* On a busy machine, the thread that is awaited may be waiting for this core. */
        sched_yield();
    }
    return false;
}

void
thread_pool_barrier(ThreadPool *threads)
{
    unsigned round = atomic_load(&threads->round);

    if (atomic_fetch_add(&threads->arrived, 1) + 1 == atomic_load(&threads->size)) {
        atomic_store(&threads->arrived, 0);
        atomic_store(&threads->round, round + 1);
        if (atomic_load(&threads->wheel) > 0)
            syscall(SYS_futex, &threads->round, FUTEX_WAKE_PRIVATE, INT_MAX);
        return;
    }
    if (threads->may_spin && spin(threads, round))
        return;
    atomic_fetch_add(&threads->wheel, 1);
    while (atomic_load(&threads->round) == round)
        syscall(SYS_futex, &threads->round, FUTEX_WAIT_PRIVATE, round, NULL);
    atomic_fetch_sub(&threads->wheel, 1);
}

static void *
work(void *data)
{
    ThreadPool *threads = data;
    unsigned member = atomic_fetch_add(&threads->hired, 1);

    for (thread_pool_barrier(threads); threads->task != NULL; thread_pool_barrier(threads)) {
        threads->task(threads->data, member);
        thread_pool_barrier(threads);
    }
    return NULL;
}

ThreadPool *
thread_pool_new(unsigned size)
{
    ThreadPool *threads = lines_new0(sizeof *threads);

    threads->threads = g_ptr_array_new();
    threads->may_spin = size <= thread_pool_cores();
    atomic_store(&threads->hired, 1);
    /* No meeting can be complete before the caller comes to it. */
    atomic_store(&threads->size, UINT_MAX);
    while (threads->threads->len + 1 < size) {
        GThread *thread = g_thread_try_new("part", work, threads, NULL);
        if (thread == NULL)
            break;
        g_ptr_array_add(threads->threads, thread);
    }
    atomic_store(&threads->size, threads->threads->len + 1);
    return threads;
}

void
thread_pool_free(ThreadPool *threads)
{
    if (threads == NULL)
        return;
    threads->task = NULL;
    thread_pool_barrier(threads);
    for (unsigned i = 0; i < threads->threads->len; i++)
        g_thread_join(threads->threads->pdata[i]);
    g_ptr_array_unref(threads->threads);
    free(threads);
}

unsigned
thread_pool_size(const ThreadPool *threads)
{
    return threads->threads->len + 1;
}

void
thread_pool_run(ThreadPool *threads, ThreadTask *task, void *data)
{
    threads->task = task;
    threads->data = data;
    thread_pool_barrier(threads);
    task(data, 0);
    thread_pool_barrier(threads);
}
