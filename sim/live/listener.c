#include "sim/live/listener.h"

#include "sim/live/log.h"
#include "sim/live/unix_socket.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

static bool
remove_stale(const char *path, int type, GError **error)
{
    Place place = {g_intern_string(path)};
    struct stat status;

    if (lstat(path, &status) != 0)
        return true;
    if (!S_ISSOCK(status.st_mode))
        return fail_at(error, place,
                       "this is in the way of a socket; move it, or use another folder");

    int fd = unix_connect(path, type | SOCK_NONBLOCK, NULL);
    if (fd >= 0)
        close(fd);
    if (fd >= 0 || errno == EAGAIN || errno == EPROTOTYPE)
        return fail_at(error, place, "something is listening here already");
    /* Only a refusal shows that it is dead. Another user's may well be in use. */
    if (errno != ECONNREFUSED)
        return error_from_errno(error, "replace the socket", path);
    return unlink(path) == 0 || error_from_errno(error, "remove", path);
}

static void
note_callers(void *listener, uint32_t events G_GNUC_UNUSED)
{
    ((Listener *)listener)->has_callers = true;
}

static void
watch_as_needed(void *data)
{
    Listener *listener = data;

    if (listener->is_held || listener->rest.active)
        loop_unwatch(listener->loop, &listener->watch);
    else
        loop_watch(listener->loop, &listener->watch, listener->fd, EPOLLIN);
}

bool
listener_open(Listener *listener, Loop *loop, const char *path, int type, Access access,
              GError **error)
{
    struct sockaddr_un address;
    if (!unix_address(path, &address, error) || !remove_stale(path, type, error))
        return false;

    /* The socket must not be open to others even for a moment. */
    mode_t mask = umask(0177);
    int fd = socket(AF_UNIX, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    bool bound = fd >= 0 && bind(fd, (const struct sockaddr *)&address, sizeof address) == 0;
    umask(mask);
    if (!bound) {
        error_from_errno(error, "listen at", path);
        if (fd >= 0)
            close(fd);
        return false;
    }

    *listener =
        (Listener){loop, g_strdup(path), fd, {note_callers, listener}, {watch_as_needed, listener}};
    if (lstat(path, &listener->file) != 0 || listen(fd, SOMAXCONN) != 0 ||
        chown(path, (uid_t)-1, access.group) != 0 || chmod(path, access.mode) != 0)
        return error_from_errno(error, "set up the socket", path);
    watch_as_needed(listener);
    return true;
}

void
listener_close(Listener *listener)
{
    struct stat status;

    if (listener->path == NULL)
        return;
    loop_unwatch(listener->loop, &listener->watch);
    loop_stop_timer(listener->loop, &listener->rest);
    /* Something else may have been put in its place. */
    if (lstat(listener->path, &status) == 0 && status.st_dev == listener->file.st_dev &&
        status.st_ino == listener->file.st_ino)
        unlink(listener->path);
    close(listener->fd);
    g_clear_pointer(&listener->path, g_free);
}

int
listener_accept(Listener *listener)
{
    int fd = accept4(listener->fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);

    if (fd >= 0)
        return fd;
    listener->has_callers = false;
    /* Out of descriptors, say. The caller still waits, and would keep the loop spinning. */
    if (errno != EAGAIN && errno != ECONNABORTED) {
        log_line(LOG_WARN, "cannot accept at %s: %s", listener->path, g_strerror(errno));
        loop_set_timer(listener->loop, &listener->rest, NANOSECONDS_PER_SECOND);
        watch_as_needed(listener);
    }
    return -1;
}

void
listener_hold(Listener *listener, bool held)
{
    listener->is_held = held;
    if (listener->path != NULL)
        watch_as_needed(listener);
}
