#include "sim/live/unix_socket.h"

#include <errno.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

static const char *
named_run_dir(void)
{
    const char *named = g_getenv("HICAIN_RUN_DIR");
    return named != NULL && *named != '\0' ? named : NULL;
}

char *
default_run_dir(void)
{
    const char *runtime = g_getenv("XDG_RUNTIME_DIR");

    if (named_run_dir() != NULL)
        return g_strdup(named_run_dir());
    if (geteuid() == 0 || access(SYSTEM_RUN_DIR, W_OK | X_OK) == 0)
        return g_strdup(SYSTEM_RUN_DIR);
    /* `su` leaves another user's folder in the variable. */
    if (runtime != NULL && g_path_is_absolute(runtime) && access(runtime, W_OK | X_OK) == 0)
        return g_build_filename(runtime, "hicain", NULL);
    return g_strdup_printf(FALLBACK_RUN_DIR_FORMAT, (unsigned)geteuid());
}

char *
default_management_socket(void)
{
    const char *system = SYSTEM_RUN_DIR "/" MANAGEMENT_SOCKET_NAME;
    g_autofree char *folder = default_run_dir();
    g_autofree char *own = g_build_filename(folder, MANAGEMENT_SOCKET_NAME, NULL);

    if (named_run_dir() == NULL && access(own, F_OK) != 0 && access(system, F_OK) == 0)
        return g_strdup(system);
    return g_steal_pointer(&own);
}

bool
unix_address(const char *path, struct sockaddr_un *address, GError **error)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    if (g_strlcpy(address->sun_path, path, sizeof address->sun_path) < sizeof address->sun_path)
        return true;
    error_set_at(error, (Place){g_intern_string(path)},
                 "a socket's path may have %zu bytes, and this has %zu; use a shorter folder",
                 sizeof address->sun_path - 1, strlen(path));
    errno = ENAMETOOLONG;
    return false;
}

int
unix_connect(const char *path, int type, GError **error)
{
    struct sockaddr_un address;
    if (!unix_address(path, &address, error))
        return -1;

    int fd = socket(AF_UNIX, type | SOCK_CLOEXEC, 0);
    if (fd >= 0 && connect(fd, (const struct sockaddr *)&address, sizeof address) == 0)
        return fd;
    int cause = errno;
    error_from_errno(error, "connect to", path);
    if (fd >= 0)
        close(fd);
    errno = cause;
    return -1;
}

void
allow_many_sockets(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}
