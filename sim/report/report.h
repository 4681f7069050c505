/* report.html: one page that opens offline, for a run, for several, or for a sweep.
 *
 * A run keeps what its page shows in two files: an overview, which is all that a comparison reads,
 * and the detail. A page is the embedded bundle with such data appended, so one that is remade from
 * a folder has the same bytes as the first. The data is written even if pages are off. */
#pragma once

#include "sim/results/results.h"

#define REPORT_FILE "report.html"
#define OVERVIEW_FILE "report-overview.json"
#define DETAIL_FILE "report-detail.json"

enum {
    REPORT_FORMAT = 1
};

bool report_pages_are_on(void);

/* The texts of those two files. */
typedef struct {
    char *overview;
    char *detail;
} ReportData;

/* `shortfall` says what work the run left undone, or is NULL. */
ReportData report_data_of(const Results *results, const json_t *summary, const char *shortfall);
void report_data_clear(ReportData *data);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ReportData, report_data_clear)

/* The overview's figures and distributions of flows, alone. */
json_t *report_distributions_of(const Results *results);

/* Pages must be on. `part` says which run of a study or a sweep it is, or is NULL. If `linked`, the
 * page leads to that of the whole. */
char *report_page_of_run(const ReportData *data, const json_t *part, bool linked);
