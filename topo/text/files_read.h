/* The files that this process has read. They are its inputs, which no output may replace. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* source_read() does this. Others add a file that is yet to be read. */
void files_read_add(const char *path);

/* All of them, as a set that knows them by device and inode, and so under any path. */
GHashTable *files_read_identify(void);
bool files_read_include(GHashTable *identities, const char *path);

bool files_read_any_within(const char *folder);

bool is_same_file(const char *a, const char *b);
