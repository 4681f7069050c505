#include "models/port/flow_control.h"

#include "models/port/ets.h"
#include "models/port/pfc.h"

static bool
hold_frame(Node *node, const Packet *packet, int64_t lossy_bytes)
{
    Queue *account = node_queue(node, packet->port, packet->priority);
    bool lossless = node->ports[packet->port].config->lossless >> packet->priority & 1;

    if (account->shared_bytes >= (lossless ? INT32_MAX : lossy_bytes))
        return false;
    account->shared_bytes += packet->size;
    account->peak_held_bytes = MAX(account->peak_held_bytes, account->shared_bytes);
    return true;
}

static void
release_frame(Node *node, const Packet *packet, SimTime now G_GNUC_UNUSED)
{
    node_queue(node, packet->port, packet->priority)->shared_bytes -= packet->size;
}

const FlowControl flow_control_pfc = {
    .send = pfc_send,
    .select = ets_select,
    .charge = ets_charge,
    .hold = hold_frame,
    .release = release_frame,
    .is_captured = true,
    .carries_ecn = true,
};
