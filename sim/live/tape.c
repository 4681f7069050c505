#include "sim/live/tape.h"

#include "models/wire/bytes.h"
#include "sim/live/tape_file.h"
#include "topo/text/source.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum {
    TAPE_VERSION = 1,
    MAGIC_BYTES = sizeof TAPE_MAGIC - 1,
    CRC_AT = 17,
    HEAD_BYTES = CRC_AT + 4,
    LARGEST_TAKE = SOURCE_MAX_BYTES + 4096,
    CHUNK_BYTES = 1 << 20,
};

struct Tape {
    const char *path;
    FILE *file;
    int failure; /* the first errno of a write */
    GByteArray *bytes;
    uint64_t take_at;
    uint64_t next_at;
    uint64_t reserved; /* the size that the file is sure to be able to reach */
    SimTime time;
};

static Tape *
tape_new(const char *path, FILE *file)
{
    Tape *tape = g_new(Tape, 1);
    *tape = (Tape){g_intern_string(path), .file = file, .bytes = g_byte_array_sized_new(1)};
    return tape;
}

void
tape_free(Tape *tape)
{
    if (tape == NULL)
        return;
    /* Gives back the room that was set aside. A pipe has none. */
    if (tape->reserved > 0 && fflush(tape->file) == 0)
        (void)!ftruncate(fileno(tape->file), lseek(fileno(tape->file), 0, SEEK_CUR));
    (void)fclose(tape->file);
    g_byte_array_unref(tape->bytes);
    g_free(tape);
}

static size_t
stored_length(const Take *take)
{
    return take->kind == TAKE_FRAME && take->length > LARGEST_FRAME_BYTES ? 0 : take->length;
}

static uint32_t
crc_of(const uint8_t *head, const Take *take)
{
    uLong crc = crc32(0, head, CRC_AT);
    return (uint32_t)(stored_length(take) > 0 ? crc32_z(crc, take->bytes, take->length) : crc);
}

static void
write_bytes(Tape *tape, const void *bytes, size_t length)
{
    if (tape->failure == 0 && length > 0 && fwrite(bytes, 1, length, tape->file) != length)
        tape->failure = errno;
}

static void
encode_head(const Take *take, uint8_t head[HEAD_BYTES])
{
    put(put(put(put(head, take->kind, 1), take->target, 4), take->length, 4), (uint64_t)take->time,
        8);
    put(head + CRC_AT, crc_of(head, take), 4);
}

Tape *
tape_create(const char *path, const GArray *opening, GError **error)
{
    g_autoptr(GByteArray) heading = g_byte_array_new();
    uint8_t version[4];
    uint8_t head[HEAD_BYTES];

    put(version, TAPE_VERSION, sizeof version);
    g_byte_array_append(heading, (const guint8 *)TAPE_MAGIC, MAGIC_BYTES);
    g_byte_array_append(heading, version, sizeof version);
    for (unsigned i = 0; i < opening->len; i++) {
        const Take *take = &g_array_index(opening, Take, i);
        encode_head(take, head);
        g_byte_array_append(heading, head, sizeof head);
        g_byte_array_append(heading, take->bytes, (guint)take->length);
    }

    int fd = tape_file_create(path, heading, error);
    if (fd < 0)
        return NULL;
    Tape *tape = tape_new(path, fdopen(fd, "w"));
    tape->next_at = heading->len;
    return tape;
}

uint64_t
tape_size(const Tape *tape)
{
    return tape->next_at;
}

size_t
take_size(const Take *take)
{
    return HEAD_BYTES + stored_length(take);
}

/* Where room cannot be set aside at all, as in a pipe, a write is left to fail. */
static bool
reserve_up_to(Tape *tape, uint64_t size)
{
    struct rlimit limit;
    struct stat status;
    int fd = fileno(tape->file);

    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode)) {
        errno = EFBIG;
        if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur)
            return false;
        if (fallocate(fd, FALLOC_FL_KEEP_SIZE, (off_t)tape->next_at,
                      (off_t)(size - tape->next_at)) != 0 &&
            tape_lacks_room(errno))
            return false;
    }
    tape->reserved = size;
    return true;
}

