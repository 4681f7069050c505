#include "topo/spool.h"

#include "topo/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    BLOCK_BYTES = 8192,
    MERGED_AT_ONCE = 8,
};

struct Spool {
    size_t record_bytes;
    uint64_t most_in_memory;
    uint64_t count;
    char *memory;
    uint64_t allocated; /* records */
    char *tail;         /* a block of the last records, which have yet to reach the file */
    uint64_t tail_count;
    atomic_int file; /* -1 until it is made */
};

Spool *
spool_new(size_t record_bytes, uint64_t most_in_memory)
{
    Spool *spool = g_new(Spool, 1);
    *spool = (Spool){record_bytes, MAX(most_in_memory, 1), .file = -1};
    return spool;
}

void
spool_free(Spool *spool)
{
    if (spool == NULL)
        return;
    if (spool->file >= 0)
        close(spool->file);
    g_free(spool->memory);
    g_free(spool->tail);
    g_free(spool);
}

uint64_t
spool_count(const Spool *spool)
{
    return spool->count;
}

G_GNUC_NORETURN static void
give_up(int failure)
{
    memory_end_process(g_strdup_printf("cannot keep results in a temporary file in %s: %s; make "
                                       "room there, or name another folder in TMPDIR",
                                       g_get_tmp_dir(), g_strerror(failure)));
}

static int
open_file(Spool *spool)
{
    if (spool->file >= 0)
        return spool->file;

    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "hicain-XXXXXX", NULL);
    int file = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (file < 0 || unlink(path) != 0)
        give_up(errno);
    /* Another thread may have been quicker. */
    if (!atomic_compare_exchange_strong(&spool->file, &(int){-1}, file))
        close(file);
    return spool->file;
}

static off_t
offset_of(const Spool *spool, uint64_t index)
{
    return (off_t)((index - spool->most_in_memory) * spool->record_bytes);
}

static void
write_records(Spool *spool, uint64_t index, const char *records, uint64_t count)
{
    size_t size = count * spool->record_bytes;

    for (size_t done = 0; done < size;) {
        ssize_t more = pwrite(open_file(spool), records + done, size - done,
                              offset_of(spool, index) + (off_t)done);
        if (more < 0 && errno != EINTR)
            give_up(errno);
        done += (size_t)MAX(more, 0);
    }
}

/* What lies beyond the end of the file is zeros. */
static void
read_records(const Spool *spool, uint64_t index, char *records, uint64_t count)
{
    size_t size = count * spool->record_bytes;
    size_t done = 0;

    for (ssize_t more = 1; spool->file >= 0 && more != 0 && done < size;) {
        more =
            pread(spool->file, records + done, size - done, offset_of(spool, index) + (off_t)done);
        if (more < 0 && errno != EINTR)
            give_up(errno);
        done += (size_t)MAX(more, 0);
    }
    memset(records + done, 0, size - done);
}

static uint64_t
block_records(const Spool *spool)
{
    return MAX(BLOCK_BYTES / spool->record_bytes, 1);
}

static uint64_t
tail_start(const Spool *spool)
{
    return spool->count - spool->tail_count;
}

static void
flush_tail(Spool *spool)
{
    write_records(spool, tail_start(spool), spool->tail, spool->tail_count);
    spool->tail_count = 0;
}

static void
reserve(Spool *spool, uint64_t records)
{
    if (MIN(records, spool->most_in_memory) <= spool->allocated)
        return;
    spool->allocated = MIN(MAX(records, 2 * spool->allocated), spool->most_in_memory);
    spool->memory = g_realloc_n(spool->memory, spool->allocated, spool->record_bytes);
}

/* NULL if the record is in the file. */
static char *
address_of(const Spool *spool, uint64_t index)
{
    g_assert(index < spool->count);
    if (index < spool->most_in_memory)
        return spool->memory + index * spool->record_bytes;
    if (index >= tail_start(spool))
        return spool->tail + (index - tail_start(spool)) * spool->record_bytes;
    return NULL;
}

void
spool_append(Spool *spool, const void *record)
{
    reserve(spool, spool->count + 1);
    if (spool->count >= spool->most_in_memory) {
        if (spool->tail == NULL)
            spool->tail = g_malloc_n(block_records(spool), spool->record_bytes);
        if (spool->tail_count == block_records(spool))
            flush_tail(spool);
        spool->tail_count++;
    }
    spool->count++;
    spool_put(spool, spool->count - 1, record);
}

