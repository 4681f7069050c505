/* The file that `--record` writes; docs/live.md gives its format. */
#pragma once

#include "models/core/simtime.h"
#include "topo/text/error.h"

/* These numbers are stored. */
typedef enum {
    TAKE_START = 1, /* JSON */
    TAKE_FILE = 2,  /* a name, a zero byte and the contents */
    TAKE_FRAME = 3,
    TAKE_CONNECT = 4,
    TAKE_DISCONNECT = 5,
    TAKE_BLOCK = 6,
    TAKE_UNBLOCK = 7,
    TAKE_PEER = 8,    /* JSON: the switch at the far end */
    TAKE_REQUEST = 9, /* a management line */
    TAKE_CHECK = 10,  /* what the run had come to by then */
    TAKE_END = 11,    /* the same, for the last time */
} TakeKind;

/* The target of TAKE_END. These numbers are stored too. */
typedef enum {
    END_OF_RUN = 0,
    END_BY_CTRL_C = 1,
    END_OF_ROOM = 2, /* the run went on, unrecorded */
} Ending;

typedef struct {
    TakeKind kind;
    uint32_t target; /* the index of a live host, or for a request the switch's node */
    const void *bytes;
    size_t length; /* an oversize frame has its length but no bytes */
    SimTime time;
} Take;

typedef struct Tape Tape;

/* Starts a recording with the takes that describe its scenario; see tape_file.h for what becomes of
 * a file that is there. Fails with `errno` set. */
Tape *tape_create(const char *path, const GArray *opening, GError **error);

/* The bytes written so far, and those that a take would add. */
uint64_t tape_size(const Tape *tape);
size_t take_size(const Take *take);

/* Has the disk set room aside for that many more bytes. A full disk is then known while there is
 * still room to end the recording properly. */
bool tape_reserve(Tape *tape, size_t length, GError **error);

/* Whether an `errno` means a full disk, or a limit on files. */
bool tape_lacks_room(int cause);

/* A failure is kept for tape_flush() to tell. */
void tape_write(Tape *tape, const Take *take);
bool tape_flush(Tape *tape, GError **error);

Tape *tape_open(const char *path, GError **error);

/* False at the end, where a last take that was cut short is left out, or on an error. The bytes
 * last until the next call. */
bool tape_read(Tape *tape, Take *take, GError **error);

/* Fails with the place of the latest take. */
bool tape_refuse(const Tape *tape, const char *why, GError **error);

void tape_free(Tape *tape);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tape, tape_free)
