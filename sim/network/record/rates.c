#include "sim/network/record/rates.h"

#include "sim/network/record/ranking.h"

enum {
    MOST_TRACKS = 1024,
    MOST_TRACKS_OF_A_HOST = 32,
    ALL_POINTS = 64 * MOST_TRACKS,
    MOST_POINTS_OF_A_TRACK = 4096,
};

Rates
rates_new(const Network *network)
{
    const Workload *workload = &network->workload;
    g_autofree uint8_t *taken = g_new0(uint8_t, network->node_count);
    g_auto(Ranking) largest = {0};
    Rates rates = {
        .network = network,
        .tracks = g_new(RateTrack, MIN(workload->connections.count, MOST_TRACKS)),
        .first = g_new0(RateTrack *, network->node_count),
    };

    for (uint32_t i = 0; i < workload->connections.count; i++)
        ranking_add(&largest, i, instance_connection_bytes(workload, i));
    ranking_keep(&largest, largest.count);
    for (uint32_t i = 0; i < largest.count && rates.count < MOST_TRACKS; i++) {
        const Connection *connection = &workload->connections.items[largest.items[i].id];
        if (taken[connection->src] == MOST_TRACKS_OF_A_HOST)
            continue;
        taken[connection->src]++;
        rates.tracks[rates.count] =
            (RateTrack){largest.items[i].id, .next = rates.first[connection->src]};
        rates.first[connection->src] = &rates.tracks[rates.count++];
    }
    rates.point_cap = MIN(ALL_POINTS / MAX(rates.count, 1), MOST_POINTS_OF_A_TRACK);
    return rates;
}

void
rates_clear(Rates *rates)
{
    for (uint32_t i = 0; i < rates->count; i++)
        g_free(rates->tracks[i].points.items);
    g_free(rates->tracks);
    g_free(rates->first);
}

static void
add_point(RateTrack *track, RatePoint point)
{
    uint32_t count = track->points.count;

    point.time += (track->interval - point.time % track->interval) % track->interval;
    if (count > 0 && track->points.items[count - 1].time == point.time)
        track->points.items[count - 1].bytes += point.bytes;
    else
        *vector_add(&track->points) = point;
}

static void
widen(RateTrack *track, SimTime interval)
{
    uint32_t count = track->points.count;

    track->interval = interval;
    track->points.count = 0;
    for (uint32_t i = 0; i < count; i++)
        add_point(track, track->points.items[i]);
}

/* Of its latest packet. */
static int64_t
bytes_yet_to_leave(const Host *host, const Sender *sender, SimTime now)
{
    double rate_bps = (double)sender_port(&host->node, sender)->detail->rate_bps;

    return sender->busy_until > now ? (int64_t)bytes_in_time(rate_bps, sender->busy_until - now)
                                    : 0;
}

void
rates_read(Rates *rates, uint32_t node, SimTime time, SimTime interval, SimTime now)
{
    for (RateTrack *track = rates->first[node]; track != NULL; track = track->next) {
        const Sender *sender = qp_sender(&rates->network->qp_table, track->connection);
        if (sender->fresh_psn == track->psn)
            continue;

        const Host *host = network_host(rates->network, node);
        int64_t waiting = bytes_yet_to_leave(host, sender, now);
        int64_t sent = send_queue_sent_bytes(&host->send_queues, sender) - waiting;
        if (waiting == 0)
            track->psn = sender->fresh_psn;
        if (sent <= track->counted_bytes)
            continue;
        if (track->interval < interval)
            widen(track, interval);
        while (track->points.count >= rates->point_cap)
            widen(track, 2 * track->interval);
        add_point(track, (RatePoint){time, sent - track->counted_bytes});
        track->counted_bytes = sent;
    }
}
