/* Puts text in an order that does not depend on the locale. */
#pragma once

#include <string.h>

/* For qsort() and g_ptr_array_sort(), over an array of strings. */
static inline int
strings_compare(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* The same, but numbers within them go by value: 2 comes before 10. */
static inline int
strings_compare_numbered(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}
