/* How state crosses from one process to another.
 *
 * Each structure has one `_transfer` function, beside its model, which names its fields one by one.
 * The same function writes them in the process that runs the node, and reads them into the copy of
 * that node in another, so the two cannot disagree. Only numbers can be named: a pointer or a
 * structure does not compile. A field that is left out keeps the value that the reader has.
 *
 * Every process builds the same network and carries out the same commands, so settings are never
 * sent. A copy is looked at, and commands may change it, but it never runs. So what only running
 * needs is not sent either: ports' wakes, random streams, schedulers and attachments. */
#pragma once

#include "models/core/vector.h"

#include <stdbool.h>
#include <string.h>

typedef VECTOR(char) Bytes;

/* How much is sent. */
typedef enum {
    STATE_PAUSES,  /* only which ports keep their peers paused */
    STATE_SENDERS, /* only the sending side of a host's queue pairs, which commands consult */
    STATE_CURRENT, /* those two, with all counters, queues and tables */
    STATE_HISTORY, /* that, with all that has been recorded */
} StateDepth;

typedef struct {
    Bytes *bytes;
    bool reads;
    StateDepth depth;
    size_t at; /* how far it has read */
} StateStream;

/* Stands beside a structure's transfer function, so that whoever changes the structure is sent
 * there. A field that fits into padding escapes it. */
#define STATE_ASSERT_SIZE(Type, size)                                                              \
    _Static_assert(sizeof(Type) == (size),                                                         \
                   #Type " has changed: update its transfer function, and then this size")

/* Transfers up to eight numbers, each an lvalue. */
#define state_fields(stream, ...)                                                                  \
    do {                                                                                           \
        bool state_reads = (stream)->reads;                                                        \
        char *state_at = state_claim(stream, STATE_EACH(STATE_ADD_SIZE, __VA_ARGS__) 0);           \
        STATE_EACH(STATE_COPY, __VA_ARGS__)                                                        \
    } while (0)

/* Transfers an array of numbers, whose length both sides know. */
#define state_array(stream, items, count)                                                          \
    do {                                                                                           \
        STATE_ASSERT_NUMBER(*(items));                                                             \
        size_t state_size = (count) * sizeof *(items);                                             \
        if (state_size > 0)                                                                        \
            state_copy((stream)->reads, state_claim(stream, state_size), items, state_size);       \
    } while (0)

/* Transfers a VECTOR's length, and makes room. The caller then transfers the items. */
#define state_length(stream, vector)                                                               \
    do {                                                                                           \
        state_fields(stream, (vector)->count);                                                     \
        vector_reserve(vector, (vector)->count);                                                   \
    } while (0)

/* Transfers a VECTOR of structures, by `transfer(stream, &item)`, which must set every field. */
#define state_vector(stream, vector, transfer)                                                     \
    do {                                                                                           \
        state_length(stream, vector);                                                              \
        for (uint32_t state_index = 0; state_index < (vector)->count; state_index++)               \
            transfer(stream, &(vector)->items[state_index]);                                       \
    } while (0)

/* The rest serves those macros. */

/* __builtin_classify_type() gives 1 to 4 for integers, enums and bool, and 8 for reals. */
#define STATE_ASSERT_NUMBER(x)                                                                     \
    _Static_assert((__builtin_classify_type(x) >= 1 && __builtin_classify_type(x) <= 4) ||         \
                       __builtin_classify_type(x) == 8,                                            \
                   "only numbers may cross between processes")
#define STATE_ADD_SIZE(x) sizeof(x) + /* NOLINT(bugprone-macro-parentheses) */
#define STATE_COPY(x)                                                                              \
    STATE_ASSERT_NUMBER(x);                                                                        \
    state_copy(state_reads, state_at, &(x), sizeof(x));                                            \
    state_at += sizeof(x);

#define STATE_EACH(F, ...)                                                                         \
    G_PASTE(STATE_EACH_, STATE_NINTH(__VA_ARGS__, 8, 7, 6, 5, 4, 3, 2, 1, 0))(F, __VA_ARGS__)
#define STATE_NINTH(a, b, c, d, e, f, g, h, ninth, ...) ninth
#define STATE_EACH_1(F, x) F(x)
#define STATE_EACH_2(F, x, ...) F(x) STATE_EACH_1(F, __VA_ARGS__)
#define STATE_EACH_3(F, x, ...) F(x) STATE_EACH_2(F, __VA_ARGS__)
#define STATE_EACH_4(F, x, ...) F(x) STATE_EACH_3(F, __VA_ARGS__)
#define STATE_EACH_5(F, x, ...) F(x) STATE_EACH_4(F, __VA_ARGS__)
#define STATE_EACH_6(F, x, ...) F(x) STATE_EACH_5(F, __VA_ARGS__)
#define STATE_EACH_7(F, x, ...) F(x) STATE_EACH_6(F, __VA_ARGS__)
#define STATE_EACH_8(F, x, ...) F(x) STATE_EACH_7(F, __VA_ARGS__)

/* The next `size` bytes of the stream, to be read or written. */
static inline char *
state_claim(StateStream *stream, size_t size)
{
    Bytes *bytes = stream->bytes;

    if (stream->reads) {
        g_assert(stream->at + size <= bytes->count);
        stream->at += size;
        return bytes->items + stream->at - size;
    }
    vector_reserve(bytes, bytes->count + size);
    bytes->count += (uint32_t)size;
    return bytes->items + bytes->count - size;
}

static inline void
state_copy(bool reads, char *in_stream, void *field, size_t size)
{
    if (reads)
        memcpy(field, in_stream, size);
    else
        memcpy(in_stream, field, size);
}

/* Returns the writer's value, on both sides. It suits bit-fields, and deciding what follows. */
static inline uint32_t
state_value(StateStream *stream, uint32_t value)
{
    state_copy(stream->reads, state_claim(stream, sizeof value), &value, sizeof value);
    return value;
}

/* For memory that is made on first use. Returns the block, which the reader now has if and only if
 * the writer does. The caller then transfers its contents. */
static inline void *
state_optional(StateStream *stream, void *block, size_t size)
{
    if (state_value(stream, block != NULL))
        return block != NULL ? block : g_malloc0(size);
    g_free(block);
    return NULL;
}
