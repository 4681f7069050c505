#include "models/infiniband/lanes.h"
#include "tests/unit/unit.h"

#include <string.h>

/* `order` has the lane of each packet that is sent while the same lanes stay ready. */
static void
check_order(LaneConfig lanes, unsigned ready, uint32_t packet_bytes, const char *order)
{
    Arbiter arbiter = {0};
    char sent[16] = "";

    for (size_t i = 0; i < strlen(order); i++) {
        sent[i] = (char)('0' + arbiter_pick(&arbiter, &lanes, ready));
        arbiter_charge(&arbiter, packet_bytes);
    }
    ASSERT_STRING_EQUAL(sent, order);
}

static void
test_weights_count_blocks_and_a_started_packet_finishes(void)
{
    LaneConfig lanes = {.low = {3, {0, 1, 2}, {3, 0, 1}}};

    check_order(lanes, 0x7, 64, "00020002");
    check_order(lanes, 0x7, 65, "002002");
    check_order(lanes, 0x4, 64, "222");
}

static void
test_the_high_table_yields_at_its_limit(void)
{
    LaneConfig lanes = {.high = {1, {5}, {1}}, .low = {1, {0}, {1}}};

    check_order(lanes, 0x21, 2048, "5050");
    lanes.high_limit = 2;
    check_order(lanes, 0x21, 2048, "5555055550");
    check_order(lanes, 0x20, 2048, "555555");
    lanes.high_limit = HIGH_LIMIT_NONE;
    check_order(lanes, 0x21, 1 << 20, "5555");
}

static void
test_a_lane_in_no_table_takes_what_is_left(void)
{
    LaneConfig lanes = {.low = {1, {3}, {1}}};

    check_order(lanes, 0xa, 64, "333");
    check_order(lanes, 0x2, 64, "111");
}

TEST_SUITE(lanes, TEST(test_weights_count_blocks_and_a_started_packet_finishes),
           TEST(test_the_high_table_yields_at_its_limit),
           TEST(test_a_lane_in_no_table_takes_what_is_left));