void
spool_extend(Spool *spool, uint64_t records)
{
    uint64_t in_memory = MIN(spool->count + records, spool->most_in_memory);

    flush_tail(spool);
    reserve(spool, in_memory);
    if (in_memory > spool->count)
        memset(spool->memory + spool->count * spool->record_bytes, 0,
               (in_memory - spool->count) * spool->record_bytes);
    spool->count += records;
}

void
spool_put(Spool *spool, uint64_t index, const void *record)
{
    char *address = address_of(spool, index);

    if (address != NULL)
        memcpy(address, record, spool->record_bytes);
    else
        write_records(spool, index, record, 1);
}

void
spool_put_many(Spool *spool, uint64_t index, const void *records, uint64_t count)
{
    for (uint64_t done = 0, more; done < count; done += more) {
        const char *first = (const char *)records + done * spool->record_bytes;
        char *address = address_of(spool, index + done);
        more = address != NULL ? 1 : MIN(count - done, tail_start(spool) - index - done);
        if (address != NULL)
            memcpy(address, first, spool->record_bytes);
        else
            write_records(spool, index + done, first, more);
    }
}

void
spool_get(const Spool *spool, uint64_t index, void *record)
{
    const char *address = address_of(spool, index);

    if (address != NULL)
        memcpy(record, address, spool->record_bytes);
    else
        read_records(spool, index, record, 1);
}

const void *
spool_cursor_at(SpoolCursor *cursor, uint64_t index)
{
    const Spool *spool = cursor->spool;
    const char *address = address_of(spool, index);

    if (address != NULL)
        return address;
    if (cursor->block == NULL)
        cursor->block = g_malloc_n(block_records(spool), spool->record_bytes);
    if (index < cursor->first || index >= cursor->first + cursor->count) {
        cursor->first = index;
        cursor->count = MIN(block_records(spool), tail_start(spool) - index);
        read_records(spool, index, cursor->block, cursor->count);
    }
    return cursor->block + (index - cursor->first) * spool->record_bytes;
}

void
spool_cursor_clear(SpoolCursor *cursor)
{
    g_clear_pointer(&cursor->block, g_free);
}

/* Sorts each stretch of as many records as fit in memory. */
static void
sort_stretches(Spool *spool, GCompareFunc compare)
{
    uint64_t length = MIN(spool->count, spool->most_in_memory);
    g_autofree char *records =
        spool->count > length ? g_malloc_n(length, spool->record_bytes) : NULL;

    flush_tail(spool);
    qsort(spool->memory, length, spool->record_bytes, compare);
    for (uint64_t first = length; records != NULL && first < spool->count; first += length) {
        uint64_t count = MIN(length, spool->count - first);
        read_records(spool, first, records, count);
        qsort(records, count, spool->record_bytes, compare);
        write_records(spool, first, records, count);
    }
}

/* Appends the sorted stretches that start at `first`, each of that length, as one. */
static void
merge_stretches(const Spool *from, uint64_t first, uint64_t length, GCompareFunc compare, Spool *to)
{
    struct {
        SpoolCursor cursor;
        uint64_t next;
        uint64_t end;
        const void *record;
    } stretches[MERGED_AT_ONCE];
    unsigned count = 0;

    for (; count < MERGED_AT_ONCE && first < from->count; count++, first += length) {
        stretches[count].cursor = (SpoolCursor){from};
        stretches[count].next = first + 1;
        stretches[count].end = MIN(first + length, from->count);
        stretches[count].record = spool_cursor_at(&stretches[count].cursor, first);
    }
    while (count > 0) {
        unsigned least = 0;
        for (unsigned i = 1; i < count; i++)
            least = compare(stretches[i].record, stretches[least].record) < 0 ? i : least;
        spool_append(to, stretches[least].record);
        if (stretches[least].next < stretches[least].end) {
            stretches[least].record =
                spool_cursor_at(&stretches[least].cursor, stretches[least].next++);
        } else {
            spool_cursor_clear(&stretches[least].cursor);
            stretches[least] = stretches[--count];
        }
    }
}

void
spool_sort(Spool *spool, GCompareFunc compare)
{
    if (spool->count < 2)
        return;
    sort_stretches(spool, compare);
    for (uint64_t length = spool->most_in_memory; length < spool->count; length *= MERGED_AT_ONCE) {
        g_autoptr(Spool) merged = spool_new(spool->record_bytes, spool->most_in_memory);
        for (uint64_t first = 0; first < spool->count; first += length * MERGED_AT_ONCE)
            merge_stretches(spool, first, length, compare, merged);

        Spool unmerged = *spool;
        *spool = *merged;
        *merged = unmerged;
    }
}
