/* Counts by id, for the few ids that are being counted at a time. It is a hash table with linear
 * probing, which allocates nothing once it has grown. */
#pragma once

#include "models/core/vector.h"

typedef struct {
    uint32_t id;
    uint32_t count; /* 0 in an empty slot */
} TallySlot;

/* All zeros is an empty one. */
typedef struct {
    VECTOR(TallySlot) slots; /* a power of two of them */
    uint32_t used;
} Tally;

/* Adds one, and returns the count. On reaching `full` the id is forgotten. */
uint32_t tally_add(Tally *tally, uint32_t id, uint32_t full);
void tally_clear(Tally *tally);
