/* Renamings that all happen, or are all undone.
 *
 * They are planned first, so that making them needs no memory and running out cannot come between
 * them. */
#pragma once

#include "topo/text/error.h"

typedef struct {
    GPtrArray *paths; /* from, to, and the one that an error names, for each */
    unsigned made;    /* after a failure, those that could not be undone */
} Moves;

void moves_init(Moves *moves);
void moves_clear(Moves *moves);

void moves_add(Moves *moves, const char *from, const char *to, const char *blamed);

/* Holds back signals meanwhile. On failure, returns the path to blame, with errno set. */
const char *moves_make(Moves *moves);
