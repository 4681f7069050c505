#include "sim/engine/processes.h"

#include <string.h>

static const Messaging *carrier;
static unsigned own_process;
static unsigned process_count = 1;

void
processes_use(const Messaging *messaging, unsigned own, unsigned count)
{
    carrier = messaging;
    own_process = own;
    process_count = count;
}

const Messaging *
processes_messaging(void)
{
    return carrier;
}

unsigned
processes_count(void)
{
    return process_count;
}

unsigned
processes_own(void)
{
    return own_process;
}

/* The least of the values of the first `heard` processes. */
static int64_t
least_of(int64_t value, unsigned among)
{
    if (process_count == 1)
        return value;

    MailBatch *outgoing = lines_new0(2 * sizeof(MailBatch) * process_count);
    MailBatch *incoming = outgoing + process_count;
    int64_t least = INT64_MAX;
    for (unsigned process = 0; process < process_count; process++) {
        outgoing[process].bytes.items = (char *)&value;
        outgoing[process].bytes.count = sizeof value;
    }
    carrier->exchange(outgoing, incoming);
    for (unsigned process = 0; process < process_count; process++) {
        int64_t theirs = 0;
        memcpy(&theirs, incoming[process].bytes.items, sizeof theirs);
        least = process < among ? MIN(least, theirs) : least;
        g_free(incoming[process].bytes.items);
    }
    free(outgoing);
    return least;
}

int64_t
processes_agree(int64_t value)
{
    return least_of(value, 1);
}

int64_t
processes_least(int64_t value)
{
    return least_of(value, process_count);
}
