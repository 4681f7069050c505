/* The state of every queue pair, message and trigger.
 *
 * The arrays are shared by all hosts, but each entry is touched by one host only: a Sender and its
 * messages by the source, a Receiver by the destination, a trigger by the host it lives on. */
#pragma once

#include "models/core/agenda.h"
#include "models/core/histogram.h"
#include "models/transport/psn_set.h"
#include "models/workload/workload.h"

/* Why a message takes longer than it would alone. */
typedef enum {
    DELAY_QUEUEING,
    DELAY_PAUSE,
    DELAY_RATE_LIMIT,
    DELAY_RECOVERY,
    DELAY_KINDS,
} DelayKind;

typedef enum {
    MESSAGE_WAITING,
    MESSAGE_RELEASED,
    MESSAGE_DONE, /* acknowledged; or, for UDP, sent */
    MESSAGE_FAILED,
} MessageStatus;

typedef struct {
    uint64_t count;
    double sum;
    SimTime max;
} RttSummary;

typedef struct {
    SimTime released_at;
    SimTime ended_at;
    SimTime waits[DELAY_KINDS]; /* at the sender, between its packets */
    SimTime last_packet_paused; /* in the network, and its ACK likewise */
    SimTime cordoned;           /* how long a cordon put off its release */
    RttSummary rtt;
    uint64_t retransmits;
    uint64_t notifications;
    uint32_t timeouts;
    uint32_t end_psn; /* lower than planned if it was stopped */
    uint32_t fired;
    uint8_t status;
} MessageState;

typedef struct {
    SimTime time;
    SimTime rtt;
    double rate_bps;
    double window_bytes; /* 0 for none */
    double variables[CC_MAX_VARIABLES];
} TracePoint;

/* Recording that someone asked for. */
typedef struct {
    Histogram rtt;
    VECTOR(TracePoint) points;
    uint32_t point_cap; /* 0 for no trace */
    SimTime spacing;
    SimTime latest_rtt;
} SenderWatch;

/* Sequence numbers count packets from 0 and never wrap. */
typedef struct {
    const FlowProfile *profile;
    CcState *cc;
    uint32_t connection;
    uint32_t dst;
    uint32_t acked_psn;  /* all before it are acknowledged */
    uint32_t next_psn;   /* to send */
    uint32_t fresh_psn;  /* the first that was never sent */
    uint32_t posted_psn; /* the end of the released messages */
    uint32_t asked_psn;  /* after the latest that asked for an ACK */
    uint32_t window;     /* packets */
    uint32_t oldest;     /* the first message that is not done, with its bounds */
    uint32_t oldest_first_psn;
    uint32_t oldest_end_psn;
    uint32_t next_ready; /* in its port's list: a connection plus one */

    uint16_t source_port;
    uint16_t port;
    uint16_t frame_bytes; /* of a full packet that is not the first */
    bool started;
    bool ready;
    bool failed;
    bool is_capped;
    bool fresh_tail_asked; /* whether the newest packet asked for an ACK */
    bool probing;          /* after a timeout: it sends one packet, and no more until it hears */
    uint32_t retries;
    SimTime pace_at;
    SimTime paced_from;
    SimTime busy_until; /* waiting counts from here */
    SimTime ready_since;
    SimTime ready_paused; /* the port's pause clock at that time */
    SimTime retry_at;
    SimTime retry_paused;
    Alarm pace_alarm;
    Alarm retry_alarm;
    RttSummary rtt; /* since the last message ended */
    SenderWatch *watch;

    SimTime latest_rtt;
    SimTime waited; /* the timeouts that have run out in a row */
    SimTime probing_since;
    uint32_t best_psn;   /* the highest that acked_psn has been */
    uint32_t fruitless;  /* how often it has gone back since best_psn last rose */
    uint32_t resend_psn; /* selective repeat: where the search for holes goes on */
    uint32_t lost_psn;   /* holes below this count as lost */
    uint32_t unposted;   /* the first message that is not released */
    uint32_t cap;        /* on the window */
    uint16_t last_frame_bytes;
    bool was_slowed;
    PsnSet sacked;
} __attribute__((aligned(64))) Sender;

typedef struct {
    const FlowProfile *profile;
    uint32_t src;
    uint32_t expected_psn; /* for UDP, how many have come */
    uint32_t best_psn;
    uint32_t message; /* the first that has not fully arrived */
    uint32_t message_end_psn;
    uint16_t source_port;
    uint16_t port;    /* by which data last came */
    SimTime nak_at;   /* when the present gap was reported, or 0 */
    bool saw_ce;      /* and has not yet said so */
    bool cnp_blocked; /* within the CNP interval */
    PsnSet early;
    /* Of a UDP stream. */
    SimTime last_arrival;
    int64_t datagram_bytes;
    uint32_t last_paused_ns;
} __attribute__((aligned(64))) Receiver;

typedef struct {
    const Workload *workload;
    Sender *senders;
    Receiver *receivers;
    MessageState *messages;
    uint32_t *trigger_firings;
    char *cc_states;
} QpTable;

void qp_table_init(QpTable *qp_table, const Workload *workload);
void qp_table_clear(QpTable *qp_table);

/* Payload of a message that its receiver has, in order. */
int64_t qp_table_delivered_bytes(const QpTable *qp_table, uint32_t message);

/* Payload of a message that has left its sender at least once. */
int64_t qp_table_sent_bytes(const QpTable *qp_table, uint32_t message);

/* Where go-back-0 starts again when `psn`, which is in that message, is lost. */
static inline uint32_t
restart_psn(const FlowProfile *profile, uint32_t first_psn, uint32_t psn)
{
    int64_t chunk = MAX(profile->recovery.chunk / profile->mtu, 1);
    return psn - (uint32_t)((psn - first_psn) % chunk);
}
