#include "topo/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#define NO_LIMIT UINT64_MAX

enum {
    TEXT_BYTES = 4096,
    STATISTICS_PATH_BYTES = 512,
    KIB = 1 << 10,
    MIB = 1 << 20,
    /* A process below this is not worth a look at the limits. */
    SMALL_BYTES = 32 * MIB,
    /* What may be filled between two looks: a sixteenth of the limit, up to this. */
    LARGEST_MARGIN = 256 * MIB,
    /* When the whole machine has less than this left, the largest process is about to be killed. */
    MACHINE_MARGIN = 128 * MIB,
};

typedef struct {
    uint64_t bytes;
    const char *origin;
    char statistics[STATISTICS_PATH_BYTES]; /* the memory.stat of the cgroup that sets it, or empty
                                             */
} Limit;

static void (*tidy_up)(void *data);
static void *tidy_data;
static unsigned sharers = 1;

/* Empty if it cannot be read. */
static char *
read_text(const char *path, char text[TEXT_BYTES])
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = fd >= 0 ? read(fd, text, TEXT_BYTES - 1) : 0;

    if (fd >= 0)
        close(fd);
    text[MAX(size, 0)] = '\0';
    return text;
}

/* The number after the key, as in "MemAvailable: 12 kB". */
static uint64_t
field(const char *text, const char *key, uint64_t missing)
{
    const char *line = strstr(text, key);
    return line != NULL ? strtoull(line + strlen(key), NULL, 10) : missing;
}

/* The least that `file` says in the process's cgroup and those above it. `controller` is as it
 * stands in /proc/self/cgroup. */
static Limit
cgroup_limit(const char *controller, const char *mount, const char *file)
{
    char groups[TEXT_BYTES];
    char text[TEXT_BYTES];
    char path[PATH_MAX];
    char *group = strstr(read_text("/proc/self/cgroup", groups), controller);
    Limit least = {NO_LIMIT};

    if (group == NULL)
        return least;
    group += strlen(controller);
    for (char *end = group + strcspn(group, "\n"); end != NULL; end = strrchr(group, '/')) {
        *end = '\0';
        if (snprintf(path, sizeof path, "%s%s/%s", mount, group, file) < (int)sizeof path &&
            g_ascii_isdigit(*read_text(path, text)) && strtoull(text, NULL, 10) < least.bytes) {
            least.bytes = strtoull(text, NULL, 10);
            if (snprintf(least.statistics, sizeof least.statistics, "%s%s/memory.stat", mount,
                         group) >= (int)sizeof least.statistics)
                least.statistics[0] = '\0';
        }
    }
    return least;
}

/* Beyond this the kernel kills. */
static Limit
resident_limit(void)
{
    static const char v1[] = "/sys/fs/cgroup/memory";
    static const char v2[] = "/sys/fs/cgroup";
    struct sysinfo machine;

    if (sysinfo(&machine) != 0)
        return (Limit){NO_LIMIT};

    uint64_t memory = (uint64_t)machine.totalram * machine.mem_unit;
    uint64_t swap = (uint64_t)machine.totalswap * machine.mem_unit;
    Limit first = cgroup_limit(":memory:", v1, "memory.limit_in_bytes");
    Limit second = cgroup_limit("0::", v2, "memory.max");
    uint64_t own_swap = cgroup_limit("0::", v2, "memory.swap.max").bytes;
    uint64_t both = cgroup_limit(":memory:", v1, "memory.memsw.limit_in_bytes").bytes;
    Limit own = first.bytes < second.bytes ? first : second;

    own.bytes = MIN(MIN(own.bytes, memory) + MIN(own_swap, swap), both);
    own.origin = "its cgroup allows";
    return own.bytes < memory + swap ? own : (Limit){memory + swap, "this machine has"};
}

static Limit
address_limit(void)
{
    struct rlimit space = {RLIM_INFINITY};
    struct rlimit data = {RLIM_INFINITY};

    (void)getrlimit(RLIMIT_AS, &space);
    (void)getrlimit(RLIMIT_DATA, &data);
    return data.rlim_cur < space.rlim_cur ? (Limit){data.rlim_cur, "ulimit -d allows"}
                                          : (Limit){space.rlim_cur, "ulimit -v allows"};
}

