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
} Outlook;

#define OUTLOOK_IDLE ((Outlook){{TIME_NEVER, TIME_NEVER}})

typedef struct {
    unsigned side;
    SimTime from;
    SimTime until;
} Window;

Windows windows_of(const Network *network, uint64_t shuffle_seed);
void windows_clear(Windows *windows);

/* Something must be due before `limit`. */
Window windows_next(const Windows *windows, Outlook outlook, SimTime limit);

static inline SimTime
outlook_first(Outlook outlook)
{
    return MIN(outlook.next[0], outlook.next[1]);
}

static inline void
outlook_add(Outlook *outlook, unsigned side, SimTime due)
{
    outlook->next[side] = MIN(outlook->next[side], due);
}
