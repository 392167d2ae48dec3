#include "../device/harness.h"

#include <float.h>
#include <math.h>

TEST(spaces_have_llvms_numbers_and_names)
{
    static const char *const names[] = {
        "generic", "global", NULL, "shared", "constant", "local", NULL, "shared-cluster", NULL};
    lk_space space, parsed;
    int number;
    for (int i = 0; i < COUNT(names); i++) {
        if (!names[i]) {
            FAILS(lk_space_from_int(i, &space), LK_ERROR_INVALID_ARGUMENT,
                  "is not an address space");
            continue;
        }
        OK(lk_space_from_int(i, &space));
        OK(lk_space_parse(names[i], &parsed));
        OK(lk_space_target_number(space, "sm_90", &number));
        assert_string_equal(lk_space_name(space), names[i]);
        assert_true(lk_space_to_int(space) == i && number == i &&
                    lk_space_compare(space, parsed) == 0);
    }
    OK(lk_space_parse("LDS", &space));
    OK(lk_space_parse("vgpr", &parsed));
    assert_true(space == LK_SPACE_SHARED && parsed == LK_SPACE_LOCAL &&
                lk_space_compare(space, parsed) < 0);
    FAILS(lk_space_parse("flat", &space), LK_ERROR_INVALID_ARGUMENT, "'flat'");
    FAILS(lk_space_target_number(LK_SPACE_SHARED_CLUSTER, "gfx942", &number), LK_ERROR_UNSUPPORTED,
          "buffer pointer");
    FAILS(lk_space_target_number(LK_SPACE_LDS, "gfx803", &number), LK_ERROR_INVALID_ARGUMENT,
          "gfx803");
}

TEST(alignments)
{
    char text[32];
    assert_int_equal(lk_alignment_bytes((lk_alignment){0}), 256);
    assert_int_equal(lk_alignment_bytes(LK_ALIGN_512) + lk_alignment_bytes(LK_ALIGN_1024), 1536);
    assert_true(lk_alignment_is_power_of_two(LK_ALIGN_4096));
    assert_false(lk_alignment_is_power_of_two(lk_alignment_custom(0)) ||
                 lk_alignment_is_power_of_two(lk_alignment_custom(48)));
    assert_true(lk_alignment_is_aligned(lk_alignment_custom(UINT64_C(1) << 33), UINT64_C(3) << 33));
    assert_false(
        lk_alignment_is_aligned(lk_alignment_custom(UINT64_C(1) << 33), UINT64_C(1) << 32));
    assert_false(lk_alignment_is_aligned(lk_alignment_custom(0), 0));
    assert_true(lk_alignment_compare(LK_ALIGN_DEFAULT, LK_ALIGN_256) == 0 &&
                lk_alignment_compare(LK_ALIGN_256, LK_ALIGN_512) < 0);
    assert_int_equal(lk_alignment_hash(LK_ALIGN_DEFAULT), lk_alignment_hash(LK_ALIGN_256));
    assert_int_not_equal(lk_alignment_hash(LK_ALIGN_512), lk_alignment_hash(LK_ALIGN_256));
    lk_alignment_print(LK_ALIGN_DEFAULT, text, sizeof text);
    assert_string_equal(text, "default (256 bytes)");
    assert_int_equal(lk_alignment_print(LK_ALIGN_4096, text, 5), 10);
    assert_string_equal(text, "4096");
}

TEST(static_buffers_work_on_the_host)
{
    typedef struct {
        char tag;
        double weight;
    } item;
    LK_STATIC_BUFFER_IN(LK_SPACE_GENERIC, item, 3, false) items;
    LK_STATIC_BUFFER(uint8_t, 3) bytes;
    LK_STATIC_ASSERT(sizeof bytes == 3 && LK_SIZE(items) == 3 && LK_IS_STATIC(items) &&
                         !LK_IS_DYNAMIC(items),
                     "size");
    LK_STATIC_ASSERT(LK_SPACE_OF(items) == LK_SPACE_GENERIC && LK_SPACE_OF(bytes) == LK_SPACE_VGPR,
                     "space");
    LK_STATIC_ASSERT(LK_ELEMENT_TYPE(items) == LK_TYPE_OTHER && LK_ELEMENT_TYPE(bytes) == LK_U8,
                     "type");
    LK_STATIC_ASSERT(!LK_INVALID_IS_ZERO(items) && LK_INVALID_IS_ZERO(bytes) &&
                         LK_TYPE_OF(long long) == LK_I64,
                     "flag");
    int evaluated = 0;
    LK_FILL(items, ((item){'x', ++evaluated}));
    LK_AT(items, 1).weight = 5;
    assert_true(evaluated == 1 && LK_AT(items, 2).weight == 1 &&
                LK_AT_IF(items, 1, false).weight == 5);
    LK_ASSIGN(bytes, 7, 8, 9);
    assert_true(LK_AT_IF(bytes, 1, true) == 8 && LK_AT_IF(bytes, 1, false) == 0);
    LK_CLEAR(bytes);
    assert_int_equal(LK_AT(bytes, 2), 0);
}

TEST(small_floats_have_their_published_values)
{
    const uint8_t bytes[] = {0x38, 0x80, 0x7F, 0x7E};
    const float ocp[] = {1, -0.0F, NAN, 448}, fnuz[] = {0.5F, NAN, 240, 224};
    for (int i = 0; i < 4; i++) {
        float a = lk_to_f32((lk_e4m3){bytes[i]}), b = lk_to_f32((lk_e4m3fnuz){bytes[i]});
        assert_true(isnan(ocp[i]) ? isnan(a) : a == ocp[i] && !signbit(a) == !signbit(ocp[i]));
        assert_true(isnan(fnuz[i]) ? isnan(b) : b == fnuz[i]);
    }
    assert_int_equal(LK_CONVERT(lk_bf16, 0x1.018p0F).bits, 0x3F81);
    assert_int_equal(LK_CONVERT(lk_bf16, 0x1.01p0F).bits, 0x3F80);
    assert_int_equal(LK_CONVERT(lk_bf16, 0x1.03p0F).bits, 0x3F82);
}