static Limit
least_limit(void)
{
    Limit addresses = address_limit();
    Limit resident = resident_limit();
    return addresses.bytes < resident.bytes ? addresses : resident;
}

bool
memory_addresses_are_limited(void)
{
    return address_limit().bytes != RLIM_INFINITY;
}

bool
memory_check_room(double bytes, const char *what, Place place, GError **error)
{
    /* Read once, as a loader asks for every flow. */
    static _Thread_local Limit limit;

    if (bytes > SMALL_BYTES && limit.bytes == 0)
        limit = least_limit();
    if (bytes <= SMALL_BYTES || bytes <= (double)limit.bytes)
        return true;
    error_set_at(error, place,
                 "not enough memory: %s would take at least %.0f MiB, and %s %" G_GUINT64_FORMAT
                 " MiB; make the scenario smaller, or give it more memory",
                 what, bytes / MIB, limit.origin, limit.bytes / MIB);
    if (error != NULL)
        (*error)->code = HICAIN_ERROR_MEMORY;
    return false;
}

void
memory_on_exhaustion(void (*tidy)(void *data), void *data)
{
    tidy_up = tidy;
    tidy_data = data;
}

void
memory_end_process(const char *sentence)
{
    static atomic_flag ending = ATOMIC_FLAG_INIT;
    char message[640];

    while (atomic_flag_test_and_set(&ending))
        pause();

    int length = snprintf(message, sizeof message, "%.64s: %.512s\n", program_invocation_short_name,
                          sentence);
    ssize_t written G_GNUC_UNUSED = write(STDERR_FILENO, message, (size_t)length);
    if (tidy_up != NULL)
        tidy_up(tidy_data);
    _exit(MEMORY_EXIT_STATUS);
}

void
memory_exhausted(void)
{
    Limit limit = least_limit();
    char sentence[192];

    (void)snprintf(sentence, sizeof sentence,
                   "ran out of memory, of which %s %" G_GUINT64_FORMAT
                   " MiB; make the input smaller, or give it more memory",
                   limit.origin, limit.bytes / MIB);
    memory_end_process(sentence);
}

void
memory_share_among(unsigned processes)
{
    sharers = MAX(processes, 1);
}

/* What cannot be dropped to make room: this process's own, or more if its cgroup has others. */
static uint64_t
held_bytes(const Limit *limit)
{
    char text[TEXT_BYTES];

    read_text("/proc/self/status", text);
    uint64_t own = (field(text, "RssAnon:", 0) + field(text, "VmSwap:", 0)) * KIB;
    read_text(limit->statistics, text);
    uint64_t group = field(text, "total_rss ", field(text, "anon ", 0));
    return MAX(own, group);
}

void
memory_watch(size_t more)
{
    static _Thread_local Limit limit;
    struct rusage usage;
    char text[TEXT_BYTES];

    uint64_t peak = getrusage(RUSAGE_SELF, &usage) == 0 ? (uint64_t)usage.ru_maxrss * KIB : 0;
    if (peak + more < SMALL_BYTES)
        return;
    if (limit.bytes == 0)
        limit = resident_limit();
    /* With so small a part, it is not the cause of a shortage, nor the one to be killed. The peak
     * above is cheap to get, but may be that of the program that started this one. */
    if (peak + more >= limit.bytes / 8 / sharers) {
        read_text("/proc/self/status", text);
        peak = field(text, "VmHWM:", peak / KIB) * KIB;
    }
    if (peak + more < limit.bytes / 8 / sharers)
        return;

    read_text("/proc/meminfo", text);
    uint64_t left =
        (field(text, "MemAvailable:", limit.bytes / KIB) + field(text, "SwapFree:", 0)) * KIB;
    if (held_bytes(&limit) + more + MIN(limit.bytes / 16, LARGEST_MARGIN) > limit.bytes ||
        more + MIN(limit.bytes / 16, MACHINE_MARGIN) > left)
        memory_exhausted();
}
