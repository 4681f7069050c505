/* What a node notes down: pauses, drops and changes of state, up to a cap of its own. */
#pragma once

#include "models/core/simtime.h"
#include "models/core/vector.h"

typedef enum {
    DROP_BUFFER_FULL,
    DROP_HEADROOM_FULL,
    DROP_LINK_DOWN,
    DROP_LINK_LOSS,
    DROP_SCRIPTED,
    DROP_NO_ROUTE,
    DROP_TTL,
    DROP_VLAN,
    DROP_WATCHDOG,
    DROP_RECEIVER_FULL,
    DROP_SERVICE_LEVEL,
    DROP_MALFORMED,
    DROP_PORT_MODE,
    DROP_RULE,
    DROP_WRED,
    DROP_CAUSES,
} DropCause;

typedef enum {
    EVENT_PAUSE_SENT,
    EVENT_RESUME_SENT,
    EVENT_PFC_LOST,
    EVENT_DROP,
    EVENT_TIMEOUT,
    /* The kinds from EVENT_FLOW_FAILED on are rare and matter most, so they may exceed the cap. */
    EVENT_FLOW_FAILED,
    EVENT_STORM_DETECTED,
    EVENT_STORM_RESTORED,
    EVENT_LINK_DOWN,
    EVENT_LINK_UP,
    EVENT_LINK_RATE,
    EVENT_KINDS,
} EventKind;

typedef struct {
    SimTime time;
    uint32_t connection; /* of a drop, timeout or failure */
    uint16_t port;
    uint16_t detail; /* a drop's cause, or a pause's quanta */
    uint8_t kind;
    uint8_t priority;
} Event;

typedef struct {
    VECTOR(Event) events;
    uint32_t cap;
    uint64_t left_out;
} Journal;

extern const char *const drop_cause_names[DROP_CAUSES];
extern const char *const event_kind_names[EVENT_KINDS];

static inline void
journal_add(Journal *journal, Event event)
{
    enum {
        RARE_EVENTS = 1 << 16
    };

    if (journal->events.count < journal->cap + (event.kind >= EVENT_FLOW_FAILED ? RARE_EVENTS : 0))
        *vector_add(&journal->events) = event;
    else
        journal->left_out++;
}
