#include "models/infiniband/attributes.h"

enum {
    PHYSICAL_POLLING = 2,
    PHYSICAL_LINK_UP = 5,
};

static bool
answer_node_info(const Agent *agent, Mad *mad, unsigned port)
{
    const AgentConfig *config = &agent->config;

    mad_set(mad, NODE_INFO_VERSIONS, 0x0101);
    mad_set(mad, NODE_INFO_TYPE, config->is_switch ? NODE_TYPE_SWITCH : NODE_TYPE_CA);
    mad_set(mad, NODE_INFO_PORTS, config->port_limit);
    mad_set(mad, NODE_INFO_SYSTEM_GUID, config->guid);
    mad_set(mad, NODE_INFO_GUID, config->guid);
    mad_set(mad, NODE_INFO_PORT_GUID, config->guid + (config->is_switch ? 0 : port));
    mad_set(mad, NODE_INFO_DEVICE, config->is_service ? DEVICE_AGGREGATION_NODE : 0);
    mad_set(mad, NODE_INFO_LOCAL_PORT, port);
    return true;
}

void
attributes_set_lft_top(Agent *agent, uint32_t top)
{
    while (agent->lft.count <= top)
        *vector_add(&agent->lft) = LFT_NO_PORT;
    agent->lft.count = top + 1;
}

/* A top of 0 leaves the table alone, and the bit for a change of state is cleared by writing 1. */
static bool
answer_switch_info(Agent *agent, Mad *mad, bool sets)
{
    if (sets && mad_get(mad, SWITCH_INFO_LFT_TOP) != 0)
        attributes_set_lft_top(agent, (uint32_t)mad_get(mad, SWITCH_INFO_LFT_TOP));
    if (sets && mad_get(mad, SWITCH_INFO_STATE_CHANGED))
        agent->state_changed = false;
    mad_set(mad, SWITCH_INFO_LFT_CAPACITY, LID_LAST_UNICAST + 1);
    mad_set(mad, SWITCH_INFO_LFT_TOP, MAX(agent->lft.count, 1) - 1);
    mad_set(mad, SWITCH_INFO_STATE_CHANGED, agent->state_changed);
    return true;
}

static bool
answer_lft(Agent *agent, Mad *mad, bool sets)
{
    uint32_t first = (uint32_t)mad_get(mad, MAD_MODIFIER) * LFT_BLOCK_LIDS;

    if (first > LID_LAST_UNICAST)
        return false;
    if (sets)
        attributes_set_lft_top(agent, MAX(agent->lft.count, first + LFT_BLOCK_LIDS) - 1);
    for (unsigned i = 0; i < LFT_BLOCK_LIDS; i++) {
        if (sets)
            agent->lft.items[first + i] = (uint8_t)mad_get(mad, LFT_ENTRY(i));
        mad_set(mad, LFT_ENTRY(i), agent_lookup(agent, (uint16_t)(first + i)));
    }
    return true;
}

/* 14.4.5: Init to Armed to Active. A port that is sent Down trains again at once. */
static bool
change_state(Node *node, Port *port, PortState wanted, SimTime now)
{
    PortState state = port != NULL ? port->detail->ib->state : PORT_DOWN;

    if (wanted == 0 || wanted == state)
        return true;
    if (port == NULL || state == PORT_DOWN || (wanted != PORT_DOWN && wanted != state + 1))
        return false;
    credits_set_state(node, port, wanted == PORT_DOWN ? PORT_INIT : wanted, now);
    return true;
}

static bool
answer_port_info(Node *node, Mad *mad, unsigned arrival, bool sets, SimTime now)
{
    Agent *agent = node->agent;
    bool is_switch = agent->config.is_switch;
    unsigned number = is_switch ? (unsigned)mad_get(mad, MAD_MODIFIER) : arrival;
    Port *port = agent_port(node, number);
    IbPort *ib = port != NULL ? port->detail->ib : NULL;
    g_assert(port == NULL || ib != NULL);
    uint16_t *lid = is_switch || ib == NULL ? &agent->lid : &ib->lid;
    bool manages_itself = is_switch && number == 0;
    bool done = !sets || manages_itself ||
                change_state(node, port, (PortState)mad_get(mad, PORT_INFO_STATE), now);

    if (sets && mad_get(mad, PORT_INFO_LID) != 0 && (!is_switch || manages_itself)) {
        *lid = (uint16_t)mad_get(mad, PORT_INFO_LID);
        agent->manager_lid = (uint16_t)mad_get(mad, PORT_INFO_MANAGER_LID);
        if (ib != NULL)
            ib->lmc = (uint8_t)mad_get(mad, PORT_INFO_LMC);
    }

    PortState state = manages_itself ? PORT_ACTIVE : PORT_DOWN;
    state = ib != NULL ? ib->state : state;
    mad_set(mad, PORT_INFO_LID, *lid);
    mad_set(mad, PORT_INFO_MANAGER_LID, agent->manager_lid);
    mad_set(mad, PORT_INFO_LOCAL_PORT, arrival);
    mad_set(mad, PORT_INFO_STATE, state);
    mad_set(mad, PORT_INFO_PHYSICAL_STATE,
            state == PORT_DOWN ? PHYSICAL_POLLING : PHYSICAL_LINK_UP);
    mad_set(mad, PORT_INFO_LMC, ib != NULL ? ib->lmc : 0);
    return done;
}

bool
attributes_answer(Node *node, Mad *mad, unsigned port, SimTime now)
{
    Agent *agent = node->agent;
    bool sets = mad_get(mad, MAD_METHOD) == METHOD_SET;

    switch (mad_get(mad, MAD_ATTRIBUTE)) {
    case ATTRIBUTE_NODE_INFO:
        return answer_node_info(agent, mad, port);
    case ATTRIBUTE_PORT_INFO:
        return answer_port_info(node, mad, port, sets, now);
    case ATTRIBUTE_SWITCH_INFO:
        return agent->config.is_switch && answer_switch_info(agent, mad, sets);
    case ATTRIBUTE_LFT:
        return agent->config.is_switch && answer_lft(agent, mad, sets);
    default:
        return false;
    }
}
