#include "tests/unit/unit.h"
#include "topo/spool.h"

static const uint64_t caps[] = {1, 7, 5000, 100000};

static int
compare_numbers(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static void
test_records_come_back_from_memory_and_from_the_file(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(caps); i++) {
        g_autoptr(Spool) spool = spool_new(sizeof(int64_t), caps[i]);
        g_auto(SpoolCursor) cursor = {spool};
        int64_t wrong = 0;

        for (int64_t k = 0; k < 3000; k++)
            spool_append(spool, &k);
        spool_extend(spool, 3000);
        spool_put(spool, 4000, &(int64_t){4000});
        for (int64_t k = 6000; k < 6010; k++)
            spool_append(spool, &k);
        ASSERT_INT_EQUAL(spool_count(spool), 6010);
        for (int64_t k = 0; k < 6010; k++) {
            int64_t wanted = k < 3000 || k == 4000 || k >= 6000 ? k : 0;
            int64_t got = -1;
            spool_get(spool, k, &got);
            wrong += got != wanted || *(const int64_t *)spool_cursor_at(&cursor, k) != wanted;
        }
        ASSERT_INT_EQUAL(wrong, 0);
    }
}

static void
test_records_that_were_never_put_are_zeros(void)
{
    g_autoptr(Spool) spool = spool_new(sizeof(int64_t), 2);
    int64_t got = -1;

    spool_extend(spool, UINT64_C(1) << 40);
    spool_get(spool, 123456789, &got);
    ASSERT_INT_EQUAL(got, 0);
}

/* Multiplying by 37 permutes the numbers below a prime. */
static void
test_sorting_needs_no_room_for_all(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(caps); i++) {
        g_autoptr(Spool) spool = spool_new(sizeof(int64_t), caps[i]);
        g_auto(SpoolCursor) cursor = {spool};
        int64_t wrong = 0;

        for (int64_t k = 0; k < 10007; k++)
            spool_append(spool, &(int64_t){k * 37 % 10007});
        spool_sort(spool, compare_numbers);
        ASSERT_INT_EQUAL(spool_count(spool), 10007);
        for (int64_t k = 0; k < 10007; k++)
            wrong += *(const int64_t *)spool_cursor_at(&cursor, k) != k;
        ASSERT_INT_EQUAL(wrong, 0);
    }
}

TEST_SUITE(spool, TEST(test_records_come_back_from_memory_and_from_the_file),
           TEST(test_records_that_were_never_put_are_zeros),
           TEST(test_sorting_needs_no_room_for_all));
