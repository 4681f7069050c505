/* Flow-size tables in files: a size in bytes and a cumulative share on each line. */
#pragma once

#include "topo/text/source.h"

/* Returns SizePoint items that are fit for a SizeTable. */
GArray *size_file_read(const Source *source, GError **error);
