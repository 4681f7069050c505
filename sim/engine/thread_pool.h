/* Threads that run one task together, in step. The caller is the first of them. */
#pragma once

#include <glib.h>

typedef struct ThreadPool ThreadPool;

/* Called once on each thread, all at the same time. `index` is 0 on the caller's. All must call
 * thread_pool_barrier() equally often. */
typedef void ThreadTask(void *data, unsigned index);

/* The processors that this process may use. */
unsigned thread_pool_cores(void);

/* It may come out smaller, if the system has no more threads to give. */
ThreadPool *thread_pool_new(unsigned size);
void thread_pool_free(ThreadPool *pool);
unsigned thread_pool_size(const ThreadPool *pool);

/* Runs the task on every thread, and returns when all have finished. */
void thread_pool_run(ThreadPool *pool, ThreadTask *task, void *data);

/* Within a task: waits for all the others to get here. */
void thread_pool_barrier(ThreadPool *pool);
