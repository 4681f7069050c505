#include "sim/engine/mirror.h"

#include "models/infiniband/agent.h"
#include "models/rules/table.h"

#include <string.h>

typedef struct {
    size_t offset;
    size_t size;
} Span;

#define KEEP(Type, field) ((Span){offsetof(Type, field), sizeof(__typeof__(((Type *)NULL)->field))})

static void
mirror_bytes(Mirror *mirror, void *bytes, size_t size)
{
    MailBatch *batch = mirror->batch;

    if (size == 0)
        return;
    if (mirror->reads) {
        g_assert(mirror->at + size <= batch->bytes.count);
        memcpy(bytes, batch->bytes.items + mirror->at, size);
        mirror->at += size;
    } else {
        mail_batch_add(batch, bytes, size);
    }
}

#define mirror_value(mirror, value) mirror_bytes(mirror, value, sizeof *(value))

static void
mirror_around(Mirror *mirror, char *object, size_t size, const Span *kept, size_t count)
{
    for (size_t i = 0; mirror->reads && i < count; i++)
        memcpy(mirror->batch->bytes.items + mirror->at + kept[i].offset, object + kept[i].offset,
               kept[i].size);
    mirror_bytes(mirror, object, size);
}

#define mirror_keeping(mirror, object, ...)                                                        \
    mirror_around(mirror, (char *)(object), sizeof *(object), (const Span[]){__VA_ARGS__},         \
                  sizeof((const Span[]){__VA_ARGS__}) / sizeof(Span))

#define mirror_vector(mirror, vector)                                                              \
    (mirror_value(mirror, &(vector)->count), vector_reserve(vector, (vector)->count),              \
     mirror_bytes(mirror, (vector)->items, (vector)->count * sizeof *(vector)->items))

/* Memory that is made on first use. Returns the receiver's. */
static void *
mirror_block(Mirror *mirror, void *block, size_t size)
{
    bool exists = block != NULL;

    mirror_value(mirror, &exists);
    if (!exists) {
        g_free(block);
        return NULL;
    }
    block = mirror->reads ? g_realloc(block, size) : block;
    mirror_bytes(mirror, block, size);
    return block;
}

static bool
is_blank(const char *bytes, size_t size)
{
    return size == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
}

/* Memory that was never written takes no room, and should take none at the receiver. */
static void
mirror_if_used(Mirror *mirror, void *bytes, size_t size)
{
    bool blank = is_blank(bytes, size);
    bool was_blank = blank;

    mirror_value(mirror, &blank);
    if (!blank)
        mirror_bytes(mirror, bytes, size);
    else if (!was_blank)
        memset(bytes, 0, size);
}

static void
mirror_histogram(Mirror *mirror, Histogram *histogram)
{
    mirror_keeping(mirror, histogram, KEEP(Histogram, pages));
    for (unsigned i = 0; i < HISTOGRAM_PAGES; i++)
        histogram->pages[i] =
            mirror_block(mirror, histogram->pages[i], HISTOGRAM_PAGE_BUCKETS * sizeof(uint64_t));
}

static void
mirror_telemetry(Mirror *mirror, AttachmentStore *store)
{
    mirror_vector(mirror, &store->records);
    mirror_vector(mirror, &store->unused);
}

static void
mirror_tap(Mirror *mirror, Tap *tap)
{
    mirror_keeping(mirror, tap, KEEP(Tap, frames), KEEP(Tap, mads), KEEP(Tap, watches));
    mirror_vector(mirror, &tap->frames);
    mirror_telemetry(mirror, &tap->mads);
    for (unsigned priority = 0; priority < PRIORITIES; priority++) {
        QueueWatch *watch = tap->watches[priority];
        if (watch == NULL)
            continue;
        mirror_value(mirror, &watch->depth_since);
        mirror_histogram(mirror, &watch->wait);
        mirror_histogram(mirror, &watch->depth);
    }
}

static void
mirror_rules(Mirror *mirror, RuleTable *table)
{
    for (uint32_t i = 0; i < table->entries.count; i++)
        mirror_keeping(mirror, &table->entries.items[i], KEEP(RuleEntry, rule),
                       KEEP(RuleEntry, pod));
    mirror_vector(mirror, &table->deliveries);
}

