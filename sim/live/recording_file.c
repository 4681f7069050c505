#include "sim/live/recording_file.h"

#include "sim/live/log.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool
is_recording(const char *path)
{
    char start[sizeof RECORDING_MAGIC - 1];
    int fd = open(path, O_RDONLY | O_CLOEXEC);

    if (fd < 0)
        return false;
    bool matches = read(fd, start, sizeof start) == sizeof start &&
                   memcmp(start, RECORDING_MAGIC, sizeof start) == 0;
    close(fd);
    return matches;
}

static bool
write_heading(int fd, const GByteArray *heading)
{
    for (size_t done = 0; done < heading->len;) {
        ssize_t count = write(fd, heading->data + done, heading->len - done);
        if (count < 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

/* The number is claimed with an empty file, as rename() would replace whatever had that name. */
static bool
keep_earlier(const char *path)
{
    for (unsigned number = 1;; number++) {
        g_autofree char *kept = g_strdup_printf("%s.%u", path, number);
        int claim = open(kept, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (claim < 0 && errno == EEXIST)
            continue;
        if (claim < 0)
            return false;
        close(claim);
        if (rename(path, kept) != 0) {
            (void)unlink(kept);
            return false;
        }
        log_line(LOG_INFO, "the earlier recording is kept as %s", kept);
        return true;
    }
}

/* Reports `errno` and keeps it. `draft` is NULL if there is none to remove. */
static int
give_up(const char *path, int fd, const char *draft, GError **error)
{
    int cause = errno;

    error_from_errno(error, "write", path);
    if (fd >= 0)
        close(fd);
    if (fd >= 0 && draft != NULL)
        (void)unlink(draft);
    errno = cause;
    return -1;
}

static int
take_over_name(const char *path, const GByteArray *heading, GError **error)
{
    g_autofree char *target = realpath(path, NULL);
    if (target == NULL)
        return give_up(path, -1, NULL, error);

    g_autofree char *draft = g_strconcat(target, ".partial-XXXXXX", NULL);
    int fd = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, 0600);
    if (fd < 0 || !write_heading(fd, heading) || !keep_earlier(target) ||
        rename(draft, target) != 0)
        return give_up(path, fd, draft, error);
    return fd;
}

int
recording_file_create(const char *path, const GByteArray *heading, GError **error)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    bool has_contents =
        exists && (S_ISREG(status.st_mode) ? status.st_size > 0 : S_ISBLK(status.st_mode));

    if (has_contents && S_ISREG(status.st_mode) && is_recording(path))
        return take_over_name(path, heading, error);
    if (has_contents) {
        error_set_at(error, (Place){g_intern_string(path)},
                     "this file is no recording, and would be lost; give --record another name");
        errno = EEXIST;
        return -1;
    }

    /* It holds the guests' traffic, so it is as private as their sockets. */
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (fd >= 0 && write_heading(fd, heading))
        return fd;
    /* Part of a heading would look like a user's file to the next start. */
    int cause = errno;
    if (fd >= 0 && ftruncate(fd, 0) != 0)
        errno = cause;
    return give_up(path, fd, NULL, error);
}
