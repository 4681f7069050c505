#include "sim/engine/processes.h"

#include <string.h>

static const Messaging *job_carrier;
static unsigned own_rank;
static unsigned rank_count = 1;

void
processes_use(const Messaging *messaging, unsigned own, unsigned count)
{
    job_carrier = messaging;
    own_rank = own;
    rank_count = count;
}

const Messaging *
processes_messaging(void)
{
    return job_carrier;
}

unsigned
processes_count(void)
{
    return rank_count;
}

unsigned
processes_own(void)
{
    return own_rank;
}

/* The least of the values of the first `heard` ranks. */
static int64_t
least_of(int64_t value, unsigned heard)
{
    if (rank_count == 1)
        return value;

    MailBatch *outgoing = lines_new0(2 * sizeof(MailBatch) * rank_count);
    MailBatch *incoming = outgoing + rank_count;
    int64_t least = INT64_MAX;
    for (unsigned rank = 0; rank < rank_count; rank++) {
        outgoing[rank].bytes.items = (char *)&value;
        outgoing[rank].bytes.count = sizeof value;
    }
    job_carrier->trade(outgoing, incoming);
    for (unsigned rank = 0; rank < rank_count; rank++) {
        int64_t theirs = 0;
        memcpy(&theirs, incoming[rank].bytes.items, sizeof theirs);
        least = rank < heard ? MIN(least, theirs) : least;
        g_free(incoming[rank].bytes.items);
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
    return least_of(value, rank_count);
}