TEST(wide_sources_are_rounded_once)
{
    assert_int_equal(LK_CONVERT(lk_f16, 1 + 0x1p-11 + 0x1p-40).bits, 0x3C01);
    assert_int_equal(LK_CONVERT(lk_f16, -1 - 0x3p-11 + 0x1p-40).bits, 0xBC01);
    assert_int_equal(LK_CONVERT(lk_bf16, (INT64_C(0x101) << 52) + 1).bits, 0x5D81);
    assert_int_equal(LK_CONVERT(lk_bf16, 1e300).bits, 0x7F80);
    assert_int_equal(LK_CONVERT(lk_bf16, -1e-300).bits, 0x8000);
}

TEST(integers_round_clamp_and_pack)
{
    assert_true(LK_CONVERT(int, 2.5F) == 2 && LK_CONVERT(int8_t, -3.5F) == -4 &&
                LK_CONVERT(int, NAN) == 0);
    assert_true(LK_CONVERT(int8_t, 1e9F) == 127 && LK_CONVERT(uint16_t, -1.0) == 0 &&
                LK_CONVERT(int64_t, -1e30) == INT64_MIN);
    assert_true(LK_CONVERT(uint8_t, 257) == 1 && LK_CONVERT_SATURATING(uint8_t, 257) == 255 &&
                LK_CONVERT(int64_t, (int8_t)-2) == -2);
    assert_true(LK_CONVERT(float, UINT64_MAX) == 0x1p64F &&
                LK_CONVERT(double, INT64_MIN) == -0x1p63);
    assert_int_equal(lk_i4x2_pack(-1, 100).bits, 0x7F);
    for (int i = 0; i < 256; i++) {
        lk_i4x2 pair = lk_i4x2_pack(i % 16 - 8, i / 16 - 8);
        assert_true(lk_i4x2_get(pair, 0) == i % 16 - 8 && lk_i4x2_get(pair, 1) == i / 16 - 8);
    }
}

TEST(limits)
{
    assert_true(LK_LARGEST(float) == FLT_MAX && LK_LOWEST(double) == -DBL_MAX &&
                LK_EPSILON(double) == DBL_EPSILON);
    assert_true(LK_SMALLEST_NORMAL(float) == FLT_MIN && LK_LOWEST(int16_t) == INT16_MIN &&
                LK_LARGEST(uint64_t) == UINT64_MAX);
    assert_true(lk_to_f32(LK_LARGEST(lk_f16)) == 65504 && lk_to_f32(LK_LOWEST(lk_e4m3)) == -448);
    assert_true(lk_to_f32(LK_EPSILON(lk_bf16)) == 0x1p-7F &&
                lk_to_f32(LK_SMALLEST_NORMAL(lk_e5m2fnuz)) == 0x1p-15F);
    assert_true(LK_HAS_INFINITY(lk_e5m2) && !LK_HAS_INFINITY(lk_e4m3) && !LK_HAS_INFINITY(int));
}

static void check_division(uint32_t n, uint32_t d)
{
    lk_divisor divisor;
    assert_true(lk_make_divisor(d, &divisor));
    if (lk_divide(n, divisor) != n / d || lk_remainder(n, divisor) != n % d)
        fail_msg("%u / %u", n, d);
}

TEST(magic_division_equals_division)
{
    lk_divisor divisor;
    assert_false(lk_make_divisor(0, &divisor));
    check_division(221184, 320);
    check_division(UINT32_MAX, 7);
    for (int trial = 0; trial < 200000; trial++) {
        uint32_t d = trial < 99 ? (uint32_t)((UINT64_C(1) << trial / 3) + (uint64_t)trial % 3 - 1)
                                : (uint32_t)pick(1, UINT32_MAX) >> pick(0, 31);
        d += d == 0;
        /* An error shows first just below the last multiple. */
        const uint32_t dividends[] = {0,
                                      d - 1,
                                      d,
                                      UINT32_MAX,
                                      UINT32_MAX / d * d,
                                      UINT32_MAX / d * d - 1,
                                      (uint32_t)pick(0, UINT32_MAX)};
        for (int i = 0; i < COUNT(dividends); i++)
            check_division(dividends[i], d);
    }
}

TEST(sizes_are_64_bits_wide)
{
    int64_t product;
    assert_true(lk_ceil_div(INT64_MAX, 2) == INT64_C(1) << 62 &&
                lk_align_up(4294967297, 256) == 4294967552 && lk_align_down(7, 4) == 4);
    assert_true(lk_multiply_sizes(65537, 65537, &product) && product == 4295098369);
    assert_false(lk_multiply_sizes(INT64_C(1) << 32, INT64_C(1) << 31, &product) ||
                 lk_multiply_sizes(-1, 0, &product));
}

UNIT_TESTS(T(spaces_have_llvms_numbers_and_names), T(alignments),
           T(static_buffers_work_on_the_host), T(small_floats_have_their_published_values),
           T(wide_sources_are_rounded_once), T(integers_round_clamp_and_pack), T(limits),
           T(magic_division_equals_division), T(sizes_are_64_bits_wide))
