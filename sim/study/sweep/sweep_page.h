/* The report page of a sweep, which is made from its folder. */
#pragma once

#include "sim/report/page.h"

/* Pages must be on. */
char *page_of_sweep(const char *folder, GError **error);

/* Replaces the page of a finished sweep. Does nothing if pages are off. */
bool report_write_sweep(const char *folder, GError **error);

/* The pages of kept runs link to the sweep's, so until it has one this leaves a notice there. */
bool report_begin_sweep(const char *folder, GError **error);
