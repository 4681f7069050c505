/* Preloaded, it has the program read its cgroups and the machine's free memory from the folder
 * SCARCITY_ROOT. */
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int
open(const char *file, int oflag, ...)
{
    bool is_mocked = strstr(file, "/cgroup") != NULL || strcmp(file, "/proc/meminfo") == 0;
    const char *root = getenv("SCARCITY_ROOT");
    char path[PATH_MAX];
    va_list rest;

    va_start(rest, oflag);
    int mode = oflag & O_CREAT ? va_arg(rest, int) : 0;
    va_end(rest);
    (void)snprintf(path, sizeof path, "%s%s", is_mocked && root != NULL ? root : "", file);
    return ((typeof(open) *)dlsym(RTLD_NEXT, "open"))(path, oflag, mode);
}
