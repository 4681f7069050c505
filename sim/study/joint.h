/* Expectations that span the runs of a study.
 *
 * A term that names no variant is taken for each variant in turn, and one with no statistic over
 * seeds for each seed in turn. The expectation must hold in every such case. */
#pragma once

#include "sim/study/trial.h"

typedef struct Joint Joint;

Joint *joint_new(const Study *study);
void joint_free(Joint *joint);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Joint, joint_free)

/* Call it for each point, in order. */
void joint_add(Joint *joint, const Trial *trial);

/* The same in two steps, for a trial that ran in another process. Without `values`, each of the
 * point's terms has the `problem`. */
json_t *joint_values_of(const Trial *trial);
void joint_add_values(Joint *joint, const json_t *values, const char *problem);

/* Verdict items. */
GPtrArray *joint_verdicts(const Joint *joint);
