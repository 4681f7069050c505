#include "models/infiniband/agent.h"

#include "models/infiniband/attributes.h"
#include "models/infiniband/manager.h"

/* A real switch never gives up; a run has to end, and a subnet sweep finds the change in any case.
 */
enum {
    MOST_TRAPS = 16
};

Agent *
agent_new(const AgentConfig *config)
{
    Agent *agent = g_new0(Agent, 1);
    agent->config = *config;
    return agent;
}

void
agent_free(Agent *agent)
{
    if (agent != NULL)
        g_free(agent->lft.items);
    g_free(agent);
}

void
agent_reset(Agent *agent)
{
    agent->lft.count = 0;
    agent->lid = agent->manager_lid = 0;
    agent->traps_left = 0;
}

static void
transmit(Node *node, unsigned number, Packet smp, SimTime now)
{
    Port *port = agent_port(node, number);

    if (port != NULL)
        credits_send_management(node, port, &smp, now);
    else
        attachment_release(&node->attachments, smp.mad);
}

static void
pass_directed(Node *node, Mad *mad, unsigned hop, SimTime now)
{
    bool returning = mad_get(mad, MAD_STATUS) & STATUS_RETURNING;
    unsigned port =
        (unsigned)mad_get(mad, returning ? MAD_RETURN_PATH(hop) : MAD_INITIAL_PATH(hop));

    mad_set(mad, MAD_HOP_POINTER, hop);
    transmit(node, port, smp_wrap(node, mad, PERMISSIVE_LID, PERMISSIVE_LID), now);
}

static void
queue_for_agent(Node *node, const Mad *mad, unsigned port, SimTime now)
{
    Agent *agent = node->agent;
    Packet smp = smp_wrap(node, mad, PERMISSIVE_LID, PERMISSIVE_LID);

    smp.port = (uint16_t)port;
    if (agent->waiting_head == 0)
        agenda_add_timer(&node->agenda, now + agent->config.smp_time, TIMER_AGENT, 0);
    node_append(node, &agent->waiting_head, &agent->waiting_tail, &smp);
}

void
agent_send(Node *node, unsigned port, Mad *mad, uint16_t dlid, SimTime now)
{
    const Agent *agent = node->agent;

    if (mad_get(mad, MAD_CLASS) == CLASS_LID_ROUTED && agent->config.is_switch)
        transmit(node, agent_lookup(agent, dlid), smp_wrap(node, mad, agent->lid, dlid), now);
    else if (mad_get(mad, MAD_CLASS) == CLASS_LID_ROUTED)
        transmit(node, port, smp_wrap(node, mad, node->ports[port].detail->ib->lid, dlid), now);
    else if (mad_get(mad, MAD_HOP_COUNT) > 0)
        pass_directed(node, mad, 1, now);
    else
        queue_for_agent(node, mad, port, now);
}

static void
receive_directed(Node *node, Mad *mad, unsigned port, SimTime now)
{
    unsigned hop = (unsigned)mad_get(mad, MAD_HOP_POINTER);

    if (!(mad_get(mad, MAD_STATUS) & STATUS_RETURNING)) {
        mad_set(mad, MAD_RETURN_PATH(hop), port);
        if (hop == mad_get(mad, MAD_HOP_COUNT))
            queue_for_agent(node, mad, port, now);
        else if (node->agent->config.is_switch)
            pass_directed(node, mad, hop + 1, now);
    } else if (hop > 1) {
        pass_directed(node, mad, hop - 1, now);
    } else if (node->agent->manager != NULL) {
        manager_hear(node->agent->manager, mad, now);
    }
}

void
agent_receive(Node *node, const Packet *smp)
{
    Agent *agent = node->agent;
    bool passes = agent->config.is_switch && smp->dlid != PERMISSIVE_LID && smp->dlid != agent->lid;

    if (smp->kind == PACKET_PFC) {
        credits_receive(node, smp);
        return;
    }
    /* Tables that are being changed may loop, and a real switch ages such a packet out. */
    if (passes && smp->ttl > 0) {
        Packet onward = *smp;
        onward.ttl--;
        transmit(node, agent_lookup(agent, smp->dlid), onward, smp->time);
        return;
    }

    Mad mad = smp_unwrap(node, smp);
    unsigned method = (unsigned)mad_get(&mad, MAD_METHOD);
    if (mad_get(&mad, MAD_CLASS) == CLASS_DIRECTED_ROUTE)
        receive_directed(node, &mad, smp->port, smp->time);
    else if (method == METHOD_TRAP && agent->manager != NULL)
        manager_hear(agent->manager, &mad, smp->time);
    else if (method == METHOD_TRAP_REPRESS && !passes &&
             mad_get(&mad, MAD_TRANSACTION) == agent->trap_id)
        agent->traps_left = 0;
}

