/* A sweep whose points all have their records, and what follows from them together. */
#pragma once

#include "sim/study/sweep/interval.h"
#include "sim/study/sweep/record.h"

typedef struct {
    const Sweep *sweep;
    GPtrArray *records;  /* by point */
    GPtrArray *verdicts; /* by cell: an array with a Verdict for each expectation that spans runs */
} SweepResults;

/* NULL if some point has no record yet. */
SweepResults *sweep_results_gather(const Sweep *sweep);
void sweep_results_free(SweepResults *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SweepResults, sweep_results_free)

/* Of all points, and of the expectations that span them. */
Grade sweep_results_worst(const SweepResults *results);

/* Over the seeds of a setting. */
Interval sweep_results_interval(const SweepResults *results, unsigned setting, unsigned column);

/* How many of a setting's seeds did not do all their work. */
unsigned sweep_results_shortfalls(const SweepResults *results, unsigned setting);

/* Whether its values all gave the same figures, whatever the other keys and the seed. */
bool sweep_results_axis_is_idle(const SweepResults *results, const Axis *axis);

/* Writes the CSV files. */
bool sweep_results_write_tables(const SweepResults *results, GError **error);
