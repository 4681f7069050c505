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
    GPtrArray *workers;
    atomic_uint size;
    atomic_uint started;
    bool may_spin;
    ThreadTask *task; /* NULL to end */
    void *data;
    _Alignas(CACHE_LINE) atomic_uint arrived;
    _Alignas(CACHE_LINE) atomic_uint round;
    atomic_uint blocked; /* threads that wait in the kernel */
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
spin(ThreadPool *pool, unsigned round)
{
    for (gint64 deadline = 0; deadline == 0 || g_get_monotonic_time() < deadline;) {
        for (unsigned i = 0; i < SPINS_PER_LOOK; i++) {
            if (atomic_load_explicit(&pool->round, memory_order_acquire) != round)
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
thread_pool_barrier(ThreadPool *pool)
{
    unsigned round = atomic_load(&pool->round);

    if (atomic_fetch_add(&pool->arrived, 1) + 1 == atomic_load(&pool->size)) {
        atomic_store(&pool->arrived, 0);
        atomic_store(&pool->round, round + 1);
        if (atomic_load(&pool->blocked) > 0)
            syscall(SYS_futex, &pool->round, FUTEX_WAKE_PRIVATE, INT_MAX);
        return;
    }
    if (pool->may_spin && spin(pool, round))
        return;
    atomic_fetch_add(&pool->blocked, 1);
    while (atomic_load(&pool->round) == round)
        syscall(SYS_futex, &pool->round, FUTEX_WAIT_PRIVATE, round, NULL);
    atomic_fetch_sub(&pool->blocked, 1);
}

static void *
work(void *data)
{
    ThreadPool *pool = data;
    unsigned index = atomic_fetch_add(&pool->started, 1);

    for (thread_pool_barrier(pool); pool->task != NULL; thread_pool_barrier(pool)) {
        pool->task(pool->data, index);
        thread_pool_barrier(pool);
    }
    return NULL;
}

ThreadPool *
thread_pool_new(unsigned size)
{
    ThreadPool *pool = lines_new0(sizeof *pool);

    pool->workers = g_ptr_array_new();
    pool->may_spin = size <= thread_pool_cores();
    atomic_store(&pool->started, 1);
    /* No barrier can open before the caller reaches it. */
    atomic_store(&pool->size, UINT_MAX);
    while (pool->workers->len + 1 < size) {
        GThread *thread = g_thread_try_new("part", work, pool, NULL);
        if (thread == NULL)
            break;
        g_ptr_array_add(pool->workers, thread);
    }
    atomic_store(&pool->size, pool->workers->len + 1);
    return pool;
}

void
thread_pool_free(ThreadPool *pool)
{
    if (pool == NULL)
        return;
    pool->task = NULL;
    thread_pool_barrier(pool);
    for (unsigned i = 0; i < pool->workers->len; i++)
        g_thread_join(pool->workers->pdata[i]);
    g_ptr_array_unref(pool->workers);
    free(pool);
}

unsigned
thread_pool_size(const ThreadPool *pool)
{
    return pool->workers->len + 1;
}

void
thread_pool_run(ThreadPool *pool, ThreadTask *task, void *data)
{
    pool->task = task;
    pool->data = data;
    thread_pool_barrier(pool);
    task(data, 0);
    thread_pool_barrier(pool);
}
