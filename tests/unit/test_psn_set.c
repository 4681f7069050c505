#include "models/core/random.h"
#include "models/transport/psn_set.h"
#include "tests/unit/unit.h"

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PsnSet, psn_set_clear)

static void
test_a_member_has_no_alias_in_the_ring(void)
{
    g_auto(PsnSet) set = {0};

    CU_ASSERT_FALSE(psn_set_take(&set, 0));
    psn_set_add(&set, 100, 130);
    psn_set_add(&set, 100, 130);
    ASSERT_INT_EQUAL(set.count, 1);
    for (uint32_t psn = 0; psn < 1000; psn++)
        ASSERT_INT_EQUAL(psn_set_has(&set, 100, psn), psn == 130);
}

static void
test_it_agrees_with_a_plain_array_as_it_moves_and_grows(void)
{
    g_auto(PsnSet) set = {0};
    Random random = {1};
    bool members[6000] = {false};
    int wrong = 0;

    for (uint32_t base = 0; base < G_N_ELEMENTS(members); base++) {
        if (base < 3000) {
            uint32_t psn = base + random_below(&random, base + 1);
            psn_set_add(&set, base, psn);
            members[psn] = true;
        }
        wrong += psn_set_take(&set, base) != members[base];
    }
    ASSERT_INT_EQUAL(wrong, 0);
    ASSERT_INT_EQUAL(set.count, 0);
}

TEST_SUITE(psn_set, TEST(test_a_member_has_no_alias_in_the_ring),
           TEST(test_it_agrees_with_a_plain_array_as_it_moves_and_grows));
