#include "models/core/histogram.h"
#include "tests/unit/unit.h"

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Histogram, histogram_clear)

static void
test_a_percentile_position_rounds_up(void)
{
    ASSERT_INT_EQUAL(percentile_position(5, 0), 1);
    ASSERT_INT_EQUAL(percentile_position(5, 40), 2);
    ASSERT_INT_EQUAL(percentile_position(5, 41), 3);
    ASSERT_INT_EQUAL(percentile_position(1000, 99.9), 999);
    ASSERT_INT_EQUAL(percentile_position(UINT64_MAX, 100), UINT64_MAX);
}

static void
test_percentiles_are_within_a_thousandth_at_any_scale(void)
{
    for (int64_t scale = 1; scale < INT64_MAX / 700; scale *= 7) {
        g_auto(Histogram) histogram = {0};
        for (int64_t i = 100; i > 0; i--)
            histogram_add(&histogram, i * scale, 1);
        for (int64_t percent = 1; percent <= 100; percent += 11)
            ASSERT_NEAR((double)histogram_percentile(&histogram, (double)percent),
                        (double)(percent * scale), (double)(percent * scale) / 1000);
    }
}

static void
test_merging_keeps_weights_and_exact_extremes(void)
{
    g_auto(Histogram) first = {0};
    g_auto(Histogram) second = {0};

    histogram_add(&first, 1000003, 1);
    histogram_add(&second, 7, 9);
    histogram_add(&second, 0, 0);
    histogram_merge(&first, &second);
    ASSERT_INT_EQUAL(first.min, 7);
    ASSERT_NEAR(first.sum, 1000066, 0);
    ASSERT_INT_EQUAL(histogram_percentile(&first, 90), 7);
    ASSERT_INT_EQUAL(histogram_percentile(&first, 91), 1000003);
}

TEST_SUITE(histogram, TEST(test_a_percentile_position_rounds_up),
           TEST(test_percentiles_are_within_a_thousandth_at_any_scale),
           TEST(test_merging_keeps_weights_and_exact_extremes));
