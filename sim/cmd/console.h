/* Results as text for people, on standard output. */
#pragma once

#include "sim/study/trial.h"

void console_summary(const Trial *trial, const json_t *summary);
void console_findings(const GPtrArray *findings);
void console_verdicts(const GPtrArray *verdicts);

/* Names the folder and the time since `began` on standard error, so that standard output stays the
 * same wherever the results go, and however long they took. */
void console_where(const char *folder, gint64 began);
