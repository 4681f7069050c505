/* Threads that do one job together, in step. The caller is the first of them. */
#pragma once

#include <glib.h>

typedef struct ThreadPool ThreadPool;
typedef void ThreadTask(void *data, unsigned member);

/* The processors that this process may use. */
unsigned thread_pool_cores(void);

/* It may come out smaller, if the system has no more threads to give. */
ThreadPool *thread_pool_new(unsigned size);
void thread_pool_free(ThreadPool *pool);
unsigned thread_pool_size(const ThreadPool *pool);

/* Returns when every member has done the job. */
void thread_pool_run(ThreadPool *pool, ThreadTask *task, void *data);

/* Within a job: waits for all the others to get here. */
void thread_pool_barrier(ThreadPool *pool);
