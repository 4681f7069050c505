/* Stores values that are alike once, so that many nodes, ports or flows can point at one copy. */
#pragma once

#include <glib.h>

/* Free it with g_hash_table_unref(). */
GHashTable *intern_table_new(void);

/* A copy that lasts as long as the table, shared with all others of the same bytes. */
const void *intern_value(GHashTable *table, const void *value, size_t size);
