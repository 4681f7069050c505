/* An array of fixed-size records whose memory does not grow with their number.
 *
 * The first records are kept in memory. The rest are in an unlinked file in $TMPDIR, which is made
 * when the first of them is written. If that file cannot be made, written or read, the process says
 * so and ends as it does when memory runs out.
 *
 * Threads may put and get different records at once. Growing or sorting needs the spool alone. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct Spool Spool;

/* It starts empty, and takes memory as it grows, for up to `most_in_memory` records. */
Spool *spool_new(size_t record_bytes, uint64_t most_in_memory);
void spool_free(Spool *spool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spool, spool_free)

uint64_t spool_count(const Spool *spool);

/* Appended records reach the file a block at a time. */
void spool_append(Spool *spool, const void *record);

/* Adds that many records of zeros, which take no room in the file until they are put. */
void spool_extend(Spool *spool, uint64_t records);

/* The index must be below the count. For a record in the file, each is a system call. */
void spool_put(Spool *spool, uint64_t index, const void *record);
void spool_get(const Spool *spool, uint64_t index, void *record);

/* Puts consecutive records, with one system call for all that are in the file. */
void spool_put_many(Spool *spool, uint64_t index, const void *records, uint64_t count);

/* Records that compare as equal may end up in any order. */
void spool_sort(Spool *spool, GCompareFunc compare);

/* Reads the file a block at a time, so that going through records in order is cheap. Start with
 * `{spool}`. It may miss a put that was made after it read the block. */
typedef struct {
    const Spool *spool;
    char *block;
    uint64_t first; /* the index of the block's first record */
    uint64_t count;
} SpoolCursor;

/* The record lasts until the next call, or until the spool grows. */
const void *spool_cursor_at(SpoolCursor *cursor, uint64_t index);
void spool_cursor_clear(SpoolCursor *cursor);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SpoolCursor, spool_cursor_clear)
