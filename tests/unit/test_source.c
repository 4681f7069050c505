#include "tests/unit/unit.h"
#include "topo/text/source.h"

#include <string.h>

enum {
    MIB = 1 << 20
};

static Source *
read_back(const char *bytes, gssize size, GError **error)
{
    return source_read(scratch_file("in.yaml", bytes, size), MIB, error);
}

static void
assert_reads_as(const char *bytes, gssize size, const char *text)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Source) source = read_back(bytes, size, &error);
    ASSERT_NO_ERROR(&error);
    REQUIRE(source != NULL);
    ASSERT_STRING_EQUAL(source->text, text);
    ASSERT_INT_EQUAL(source->length, strlen(text));
}

static void
test_every_line_ending_becomes_a_newline(void)
{
    assert_reads_as("unix\ndos\r\nmac\r\r\nlast\r", -1, "unix\ndos\nmac\n\nlast\n");
}

static void
test_byte_order_mark_is_dropped(void)
{
    assert_reads_as("\ufeffseed: 1\r\n", -1, "seed: 1\n");
}

static void
test_empty_file_is_empty_text(void)
{
    assert_reads_as("", -1, "");
    assert_reads_as("\ufeff", -1, "");
    assert_reads_as("\xff\xfe", -1, "");
}

static void
test_utf16_is_read_by_its_mark(void)
{
    assert_reads_as("\xff\xfe\xb5\0s\0\r\0\n\0", 10, "\u00b5s\n");
    assert_reads_as("\xfe\xff\0\xb5\0s\0\r\0\n", 10, "\u00b5s\n");
}

static void
test_other_encodings_are_refused_with_their_cause(void)
{
    g_autoptr(GError) error = NULL;
    CU_ASSERT_PTR_NULL(read_back("u\0s\0", 4, &error));
    ASSERT_ERROR(&error, "UTF-16 with no byte-order mark; save it as UTF-8");
    CU_ASSERT_PTR_NULL(read_back("\xff\xfe\0\0s\0\0\0", 8, &error));
    ASSERT_ERROR(&error, "may be UTF-32");
    CU_ASSERT_PTR_NULL(read_back("\0\0\xfe\xff\0\0\0s", 8, &error));
    ASSERT_ERROR(&error, "may be UTF-32");
    CU_ASSERT_PTR_NULL(read_back("seed: 1\r\n\x1a", -1, &error));
    ASSERT_ERROR(&error, "in.yaml:2:1: byte 0x1a is Ctrl-Z");
}

static void
test_raw_bytes_stay_as_they_were(void)
{
    const char *bytes = "\ufeffseed: 1\r\n";
    g_autoptr(GBytes) expected = g_bytes_new_static(bytes, strlen(bytes));
    g_autoptr(Source) source = read_back(bytes, -1, NULL);
    REQUIRE(source != NULL);
    CU_ASSERT_TRUE(g_bytes_equal(source->raw, expected));
}

static void
test_text_in_memory_is_cleaned_too(void)
{
    char name[] = "--set";
    g_autoptr(Source) source = source_from_text(name, "\ufeffone\r\n");
    name[0] = '\0';
    ASSERT_STRING_EQUAL(source->path, "--set");
    ASSERT_STRING_EQUAL(source->text, "one\n");
    ASSERT_INT_EQUAL(g_bytes_get_size(source->raw), 3 + 3 + 2);
}

/* The two bytes of the first micro sign are one column. */
static void
test_bad_byte_is_located_in_characters(void)
{
    g_autoptr(GError) error = NULL;
    CU_ASSERT_PTR_NULL(read_back("first\r\n\u00b5s \xb5s\n", -1, &error));
    ASSERT_ERROR(&error, "in.yaml:2:4: byte 0xb5 is not UTF-8 text; save the file as UTF-8");
    CU_ASSERT_PTR_NULL(read_back("seed\0more", 9, &error));
    ASSERT_ERROR(&error, "in.yaml:1:5: byte 0x00");
}

static void
test_utf16_cut_short_is_refused(void)
{
    g_autoptr(GError) error = NULL;
    CU_ASSERT_PTR_NULL(read_back("\xff\xfeu\0s", 5, &error));
    ASSERT_ERROR(&error, "in.yaml: starts as UTF-16 but is not");
}

static void
test_limit_is_exact(void)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *text = g_strnfill(MIB + 1, 'x');
    g_autoptr(Source) largest = read_back(text, MIB, NULL);
    REQUIRE(largest != NULL);
    ASSERT_INT_EQUAL(largest->length, MIB);

    CU_ASSERT_PTR_NULL(read_back(text, MIB + 1, &error));
    ASSERT_ERROR(&error, "in.yaml: is larger than the limit of 1 MiB");
}

static void
test_endless_input_stops_at_the_limit(void)
{
    g_autoptr(GError) error = NULL;
    CU_ASSERT_PTR_NULL(source_read("/dev/zero", MIB, &error));
    ASSERT_ERROR(&error, "/dev/zero: is larger than the limit of 1 MiB");
}

static void
test_unreadable_path_is_bad_input(void)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *absent = g_build_filename(scratch_folder(), "absent.yaml", NULL);
    CU_ASSERT_PTR_NULL(source_read(absent, MIB, &error));
    CU_ASSERT_TRUE(g_error_matches(error, HICAIN_ERROR, HICAIN_ERROR_INPUT));
    ASSERT_ERROR(&error, "absent.yaml: cannot be read: No such file or directory");

    CU_ASSERT_PTR_NULL(source_read(scratch_folder(), MIB, &error));
    ASSERT_ERROR(&error, "cannot be read: Is a directory");
}

TEST_SUITE(source, TEST(test_every_line_ending_becomes_a_newline),
           TEST(test_byte_order_mark_is_dropped), TEST(test_empty_file_is_empty_text),
           TEST(test_utf16_is_read_by_its_mark),
           TEST(test_other_encodings_are_refused_with_their_cause),
           TEST(test_raw_bytes_stay_as_they_were), TEST(test_text_in_memory_is_cleaned_too),
           TEST(test_bad_byte_is_located_in_characters), TEST(test_utf16_cut_short_is_refused),
           TEST(test_limit_is_exact), TEST(test_endless_input_stops_at_the_limit),
           TEST(test_unreadable_path_is_bad_input));
