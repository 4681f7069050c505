/* Finding the files that an input names, and naming them from somewhere else. */
#pragma once

#include <glib.h>

/* Looks for `name` beside the file `referrer`, then in each folder above it, then in the working
 * directory. Returns NULL if it is nowhere. */
char *path_find_near(const char *referrer, const char *name);

/* The way from `folder`, which need not exist yet, to the file `path`. */
char *path_relative_to(const char *folder, const char *path);
