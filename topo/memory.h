/* How much memory the process may have, and how it ends when that runs out.
 *
 * The limit is the least of RLIMIT_AS, RLIMIT_DATA, those of its cgroups and the machine's memory,
 * with the swap that it may use. Under the first two an allocation fails. Under the others none
 * does, and the kernel kills the process instead, so its use has to be watched. */
#pragma once

#include "topo/text/error.h"

enum {
    MEMORY_EXIT_STATUS = 4
};

/* Whether addresses count against the limit, used or not. */
bool memory_addresses_are_limited(void);

/* Fails with HICAIN_ERROR_MEMORY if `bytes`, the least that `what` takes, are beyond the limit. */
bool memory_check_room(double bytes, const char *what, Place place, GError **error);

/* Says that this is one of so many like processes, which may together cause a shortage. */
void memory_share_among(unsigned processes);

/* These three allocate nothing, and may be called on any thread. */

/* Writes the sentence on standard error, and ends the process with MEMORY_EXIT_STATUS. */
G_GNUC_NORETURN void memory_end_process(const char *sentence);

/* Does that with a sentence about the limit. */
G_GNUC_NORETURN void memory_exhausted(void);

/* Calls memory_exhausted() if the process would be killed soon, or on filling `more` bytes. */
void memory_watch(size_t more);

/* One function, or NULL, that tidies up before such an end. It must not allocate. */
void memory_on_exhaustion(void (*tidy)(void *data), void *data);
