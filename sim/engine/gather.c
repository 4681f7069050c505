#include "sim/engine/gather.h"

enum {
    /* The leader reads one parcel while the next is being written. */
    BATCH_BYTES = 256 << 10
};

typedef struct {
    const Split *split;
    Mirror mirror;
    unsigned rank; /* whose nodes are being copied */
} Stream;

/* Parcels end between items. */
static void
make_ready(Stream *stream)
{
    Mirror *mirror = &stream->mirror;

    if (mirror->reads && mirror->at == mirror->batch->bytes.count) {
        processes_messaging()->receive(mirror->batch, stream->rank);
        mirror->at = 0;
    } else if (!mirror->reads && mirror->batch->bytes.count >= BATCH_BYTES) {
        processes_messaging()->send(mirror->batch, 0);
        mirror->batch->bytes.count = 0;
    }
}

static void
copy_part(Stream *stream, bool with_hosts)
{
    const PartSetting *setting = &stream->split->setting;
    Network *network = setting->network;
    const Workload *workload = network->qp_table.workload;

    for (uint32_t id = 0; id < network->node_count; id++) {
        if (stream->split->part_of[id] != stream->rank ||
            (!with_hosts && network_host(network, id)))
            continue;
        make_ready(stream);
        mirror_node(&stream->mirror, network, setting->series, id);
    }
    for (uint32_t i = 0; with_hosts && i < workload->connections.count; i++) {
        if (stream->split->part_of[workload->connections.items[i].dst] != stream->rank)
            continue;
        make_ready(stream);
        mirror_receiver(&stream->mirror, &network->qp_table.receivers[i]);
    }
}

static void
gather(const Engine *engine, MirrorDepth depth, bool with_hosts)
{
    MailBatch batch = {0};

    for (unsigned rank = 1; engine->spans_processes && rank < processes_count(); rank++) {
        Stream stream = {engine->split, {&batch, processes_own() == 0, .depth = depth}, rank};
        batch.bytes.count = 0;
        if (processes_own() == 0 || processes_own() == rank)
            copy_part(&stream, with_hosts);
        if (processes_own() == rank && batch.bytes.count > 0)
            processes_messaging()->send(&batch, 0);
    }
    g_free(batch.bytes.items);
}

void
gather_network(const Engine *engine, MirrorDepth depth)
{
    gather(engine, depth, true);
}

void
gather_switches(const Engine *engine, MirrorDepth depth)
{
    gather(engine, depth, false);
}

static void
copy_senders(const Split *split, Mirror *mirror, unsigned rank)
{
    Network *network = split->setting.network;

    for (uint32_t id = 0; id < network->node_count; id++)
        if (split->part_of[id] == rank && network_host(network, id) != NULL)
            mirror_node(mirror, network, NULL, id);
}

void
gather_senders_everywhere(const Engine *engine)
{
    if (!engine->spans_processes)
        return;

    unsigned count = processes_count();
    MailBatch *outgoing = lines_new0(2 * sizeof(MailBatch) * count);
    MailBatch *incoming = outgoing + count;
    copy_senders(engine->split, &(Mirror){outgoing, .depth = MIRROR_SENDERS}, processes_own());
    for (unsigned rank = 1; rank < count; rank++)
        outgoing[rank] = outgoing[0];
    processes_messaging()->trade(outgoing, incoming);
    for (unsigned rank = 0; rank < count; rank++) {
        if (rank != processes_own())
            copy_senders(engine->split, &(Mirror){&incoming[rank], true, .depth = MIRROR_SENDERS},
                         rank);
        g_free(incoming[rank].bytes.items);
    }
    g_free(outgoing->bytes.items);
    free(outgoing);
}
