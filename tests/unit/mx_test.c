/* The values are those of the tables in OCP's microscaling specification, version 1.0. */
#include "../device/harness.h"

#include <math.h>

TEST(the_types_have_names_and_sizes)
{
    lk_type type;
    OK(lk_type_parse("torch.float4_e2m1fn_x2", &type));
    assert_true(type == LK_TYPE_OF(lk_e2m1x2) && lk_type_bytes(type) == 1);
    OK(lk_type_parse("e3m2x32", &type));
    assert_true(type == LK_TYPE_OF(lk_e3m2x32) && lk_type_bytes(type) == 24);
    assert_string_equal(lk_type_name(LK_TYPE_OF(lk_e8m0)), "e8m0");
}

TEST(fp4_has_its_values_and_rounds_ties_to_even)
{
    const float values[] = {0, 0.5F, 1, 1.5F, 2, 3, 4, 6};
    for (int i = 0; i < 8; i++) {
        lk_e2m1x2 pair = {(uint8_t)(i | (8 + i) << 4)};
        assert_true(lk_e2m1x2_get(pair, 0) == values[i] && lk_e2m1x2_get(pair, 1) == -values[i]);
        assert_int_equal(lk_e2m1x2_pack(values[i], -values[i]).bits, pair.bits);
    }
    assert_int_equal(lk_e2m1x2_pack(0.25F, 0.75F).bits, 0x20);
    assert_int_equal(lk_e2m1x2_pack(5, 5.01F).bits, 0x76);
    assert_int_equal(lk_e2m1x2_pack(-INFINITY, NAN).bits, 0x0F);
}

TEST(fp6_has_its_extremes_and_crosses_words)
{
    const float narrow[LK_MX_BLOCK] = {0.125F, [5] = 100, [31] = -0.875F};
    const lk_e2m3x32 e2m3 = {{0xC0000001, 7, 0, 0, 0, 0x9C000000}};
    assert_memory_equal(lk_e2m3x32_pack(narrow).words, e2m3.words, sizeof e2m3);
    assert_true(lk_e2m3x32_get(e2m3, 5) == 7.5F && lk_e2m3x32_get(e2m3, 31) == -0.875F);
    const float wide[LK_MX_BLOCK] = {0.0625F, [5] = 100, [31] = -0.4375F};
    const lk_e3m2x32 e3m2 = lk_e3m2x32_pack(wide);
    assert_memory_equal(e3m2.words, e2m3.words, sizeof e3m2);
    assert_true(lk_e3m2x32_get(e3m2, 5) == 28 && lk_e3m2x32_get(e3m2, 0) == 0.0625F);
}

TEST(scales_are_powers_of_two)
{
    for (int bits = 0; bits < 255; bits++) {
        float value = ldexpf(1, bits - 127);
        assert_true(lk_e8m0_get((lk_e8m0){(uint8_t)bits}) == value);
        assert_int_equal(lk_e8m0_pack(1.49F * value).bits, bits);
        assert_int_equal(lk_e8m0_pack(1.5F * value).bits, bits + 1);
    }
    assert_true(isnan(lk_e8m0_get((lk_e8m0){255})) && lk_e8m0_pack(-1).bits == 255);
}

TEST(a_blocks_scale_gives_its_largest_value_the_largest_exponent)
{
    const lk_type types[] = {LK_E5M2, LK_E4M3, LK_E3M2X32, LK_E2M3X32, LK_E2M1X2};
    const int exponents[] = {15, 8, 4, 2, 2};
    for (int i = 0; i < COUNT(types); i++) {
        assert_int_equal(lk_mx_scale(types[i], -1023.9F).bits, 127 + 9 - exponents[i]);
        assert_int_equal(lk_mx_scale(types[i], 1024).bits, 127 + 10 - exponents[i]);
        assert_int_equal(lk_mx_scale(types[i], 0).bits, 0);
        assert_int_equal(lk_mx_scale(types[i], INFINITY).bits, 255);
    }
}

UNIT_TESTS(T(the_types_have_names_and_sizes), T(fp4_has_its_values_and_rounds_ties_to_even),
           T(fp6_has_its_extremes_and_crosses_words), T(scales_are_powers_of_two),
           T(a_blocks_scale_gives_its_largest_value_the_largest_exponent))
