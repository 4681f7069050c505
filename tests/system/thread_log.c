/* Preloaded, it writes a line to stderr whenever a thread begins to run or is joined.
 *
 * A run chooses its threads by the cores and the clock, so this fixes both. There are eight cores.
 * The main thread's clock gains 20 ms at each reading and the others' stand still, so that they
 * always seem idle, and the run keeps giving them up and trying again. */
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    CORES = 8,
    READINGS_PER_SECOND = 50,
    NS_PER_READING = 20 * 1000 * 1000,
};

#define REAL(function) ((typeof(function) *)dlsym(RTLD_NEXT, #function))

typedef struct {
    void *(*routine)(void *);
    void *argument;
} Start;

static void *
log_and_run(void *data)
{
    Start start = *(Start *)data;

    free(data);
    (void)fputs("thread started\n", stderr);
    return start.routine(start.argument);
}

int
pthread_create(pthread_t *newthread, const pthread_attr_t *attr, void *(*start_routine)(void *),
               void *arg)
{
    Start *start = malloc(sizeof *start);

    *start = (Start){start_routine, arg};
    return REAL(pthread_create)(newthread, attr, log_and_run, start);
}

int
pthread_join(pthread_t th, void **thread_return)
{
    int failure = REAL(pthread_join)(th, thread_return);

    (void)fputs("thread joined\n", stderr);
    return failure;
}

int
sched_getaffinity(pid_t pid, size_t cpusetsize, cpu_set_t *cpuset)
{
    (void)pid;
    CPU_ZERO_S(cpusetsize, cpuset);
    for (int core = 0; core < CORES; core++)
        CPU_SET_S(core, cpusetsize, cpuset);
    return 0;
}

int
clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    static _Thread_local long readings;

    if (clock_id != CLOCK_MONOTONIC)
        return REAL(clock_gettime)(clock_id, tp);
    readings += gettid() == getpid();
    *tp = (struct timespec){readings / READINGS_PER_SECOND,
                            readings % READINGS_PER_SECOND * NS_PER_READING};
    return 0;
}
