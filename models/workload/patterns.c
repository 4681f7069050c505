#include "models/workload/patterns.h"

#include <stdlib.h>

static void
add(Transfers *transfers, const Pattern *pattern, Random *random, Transfer transfer)
{
    transfer.bytes = pattern->sizes != NULL
                         ? (int64_t)sizes_at(pattern->sizes, random_uniform(random))
                         : pattern->bytes;
    *vector_add(transfers) = transfer;
}

static Random
stream_of(const Pattern *pattern, uint64_t owner)
{
    return random_stream(pattern->seed, owner, RANDOM_TRAFFIC);
}

static double
one_each(const Pattern *pattern)
{
    return pattern->sources.count;
}

static void
draw_permutation(const Pattern *pattern, Transfers *transfers)
{
    Hosts hosts = pattern->sources;
    g_autofree uint32_t *partners = g_memdup2(hosts.items, hosts.count * sizeof(uint32_t));
    Random random = stream_of(pattern, 0);

    /* About one shuffle in e leaves no host with itself, and all such are equally likely. */
    for (uint32_t i = 0; i < hosts.count;) {
        if (partners[i] == hosts.items[i]) {
            random_shuffle(&random, partners, hosts.count);
            i = 0;
        } else {
            i++;
        }
    }
    for (uint32_t i = 0; i < hosts.count; i++)
        add(transfers, pattern, &random,
            (Transfer){hosts.items[i], partners[i], 0, pattern->start});
}

static void
draw_shift(const Pattern *pattern, Transfers *transfers)
{
    Hosts hosts = pattern->sources;
    Random random = stream_of(pattern, 0);
    int64_t by = pattern->by % hosts.count + hosts.count;

    for (uint32_t i = 0; i < hosts.count; i++)
        add(transfers, pattern, &random,
            (Transfer){hosts.items[i], hosts.items[(i + by) % hosts.count], 0, pattern->start});
}

static double
count_all_to_all(const Pattern *pattern)
{
    return (double)pattern->sources.count * (pattern->destinations.count - 1);
}

/* Each source starts with the host after it, so that they do not all begin on the same one. */
static void
draw_all_to_all(const Pattern *pattern, Transfers *transfers)
{
    Hosts to = pattern->destinations;
    Random random = stream_of(pattern, 0);

    for (uint32_t i = 0; i < pattern->sources.count; i++) {
        for (uint32_t k = 1; k <= to.count; k++) {
            Transfer transfer = {pattern->sources.items[i], to.items[(i + k) % to.count], 0,
                                 pattern->start};
            if (transfer.src != transfer.dst)
                add(transfers, pattern, &random, transfer);
        }
    }
}

/* The mean time between flows that load a rate. */
static double
mean_gap(const Pattern *pattern, double rate_bps)
{
    double bytes = pattern->sizes != NULL ? sizes_mean(pattern->sizes) : (double)pattern->bytes;
    return MAX(bytes, 1) * (double)BYTE_PICOSECONDS / (pattern->load * rate_bps);
}

static double
total_bps(const Pattern *pattern)
{
    double total = 0;
    for (uint32_t i = 0; i < pattern->sources.count; i++)
        total += pattern->source_bps[i];
    return total;
}

static double
count_poisson(const Pattern *pattern)
{
    return (double)(pattern->stop - pattern->start) / mean_gap(pattern, total_bps(pattern));
}

static SimTime
next_arrival(Random *random, SimTime last, double gap)
{
    double wait = random_exponential(random, gap);
    return last + (SimTime)MIN(wait + 0.5, (double)TIME_HORIZON);
}

static int
compare_arrivals(const void *a, const void *b)
{
    const Transfer *first = a;
    const Transfer *second = b;
    int64_t differences[] = {first->start - second->start, (int64_t)first->src - second->src,
                             (int64_t)first->dst - second->dst, first->bytes - second->bytes};

    for (size_t i = 0; i < G_N_ELEMENTS(differences); i++)
        if (differences[i] != 0)
            return differences[i] < 0 ? -1 : 1;
    return 0;
}

static void
draw_poisson(const Pattern *pattern, Transfers *transfers)
{
    Hosts to = pattern->destinations;

    for (uint32_t i = 0; i < pattern->sources.count; i++) {
        Transfer transfer = {.src = pattern->sources.items[i], .start = pattern->start};
        Random random = stream_of(pattern, transfer.src);
        double gap = mean_gap(pattern, pattern->source_bps[i]);

        while ((transfer.start = next_arrival(&random, transfer.start, gap)) < pattern->stop) {
            do
                transfer.dst = to.items[random_below(&random, to.count)];
            while (transfer.dst == transfer.src);
            add(transfers, pattern, &random, transfer);
        }
    }
    if (transfers->count > 1)
        qsort(transfers->items, transfers->count, sizeof(Transfer), compare_arrivals);
}

static double
count_incast(const Pattern *pattern)
{
    if (pattern->load > 0)
        return count_poisson(pattern);
    double rounds = (double)(pattern->stop - pattern->start) / (double)pattern->every;
    return (double)pattern->degree * MAX(rounds, 1);
}

static void
draw_incast(const Pattern *pattern, Transfers *transfers)
{
    Hosts from = pattern->sources;
    g_autofree uint32_t *senders = g_memdup2(from.items, from.count * sizeof(uint32_t));
    Random random = stream_of(pattern, 0);
    bool periodic = pattern->load == 0;
    double gap = periodic ? 0 : mean_gap(pattern, total_bps(pattern)) * (double)pattern->degree;
    SimTime time = periodic ? pattern->start : next_arrival(&random, pattern->start, gap);

    for (; time < pattern->stop;
         time = periodic ? time + pattern->every : next_arrival(&random, time, gap)) {
        uint32_t dst =
            pattern->destinations.items[random_below(&random, pattern->destinations.count)];
        for (uint32_t i = 0, chosen = 0; chosen < pattern->degree; i++) {
            uint32_t pick = i + random_below(&random, from.count - i);
            uint32_t src = senders[pick];
            senders[pick] = senders[i];
            senders[i] = src;
            chosen += src != dst;
            if (src != dst)
                add(transfers, pattern, &random, (Transfer){src, dst, 0, time});
        }
    }
}

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

const PatternOps patterns[] = {
    {"permutation", "Each host sends to one other and hears from one other, drawn at random.",
     KEYS("repeat"), one_each, draw_permutation},
    {"shift", "Each host sends to the one `by` places further on.", KEYS("by", "repeat"), one_each,
     draw_shift},
    {"all_to_all", "Every host sends to every other.", KEYS("from", "to", "repeat"),
     count_all_to_all, draw_all_to_all},
    {"poisson", "Each host starts flows at random times to random hosts, offering `load`.",
     KEYS("from", "to", "load"), count_poisson, draw_poisson},
    {"incast",
     "`degree` random hosts send to one random host: once, or `every` so often, or at random "
     "times that offer `load`.",
     KEYS("from", "to", "degree", "every", "load"), count_incast, draw_incast},
    {NULL},
};