static void
mirror_detail(Mirror *mirror, PortDetail *detail)
{
    mirror_keeping(mirror, detail, KEEP(PortDetail, pauses), KEEP(PortDetail, scripts),
                   KEEP(PortDetail, drops), KEEP(PortDetail, tap), KEEP(PortDetail, ib),
                   KEEP(PortDetail, edge), KEEP(PortDetail, flow_control), KEEP(PortDetail, rules));
    mirror_vector(mirror, &detail->scripts);
    detail->drops = mirror_block(mirror, detail->drops, PRIORITIES * sizeof *detail->drops);
    if (detail->ib != NULL)
        mirror_keeping(mirror, detail->ib, KEEP(IbPort, arbiter.chosen));
    if (detail->rules != NULL)
        mirror_rules(mirror, detail->rules);
    if (detail->tap != NULL && mirror->depth == MIRROR_HISTORY)
        mirror_tap(mirror, detail->tap);
}

static void
mirror_ports(Mirror *mirror, Node *node)
{
    for (Port *port = node->ports; port < node->ports + node->port_count; port++) {
        mirror_keeping(mirror, port, KEEP(Port, peer), KEEP(Port, config), KEEP(Port, detail));
        mirror_detail(mirror, port->detail);
    }

    FOR_EACH_PRIORITY (priority, ALL_PRIORITIES) {
        mirror_if_used(mirror, node_queue(node, 0, priority), node->port_count * sizeof(Queue));
        mirror_if_used(mirror, &node->pauses[(size_t)priority * node->stride],
                       node->port_count * sizeof(Pauses));
    }
}

static void
mirror_mail(Mirror *mirror, Mailbox *mailbox)
{
    mailbox_recall_far(mailbox, TIME_NEVER);
    mirror_vector(mirror, &mailbox->packets);
}

/* The first slot is never used. With all the others spare, the copy needs none. */
static void
mirror_slots(Mirror *mirror, Node *node)
{
    bool in_use = node->spare_slots.count + 1 < node->slots.count;

    mirror_value(mirror, &in_use);
    if (!in_use) {
        if (mirror->reads)
            node->slots.count = node->spare_slots.count = 0;
        return;
    }
    mirror_value(mirror, &node->slots.count);
    node_reserve_slots(node, node->slots.count);
    mirror_bytes(mirror, node->slots.items, node->slots.count * sizeof(Slot));
    mirror_vector(mirror, &node->spare_slots);
}

static void
mirror_common(Mirror *mirror, Node *node)
{
    mirror_keeping(mirror, node, KEEP(Node, agenda.wakes), KEEP(Node, agenda.timers),
                   KEEP(Node, ports), KEEP(Node, queues), KEEP(Node, pauses), KEEP(Node, slots),
                   KEEP(Node, spare_slots), KEEP(Node, details), KEEP(Node, agent), KEEP(Node, ops),
                   KEEP(Node, features), KEEP(Node, world), KEEP(Node, journal.events),
                   KEEP(Node, attachments), KEEP(Node, holds), KEEP(Node, pfc_heard),
                   KEEP(Node, block));
    mirror_bytes(mirror, node->agenda.wakes, 2 * node->agenda.leaves * sizeof *node->agenda.wakes);
    mirror_vector(mirror, &node->agenda.timers);
    mirror_slots(mirror, node);
    mirror_vector(mirror, &node->holds);
    mirror_telemetry(mirror, &node->attachments);
    mirror_mail(mirror, &node->world->mailboxes[node->id]);
    mirror_ports(mirror, node);
    if (node->agent != NULL) {
        mirror_keeping(mirror, node->agent, KEEP(Agent, lft), KEEP(Agent, manager));
        mirror_vector(mirror, &node->agent->lft);
    }
    if (mirror->depth == MIRROR_HISTORY) {
        mirror_vector(mirror, &node->journal.events);
        mirror_vector(mirror, &node->pfc_heard);
    }
}

