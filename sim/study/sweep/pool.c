#include "sim/study/sweep/pool.h"

#include "sim/document/json_writer.h"
#include "topo/memory.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    WATCH_MILLISECONDS = 200
};

typedef struct {
    pid_t pid;
    int pipe;
    unsigned task;
    GString *message;
} Worker;

typedef struct {
    const PoolOps *ops;
    void *data;
    GArray *workers;
    unsigned most_workers;
} Pool;

G_GNUC_NORETURN static void
serve(const Pool *pool, unsigned task, pid_t parent, int pipe)
{
    GError *error = NULL;

    /* Ctrl-C reaches the whole group, and is for the parent to act on. */
    (void)signal(SIGINT, SIG_IGN);
    (void)signal(SIGTERM, SIG_DFL);
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() != parent)
        _exit(EXIT_FAILURE);

    memory_share_among(pool->most_workers);
    json_t *answer = pool->ops->work(pool->data, task, &error);
    json_t *message = answer != NULL
                          ? json_pack("{so}", "answer", answer)
                          : json_pack("{ss}", "error", g_utf8_make_valid(error->message, -1));
    char *text = json_dumps(message, JSON_COMPACT);
    _exit(text != NULL && dprintf(pipe, "%s", text) > 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

static bool
start(Pool *pool, unsigned task, GError **error)
{
    pid_t parent = getpid();
    int ends[2];

    if (pipe(ends) != 0)
        return error_from_errno(error, "start", "a process");
    pid_t pid = fork();
    if (pid == 0)
        serve(pool, task, parent, ends[1]);
    if (pid < 0) {
        error_from_errno(error, "start", "a process");
        (void)close(ends[0]);
    } else {
        g_array_append_val(pool->workers, ((Worker){pid, ends[0], task, g_string_new(NULL)}));
    }
    (void)close(ends[1]);
    return pid > 0;
}

/* Takes the worker off the list, and returns how its process ended. */
static int
reap(Pool *pool, unsigned index)
{
    const Worker *worker = &g_array_index(pool->workers, Worker, index);
    int status = 0;

    while (waitpid(worker->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    (void)close(worker->pipe);
    g_string_free(worker->message, TRUE);
    g_array_remove_index_fast(pool->workers, index);
    return status;
}

static char *
describe_crash(int status)
{
    if (WIFEXITED(status) && WEXITSTATUS(status) == MEMORY_EXIT_STATUS)
        return g_strdup(POOL_OUT_OF_MEMORY);
    if (!WIFSIGNALED(status))
        return g_strdup_printf("its process ended with status %d", WEXITSTATUS(status));
    return g_strdup_printf("its process was ended by signal %d (%s)%s", WTERMSIG(status),
                           g_strsignal(WTERMSIG(status)),
                           WTERMSIG(status) == SIGKILL ? ", perhaps for want of memory" : "");
}

static bool
finish(Pool *pool, unsigned index, GError **error)
{
    Worker worker = g_array_index(pool->workers, Worker, index);
    g_autoptr(json_t) message = json_loadb(worker.message->str, worker.message->len, 0, NULL);
    const char *failure = json_string_value(json_object_get(message, "error"));
    json_t *answer = json_object_get(message, "answer");
    int status = reap(pool, index);

    if (failure != NULL) {
        g_set_error_literal(error, HICAIN_ERROR, HICAIN_ERROR_SYSTEM, failure);
        return false;
    }
    g_autofree char *crash = answer == NULL ? describe_crash(status) : NULL;
    return pool->ops->finish(pool->data, worker.task, answer, crash, error);
}

/* Returns false once the worker has closed its pipe. */
static bool
read_from_worker(const Worker *worker)
{
    char bytes[4096];
    ssize_t count = read(worker->pipe, bytes, sizeof bytes);

    g_string_append_len(worker->message, bytes, MAX(count, 0));
    return count > 0 || (count < 0 && errno == EINTR);
}

static bool
poll_workers(Pool *pool, const Watcher *watcher, GError **error)
{
    unsigned count = pool->workers->len;
    g_autofree struct pollfd *pipes = g_new(struct pollfd, count);

    for (unsigned i = 0; i < count; i++)
        pipes[i] = (struct pollfd){g_array_index(pool->workers, Worker, i).pipe, POLLIN};
    if (poll(pipes, count, WATCH_MILLISECONDS) < 0 && errno != EINTR)
        return error_from_errno(error, "wait for", "a process");
    /* This comes first: a signal to the whole group ends the workers too, which is no crash. */
    if (!watcher->should_continue(watcher->data))
        return false;
    for (unsigned i = count; i-- > 0;)
        if (pipes[i].revents != 0 && !read_from_worker(&g_array_index(pool->workers, Worker, i)) &&
            !finish(pool, i, error))
            return false;
    return true;
}

bool
pool_run(unsigned most_workers, const PoolOps *ops, void *data, const Watcher *watcher,
         GError **error)
{
    g_autoptr(GArray) workers = g_array_new(FALSE, FALSE, sizeof(Worker));
    Pool pool = {ops, data, workers, most_workers};
    unsigned task = 0;
    bool going = true;

    /* If SIGCHLD were inherited as ignored, waitpid() would give no worker's status. */
    (void)signal(SIGCHLD, SIG_DFL);
    (void)fflush(stdout);
    while (going) {
        if (workers->len < most_workers && ops->next(data, &task))
            going = start(&pool, task, error);
        else if (workers->len > 0)
            going = poll_workers(&pool, watcher, error);
        else
            return true;
    }
    for (unsigned i = 0; i < workers->len; i++)
        (void)kill(g_array_index(workers, Worker, i).pid, SIGKILL);
    while (workers->len > 0)
        reap(&pool, 0);
    return false;
}
