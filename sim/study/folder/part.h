/* Which of a study's or a sweep's runs a folder holds, for the heading of its page.
 *
 * A part is the object that the pages know as `Part`. */
#pragma once

#include "sim/study/study.h"

#include <jansson.h>

/* It has a file of its own, so that the run's other data are those of the same run alone. */
#define PART_FILE "report-part.json"

/* NULL if the folder has none, or it is damaged. */
json_t *part_read(const char *folder);

json_t *part_of_study(const Point *point);

/* Looks for a study or a sweep that has the folder as one of its runs; NULL if there is none. */
json_t *part_find(const char *folder);

/* Whether the page of the whole is there, for a part that was found in that folder. */
bool part_has_whole_page(const json_t *part, const char *folder);

/* Takes the next digit off `*rest`, which counts through the combinations of several lists, such as
 * those of a sweep's manifest. NULL if the list is empty. */
const json_t *part_take_choice(const json_t *list, size_t *rest);