static void
answer_first(Node *node, SimTime now)
{
    Agent *agent = node->agent;
    Packet smp = node_take_first(node, &agent->waiting_head, &agent->waiting_tail)->packet;
    Mad mad = smp_unwrap(node, &smp);
    unsigned hops = (unsigned)mad_get(&mad, MAD_HOP_COUNT);

    node->last_activity = now;
    if (agent->waiting_head != 0)
        agenda_add_timer(&node->agenda, now + agent->config.smp_time, TIMER_AGENT, 0);
    bool understood = attributes_answer(node, &mad, smp.port, now);
    mad_set(&mad, MAD_METHOD, METHOD_GET_RESP);
    mad_set(&mad, MAD_STATUS, STATUS_RETURNING | (understood ? 0 : STATUS_BAD_VALUE));
    if (hops > 0)
        pass_directed(node, &mad, hops, now);
    else
        manager_hear(agent->manager, &mad, now);
}

static void
send_trap(Node *node, SimTime now)
{
    Agent *agent = node->agent;
    Mad mad = mad_new(CLASS_LID_ROUTED, METHOD_TRAP, ATTRIBUTE_NOTICE, 0);

    if (agent->traps_left == 0 || agent->manager_lid == 0)
        return;
    agent->traps_left--;
    mad_set(&mad, MAD_TRANSACTION, agent->trap_id);
    mad_set(&mad, NOTICE_IS_GENERIC, 1);
    mad_set(&mad, NOTICE_TYPE, 1); /* urgent */
    mad_set(&mad, NOTICE_PRODUCER, NODE_TYPE_SWITCH);
    mad_set(&mad, NOTICE_TRAP, TRAP_PORT_STATE_CHANGED);
    mad_set(&mad, NOTICE_ISSUER_LID, agent->lid);
    mad_set(&mad, NOTICE_SWITCH_LID, agent->lid);
    agent_send(node, 0, &mad, agent->manager_lid, now);
    alarm_set(&agent->trap_alarm, &node->agenda, now + agent->config.trap_interval, TIMER_TRAP, 0);
}

void
agent_timer(Node *node, TimerKind kind, uint32_t index G_GNUC_UNUSED, SimTime now)
{
    if (kind == TIMER_AGENT)
        answer_first(node, now);
    else if (kind == TIMER_MANAGER)
        manager_timer(node->agent->manager, now);
    else if (kind == TIMER_TRAP && alarm_rings(&node->agent->trap_alarm, now))
        send_trap(node, now);
}

void
agent_link_changed(Node *node, Port *port, SimTime now)
{
    Agent *agent = node->agent;

    credits_link_changed(node, port, now);
    if (agent->manager != NULL && port->detail->up)
        manager_link_came_up(agent->manager, now);
    if (!agent->config.is_switch)
        return;
    agent->state_changed = true;
    agent->changed_at = now;
    agent->traps_left = agent->config.trap_interval != TIME_NEVER ? MOST_TRAPS : 0;
    agent->trap_id++;
    alarm_set(&agent->trap_alarm, &node->agenda, now + agent->config.smp_time, TIMER_TRAP, 0);
}

STATE_ASSERT_SIZE(Agent, 104);

void
agent_transfer(StateStream *stream, Agent *agent)
{
    state_fields(stream, agent->lid, agent->manager_lid, agent->state_changed, agent->changed_at,
                 agent->traps_left);
    state_fields(stream, agent->trap_id, agent->trap_alarm, agent->waiting_head,
                 agent->waiting_tail);
    state_length(stream, &agent->lft);
    state_array(stream, agent->lft.items, agent->lft.count);
}