bool
tape_reserve(Tape *tape, size_t length, GError **error)
{
    uint64_t needed = tape->next_at + length;

    return needed <= tape->reserved || reserve_up_to(tape, needed + CHUNK_BYTES) ||
           reserve_up_to(tape, needed) || error_from_errno(error, "write", tape->path);
}

bool
tape_lacks_room(int cause)
{
    return cause == ENOSPC || cause == EDQUOT || cause == EFBIG;
}

void
tape_write(Tape *tape, const Take *take)
{
    uint8_t head[HEAD_BYTES];

    encode_head(take, head);
    write_bytes(tape, head, sizeof head);
    write_bytes(tape, take->bytes, stored_length(take));
    tape->next_at += take_size(take);
}

bool
tape_flush(Tape *tape, GError **error)
{
    if (tape->failure == 0 && fflush(tape->file) != 0)
        tape->failure = errno;
    errno = tape->failure;
    return tape->failure == 0 || error_from_errno(error, "write", tape->path);
}

Tape *
tape_open(const char *path, GError **error)
{
    Place place = {g_intern_string(path)};
    FILE *file = fopen(path, "re");
    uint8_t head[MAGIC_BYTES + 4];

    if (file == NULL) {
        error_set_at(error, place, "cannot read it: %s", g_strerror(errno));
        return NULL;
    }
    g_autoptr(Tape) tape = tape_new(path, file);
    if (fread(head, sizeof head, 1, file) != 1 || memcmp(head, TAPE_MAGIC, MAGIC_BYTES) != 0) {
        error_set_at(error, place, "this is no recording; make one with --record");
        return NULL;
    }
    if (get(head + MAGIC_BYTES, 4) != TAPE_VERSION) {
        error_set_at(error, place,
                     "this program reads recordings of version %d, not %u; use a newer hicain-sim",
                     TAPE_VERSION, (unsigned)get(head + MAGIC_BYTES, 4));
        return NULL;
    }
    tape->next_at = sizeof head;
    return g_steal_pointer(&tape);
}

bool
tape_refuse(const Tape *tape, const char *why, GError **error)
{
    return fail_at(error, (Place){tape->path},
                   "the recording is damaged at byte %" G_GUINT64_FORMAT ": %s", tape->take_at,
                   why);
}

/* In chunks, so that a damaged length cannot claim more memory than the file has bytes. */
static bool
read_bytes(Tape *tape, size_t length)
{
    for (size_t done = 0, part = 0; done < length; done += part) {
        part = MIN(length - done, CHUNK_BYTES);
        g_byte_array_set_size(tape->bytes, (guint)(done + part));
        if (fread(tape->bytes->data + done, part, 1, tape->file) != 1)
            return false;
    }
    return true;
}

static bool
stop_reading(const Tape *tape, GError **error)
{
    return ferror(tape->file) && error_from_errno(error, "read", tape->path);
}

bool
tape_read(Tape *tape, Take *take, GError **error)
{
    uint8_t head[HEAD_BYTES];

    tape->take_at = tape->next_at;
    if (fread(head, sizeof head, 1, tape->file) != 1)
        return stop_reading(tape, error);
    *take = (Take){head[0], (uint32_t)get(head + 1, 4), NULL, get(head + 5, 4),
                   (SimTime)get(head + 9, 8)};
    if (take->kind < TAKE_START || take->kind > TAKE_END || stored_length(take) > LARGEST_TAKE)
        return tape_refuse(tape, "no entry starts like that", error);
    if (!read_bytes(tape, stored_length(take)))
        return stop_reading(tape, error);

    take->bytes = tape->bytes->data;
    if (crc_of(head, take) != get(head + CRC_AT, 4))
        return tape_refuse(tape, "the entry's checksum is wrong", error);
    if (take->time < tape->time || take->time > TIME_HORIZON)
        return tape_refuse(tape, "the entry's time is out of order", error);
    tape->time = take->time;
    tape->next_at += sizeof head + stored_length(take);
    return true;
}
