/* How time is cut into spans in which each node can run alone.
 *
 * No frame crosses a link in less than its delay, so a node may run that far beyond the first thing
 * that any neighbour has still to do. In a tree or a Clos every link joins an even tier to an odd
 * one. Those two sides then leapfrog: each runs for two delays while the other rests, which halves
 * the turns that nodes take. Any other network is all one side, and runs a delay at a time. */
#pragma once

#include "sim/network/network.h"

enum {
    WINDOW_SIDES = 2
};

typedef struct {
    uint8_t *side_of;      /* by node */
    SimTime across;        /* the least time in which a node can affect the other side */
    SimTime longest;       /* and its own, which bounds a window */
    uint64_t shuffle_seed; /* other than 0: windows are cut short at random */
} Windows;

/* By side: nothing is due there before this; TIME_NEVER if nothing is due at all. */
typedef struct {
    SimTime next[WINDOW_SIDES];
} NextDue;

#define NOTHING_DUE ((NextDue){{TIME_NEVER, TIME_NEVER}})

typedef struct {
    unsigned side;
    SimTime from;
    SimTime until;
} Window;

Windows windows_of(const Network *network, uint64_t shuffle_seed);
void windows_clear(Windows *windows);

/* Something must be due before `limit`. */
Window windows_next(const Windows *windows, NextDue next_due, SimTime limit);

static inline SimTime
next_due_first(NextDue next_due)
{
    return MIN(next_due.next[0], next_due.next[1]);
}

static inline void
next_due_add(NextDue *next_due, unsigned side, SimTime due)
{
    next_due->next[side] = MIN(next_due->next[side], due);
}
