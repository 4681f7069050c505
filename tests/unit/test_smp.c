#include "models/infiniband/smp.h"
#include "tests/unit/unit.h"

#include <string.h>

static void
test_a_directed_request_has_the_standard_header(void)
{
    Mad mad = mad_new(CLASS_DIRECTED_ROUTE, METHOD_SET, ATTRIBUTE_LFT, 0x0102);
    const Mad expected = {{1, 0x81, 1, 2, [17] = 0x19, [22] = 1, 2, [32] = 0xff, 0xff, 0xff, 0xff}};

    CU_ASSERT(memcmp(&mad, &expected, sizeof mad) == 0);
}

static void
test_a_field_is_big_endian_and_spares_its_neighbours(void)
{
    Mad mad;

    memset(&mad, 0xff, sizeof mad);
    mad_set(&mad, MAD_TRANSACTION, 0x8102030405060708);
    CU_ASSERT(memcmp(&mad.bytes[7], "\xff\x81\2\3\4\5\6\7\10\xff", 10) == 0);
    ASSERT_INT_EQUAL(mad_get(&mad, MAD_TRANSACTION), 0x8102030405060708);

    mad_set(&mad, PORT_INFO_STATE, 0x14); /* too wide for its four bits */
    mad_set(&mad, PORT_INFO_LMC, 2);
    mad_set(&mad, SWITCH_INFO_STATE_CHANGED, 0);
    CU_ASSERT(memcmp(&mad.bytes[64 + 32], "\xf4\xff\xfa", 3) == 0);
    ASSERT_INT_EQUAL(mad.bytes[64 + 11], 0xfb);
    ASSERT_INT_EQUAL(mad_get(&mad, PORT_INFO_LMC), 2);
}

TEST_SUITE(smp, TEST(test_a_directed_request_has_the_standard_header),
           TEST(test_a_field_is_big_endian_and_spares_its_neighbours));