static void
mirror_switch(Mirror *mirror, Switch *sw)
{
    mirror_value(mirror, &sw->buffer);
    if (sw->bridge == NULL)
        return;

    Fdb *fdb = &sw->bridge->fdb;
    mirror_keeping(mirror, fdb, KEEP(Fdb, slots));
    fdb->slots = mirror_block(mirror, fdb->slots, fdb->slot_count * sizeof *fdb->slots);
}

static void
mirror_psn_set(Mirror *mirror, PsnSet *set)
{
    mirror_keeping(mirror, set, KEEP(PsnSet, words));
    set->words = mirror_block(mirror, set->words, set->capacity / 8);
}

static void
mirror_sender(Mirror *mirror, QpTable *qp_table, Sender *sender)
{
    const Workload *workload = qp_table->workload;

    mirror_keeping(mirror, sender, KEEP(Sender, profile), KEEP(Sender, cc), KEEP(Sender, watch),
                   KEEP(Sender, sacked));
    mirror_psn_set(mirror, &sender->sacked);
    if (sender->started) {
        mirror_bytes(mirror, sender->cc, sender->profile->cc->ops->state_size);
        sender->cc->config = sender->profile->cc;
    }
    for (uint32_t i = workload->connections.items[sender->connection].first_message;
         mirror->depth >= MIRROR_STATE && i != NO_MESSAGE; i = workload->messages.items[i].next)
        mirror_value(mirror, &qp_table->messages[i]);
    if (sender->watch != NULL && mirror->depth == MIRROR_HISTORY) {
        mirror_keeping(mirror, sender->watch, KEEP(SenderWatch, rtt), KEEP(SenderWatch, points));
        mirror_histogram(mirror, &sender->watch->rtt);
        mirror_vector(mirror, &sender->watch->points);
    }
}

static void
mirror_senders(Mirror *mirror, Host *host)
{
    const Workload *workload = host->qp_table->workload;

    for (uint32_t i = workload->first_outgoing[host->node.id];
         i < workload->first_outgoing[host->node.id + 1]; i++)
        mirror_sender(mirror, host->qp_table, &host->qp_table->senders[workload->outgoing[i]]);
}

static void
mirror_host(Mirror *mirror, Host *host)
{
    mirror_keeping(mirror, host, KEEP(Host, node), KEEP(Host, ports), KEEP(Host, qp_table),
                   KEEP(Host, held));
    mirror_bytes(mirror, host->ports, host->node.port_count * sizeof *host->ports);
    mirror_vector(mirror, &host->held);
    mirror_senders(mirror, host);
}

static void
mirror_series(Mirror *mirror, Series *series, const Node *node)
{
    NodeSeries *own = &series->nodes[node->id];

    mirror_keeping(mirror, own, KEEP(NodeSeries, samples), KEEP(NodeSeries, totals));
    mirror_vector(mirror, &own->samples);
    own->totals = mirror_block(mirror, own->totals,
                               (size_t)PRIORITIES * node->port_count * sizeof *own->totals);
    for (RateTrack *track = series->rates.first[node->id]; track != NULL; track = track->next) {
        mirror_keeping(mirror, track, KEEP(RateTrack, points), KEEP(RateTrack, next));
        mirror_vector(mirror, &track->points);
    }
}

void
mirror_node(Mirror *mirror, Network *network, Series *series, uint32_t id)
{
    Node *node = network->nodes[id];
    Host *host = network_host(network, id);

    if (mirror->depth == MIRROR_PAUSES) {
        mirror_value(mirror, &node->pausing_count);
        for (uint32_t port = 0; node->pausing_count > 0 && port < node->port_count; port++)
            mirror_value(mirror, &node->ports[port].pausing);
        return;
    }
    if (mirror->depth == MIRROR_SENDERS) {
        mirror_senders(mirror, host);
        return;
    }
    mirror_common(mirror, node);
    if (host != NULL)
        mirror_host(mirror, host);
    else
        mirror_switch(mirror, network_switch(network, id));
    if (mirror->depth == MIRROR_HISTORY)
        mirror_series(mirror, series, node);
}

void
mirror_receiver(Mirror *mirror, Receiver *receiver)
{
    mirror_keeping(mirror, receiver, KEEP(Receiver, profile), KEEP(Receiver, early));
    mirror_psn_set(mirror, &receiver->early);
}
