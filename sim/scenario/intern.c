#include "sim/scenario/intern.h"

GHashTable *
intern_table_new(void)
{
    return g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
}

const void *
intern_value(GHashTable *table, const void *value, size_t size)
{
    g_autoptr(GBytes) bytes = g_bytes_new(value, size);
    GBytes *kept = g_hash_table_lookup(table, bytes);

    if (kept == NULL) {
        kept = g_steal_pointer(&bytes);
        g_hash_table_add(table, kept);
    }
    return g_bytes_get_data(kept, NULL);
}
