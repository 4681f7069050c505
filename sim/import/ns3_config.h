/* The ns-3 RDMA simulator's config.txt: a key and its values on each line.
 *
 * Keys and defaults are those of simulation/scratch/third.cc in
 * github.com/alibaba-edu/High-Precision-Congestion-Control. Values are held in bits per second,
 * picoseconds or plain numbers, as the file's own units imply. */
#pragma once

#include "topo/text/source.h"

#include <stdint.h>

typedef enum {
    NS3_TOPOLOGY_FILE,
    NS3_FLOW_FILE,
    NS3_SIMULATOR_STOP_TIME,
    NS3_ERROR_RATE_PER_LINK,
    NS3_LINK_DOWN,

    NS3_BUFFER_SIZE,
    NS3_PAUSE_TIME,
    NS3_ENABLE_QCN,
    NS3_KMIN_MAP,
    NS3_KMAX_MAP,
    NS3_PMAX_MAP,

    NS3_PACKET_PAYLOAD_SIZE,
    NS3_L2_ACK_INTERVAL,
    NS3_L2_BACK_TO_ZERO,
    NS3_L2_CHUNK_SIZE,
    NS3_ACK_HIGH_PRIO,

    NS3_CC_MODE,
    NS3_HAS_WIN,
    NS3_VAR_WIN,
    NS3_GLOBAL_T,
    NS3_RATE_BOUND,
    NS3_MIN_RATE,
    NS3_RATE_AI,
    NS3_RATE_HAI,
    NS3_DCTCP_RATE_AI,
    NS3_EWMA_GAIN,
    NS3_ALPHA_RESUME_INTERVAL,
    NS3_RATE_DECREASE_INTERVAL,
    NS3_RP_TIMER,
    NS3_FAST_RECOVERY_TIMES,
    NS3_CLAMP_TARGET_RATE,
    NS3_U_TARGET,
    NS3_MI_THRESH,
    NS3_FAST_REACT,
    NS3_INT_MULTI,
    NS3_MULTI_RATE,
    NS3_SAMPLE_FEEDBACK,

    /* These do nothing in ns-3 either, in any mode that can be imported. */
    NS3_USE_DYNAMIC_PFC_THRESHOLD,
    NS3_DATA_RATE,
    NS3_LINK_DELAY,
    NS3_PINT_LOG_BASE,
    NS3_PINT_PROB,

    NS3_FCT_OUTPUT_FILE, /* the keys from here on say what ns-3 records */
    NS3_PFC_OUTPUT_FILE,
    NS3_ENABLE_TRACE,
    NS3_TRACE_FILE,
    NS3_TRACE_OUTPUT_FILE,
    NS3_QLEN_MON_FILE,
    NS3_QLEN_MON_START,
    NS3_QLEN_MON_END,
    NS3_KEY_COUNT,
} Ns3Key;

typedef struct {
    bool given;
    Place place; /* of the value, or the file as a whole for a default */
    int64_t number;
    double share;
    char *text;
    int64_t ends[2];     /* of the link that LINK_DOWN names; `number` is its time */
    GHashTable *by_rate; /* of a map: a rate to an Ns3MapEntry */
} Ns3Value;

typedef struct {
    int64_t rate_bps;
    int64_t kilobytes;
    double share;
} Ns3MapEntry;

typedef struct {
    Ns3Value values[NS3_KEY_COUNT];
} Ns3Config;

/* Unknown keys, and those that say what to record, are named in `notes`. */
Ns3Config *ns3_config_read(const Source *source, GPtrArray *notes, GError **error);
void ns3_config_free(Ns3Config *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ns3Config, ns3_config_free)

const char *ns3_key_name(Ns3Key key);

static inline int64_t
ns3_number(const Ns3Config *config, Ns3Key key)
{
    return config->values[key].number;
}

/* Fails if the map has no entry for the rate. */
const Ns3MapEntry *ns3_config_look_up(const Ns3Config *config, Ns3Key map, int64_t rate_bps,
                                      GError **error);

/* Fails if the file does not give the key. */
bool ns3_config_require(const Ns3Config *config, Ns3Key key, GError **error);
