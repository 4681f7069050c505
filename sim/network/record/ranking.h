/* Puts things in order of a score, the highest first. Ties go to the lower `id`. */
#pragma once

#include "models/core/vector.h"

#include <stdlib.h>

typedef struct {
    double score;
    uint32_t id;
} Ranked;

typedef VECTOR(Ranked) Ranking;

static inline void
ranking_add(Ranking *ranking, uint32_t id, double score)
{
    *vector_add(ranking) = (Ranked){score, id};
}

static inline int
ranked_compare(const void *left, const void *right)
{
    const Ranked *a = left;
    const Ranked *b = right;

    if (a->score != b->score)
        return a->score > b->score ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

/* Sorts, and keeps at most the first `most`. */
static inline void
ranking_keep(Ranking *ranking, uint32_t most)
{
    if (ranking->count > 1)
        qsort(ranking->items, ranking->count, sizeof(Ranked), ranked_compare);
    ranking->count = MIN(ranking->count, most);
}

static inline void
ranking_clear(Ranking *ranking)
{
    g_free(ranking->items);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ranking, ranking_clear)
