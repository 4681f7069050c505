/* The order in which people are shown the values of a varied key. */
#pragma once

#include <glib.h>
#include <jansson.h>

/* Returns the indices of the texts, as `unsigned`. Numbers and quantities come first, from the
 * least to the greatest, so that 100KB precedes 1MB. Other values follow as they were typed. */
GArray *value_order(const GPtrArray *texts);

/* The same for a list of texts in a sweep's manifest. */
GArray *value_order_of_list(const json_t *values);
