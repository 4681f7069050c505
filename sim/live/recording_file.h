/* Where a new recording goes.
 *
 * Nothing is ever overwritten. An earlier recording of the same name is kept as NAME.1, or under
 * the first higher number that is free, and any other file with contents is refused. */
#pragma once

#include "topo/text/error.h"

#define RECORDING_MAGIC "hicain recording"

/* Returns a descriptor of a file at `path` that holds just `heading`, or -1 with `errno` set. The
 * earlier recording moves only once the heading is written. A pipe or a terminal is used as it is.
 */
int recording_file_create(const char *path, const GByteArray *heading, GError **error);
