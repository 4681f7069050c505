/* The steps of study_load() and study_scenario(). */
#pragma once

#include "sim/study/study.h"

bool study_read_points(Study *study, GError **error);
bool study_read_expectations(Study *study, GError **error);
bool study_has_variant(const Study *study, const char *name);

/* These two turn a copy of the study's document into the point's own. */
bool point_apply(const Point *point, Doc *root, GError **error);
bool point_keep_expectations(const Point *point, Doc *root, GError **error);
