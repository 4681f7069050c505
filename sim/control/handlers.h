/* The handlers that the command table points at. */
#pragma once

#include "sim/control/command.h"

/* faults.c */
Handler command_set_link_state, command_link_down, command_link_up, command_set_link_rate,
    command_set_link_loss, command_drop_frames, command_reboot, command_end_reboot,
    command_send_pfc, command_pause_storm, command_end_pause_storm, command_set_receive_rate;

/* configure.c */
Handler command_set_pfc, command_set_ets, command_set_ecn, command_set_buffer,
    command_set_port_mode;

/* tables.c */
Handler command_fdb_add, command_fdb_del, command_lft_set;

/* port_queries.c */
Handler command_port_status, command_pfc_status, command_ets_status, command_ecn_status,
    command_buffer_status, command_telemetry_clear;

/* queries.c */
Handler command_switch_status, command_telemetry_dump, command_fdb_dump, command_lft_dump;

/* tos.c, rules.c and updates.c */
Handler command_set_tos, command_get_tos, command_rule_add, command_rule_del, command_rule_dump,
    command_update_step;
Preparer prepare_tos, prepare_rule_add;

enum {
    LINK_STATE_DOWN,
    LINK_STATE_UP,
};

extern const char *const frame_kind_names[];
extern const char *const port_mode_names[];
extern const char *const lrh_layout_names[];
extern const Setting set_buffer_keys[];

json_t *mac_text(Mac mac);

/* Of the call's ports, since their counters were cleared. */
json_int_t count_classify_errors(const Call *call);

/* Its `switch_id` and `instance`. */
json_t *switch_identity(const Network *network, uint32_t node);

/* GRAPH_NONE if the switch has no route for the LID. */
uint32_t lft_port_of(const Network *network, uint32_t node, uint32_t lid);

/* Steps through the call's port, or all of its node's. Start with the port GRAPH_NONE. */
static inline bool
call_next_port(const Call *call, PortId *id)
{
    while (network_next_port(call->network, id) && id->node == call->target.node)
        if (call->target.port == GRAPH_NONE || id->port == call->target.port)
            return true;
    return false;
}
