#include "sim/network/record/rates.h"

#include "sim/network/record/ranking.h"

enum {
    MOST_TRACKS = 1024,
    MOST_TRACKS_OF_A_HOST = 32,
    ALL_POINTS = 64 * MOST_TRACKS,
    MOST_POINTS_OF_A_TRACK = 4096,
};

static double
planned_bytes(const Workload *workload, const Connection *connection)
{
    double bytes = 0;

    for (uint32_t i = connection->first_message; i != NO_MESSAGE;
         i = workload->messages.items[i].next)
        bytes += (double)workload->messages.items[i].bytes;
    return bytes;
}

Rates
rates_new(const Network *network)
{
    const Workload *workload = network->qp_table.workload;
    g_autofree uint8_t *taken = g_new0(uint8_t, network->node_count);
    g_auto(Ranking) largest = {0};
    Rates rates = {
        .qp_table = &network->qp_table,
        .tracks = g_new(RateTrack, MIN(workload->connections.count, MOST_TRACKS)),
        .first = g_new0(RateTrack *, network->node_count),
    };

    for (uint32_t i = 0; i < workload->connections.count; i++)
        ranking_add(&largest, i, planned_bytes(workload, &workload->connections.items[i]));
    ranking_keep(&largest, largest.count);
    for (uint32_t i = 0; i < largest.count && rates.count < MOST_TRACKS; i++) {
        const Connection *connection = &workload->connections.items[largest.items[i].id];
        if (taken[connection->src] == MOST_TRACKS_OF_A_HOST)
            continue;
        taken[connection->src]++;
        rates.tracks[rates.count] = (RateTrack){largest.items[i].id, connection->first_message,
                                                .next = rates.first[connection->src]};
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

static int64_t
newly_sent(const QpTable *qp_table, RateTrack *track)
{
    int64_t bytes = 0;

    for (;;) {
        const Message *message = &qp_table->workload->messages.items[track->message];
        int64_t sent = qp_table_sent_bytes(qp_table, track->message);
        bytes += sent - track->counted_bytes;
        track->counted_bytes = sent;
        if (sent < message->bytes || message->next == NO_MESSAGE)
            return bytes;
        track->message = message->next;
        track->counted_bytes = 0;
    }
}

void
rates_read(Rates *rates, uint32_t node, SimTime time, SimTime interval)
{
    for (RateTrack *track = rates->first[node]; track != NULL; track = track->next) {
        uint32_t psn = rates->qp_table->senders[track->connection].fresh_psn;
        if (psn == track->psn)
            continue;

        track->psn = psn;
        if (track->interval < interval)
            widen(track, interval);
        while (track->points.count >= rates->point_cap)
            widen(track, 2 * track->interval);
        add_point(track, (RatePoint){time, newly_sent(rates->qp_table, track)});
    }
}
