#include "models/core/journal.h"

const char *const drop_cause_names[DROP_CAUSES] = {
    [DROP_BUFFER_FULL] = "buffer_full",
    [DROP_HEADROOM_FULL] = "headroom_full",
    [DROP_LINK_DOWN] = "link_down",
    [DROP_LINK_LOSS] = "link_loss",
    [DROP_SCRIPTED] = "scripted",
    [DROP_NO_ROUTE] = "no_route",
    [DROP_TTL] = "ttl",
    [DROP_VLAN] = "vlan",
    [DROP_WATCHDOG] = "watchdog",
    [DROP_RECEIVER_FULL] = "receiver_full",
    [DROP_SERVICE_LEVEL] = "service_level",
    [DROP_MALFORMED] = "malformed",
    [DROP_PORT_MODE] = "port_mode",
    [DROP_RULE] = "rule",
    [DROP_WRED] = "wred",
};

const char *const event_kind_names[EVENT_KINDS] = {
    [EVENT_PAUSE_SENT] = "pause_sent",
    [EVENT_RESUME_SENT] = "resume_sent",
    [EVENT_PFC_LOST] = "pfc_lost",
    [EVENT_DROP] = "drop",
    [EVENT_TIMEOUT] = "timeout",
    [EVENT_FLOW_FAILED] = "flow_failed",
    [EVENT_STORM_DETECTED] = "storm_detected",
    [EVENT_STORM_RESTORED] = "storm_restored",
    [EVENT_LINK_DOWN] = "link_down",
    [EVENT_LINK_UP] = "link_up",
    [EVENT_LINK_RATE] = "link_rate",
};
