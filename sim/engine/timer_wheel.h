/* The nodes that have nothing to do for a while, by when they are next due.
 *
 * Most wake within a pause's length, and go into a ring of bins, each about a window long, at no
 * more cost than an append. The rest go into a heap. A node that mail wakes early leaves its entry
 * behind, which later puts it on the active list for nothing. */
#pragma once

#include "models/core/heap.h"
#include "models/core/mailbox.h"

enum {
    WHEEL_SLOTS = 1024
};

typedef struct {
    NodeIds nodes;
    SimTime first;
} WheelSlot;

typedef struct {
    SimTime next; /* none is due before this */
    SimTime next_in_ring;
    unsigned bin_shift;
    SimTime *filed_for; /* by node: the time of its latest entry, or 0 */
    Heap beyond_ring;
    uint64_t filled[WHEEL_SLOTS / 64];
    WheelSlot bins[WHEEL_SLOTS];
} TimerWheel;

void timer_wheel_init(TimerWheel *wheel, uint32_t node_count, SimTime window);
void timer_wheel_clear(TimerWheel *wheel);

/* Takes a node off its active list. All that were due before `now` must have been woken. */
void timer_wheel_add(TimerWheel *wheel, Mailbox *mailbox, SimTime now);

/* Puts those that are due before `until` on their active lists, with some that are due soon after.
 */
void timer_wheel_wake(TimerWheel *wheel, Mailbox *mailboxes, SimTime until);
