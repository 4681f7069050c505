/* Flow lists of other tools, recognised by their content: the ns-3 RDMA simulator's flow file and
 * htsim's connection matrix. */
#pragma once

#include "topo/text/source.h"

#include <stdint.h>

enum {
    FLOWS_MAX = 10000000
};

#define FILE_TRIGGER_NONE UINT32_MAX

typedef struct {
    uint32_t src; /* the N of host hN */
    uint32_t dst;
    int64_t bytes;
    int64_t start_ps;
    int priority;  /* -1 where the file gives none */
    uint16_t port; /* of the destination; 0 where the file gives none */
    unsigned line;
    /* Indices into the file's triggers, or FILE_TRIGGER_NONE. */
    uint32_t started_by;
    uint32_t when_sent;
    uint32_t when_received;
} FileFlow;

typedef enum {
    FILE_TRIGGER_ONESHOT,   /* starts all its flows when it is fired */
    FILE_TRIGGER_MULTISHOT, /* starts its next flow each time it is fired */
    FILE_TRIGGER_BARRIER,   /* starts all its flows once it has been fired `count` times */
} FileTriggerKind;

typedef struct {
    uint32_t id; /* as in the file */
    FileTriggerKind kind;
    uint32_t count;
    unsigned line;
} FileTrigger;

typedef struct {
    GArray *flows;    /* FileFlow, in the file's order */
    GArray *triggers; /* FileTrigger */
    uint32_t nodes;   /* the host count that a connection matrix declares, else 0 */
} FlowFile;

/* Whether its first number stands alone on a line, as the count of ns-3's list does. */
bool flow_file_is_counted(const Source *source);

/* What the file asks for but is not simulated, and text that is left unread, is named in `notes`,
 * as newly allocated sentences that mention no path. */
FlowFile *flow_file_read(const Source *source, GPtrArray *notes, GError **error);
void flow_file_free(FlowFile *file);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FlowFile, flow_file_free)
