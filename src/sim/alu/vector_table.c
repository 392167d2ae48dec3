#include "sim/alu/vector_table.h"

#include "sim/alu/arithmetic.h"

#include <stdio.h>

enum { LARGEST_F32_BELOW_ONE = 0x3F7FFFFF, LARGEST_F16_BELOW_ONE = 0x3F7FE000 };

#define ROW(spellings, types, id, ...) \
    {.names = spellings, .signature = types, .function = do_##id, __VA_ARGS__}
#define CHAIN(spellings, types, id, next) \
    ROW(spellings, types, id, .form = CHAINED | KEEPS_OTHER_HALF, .second = do_##next)
#define CARRY(spellings, types, id, mask, more) \
    ROW(spellings, types, id, .form = CARRIES | (more), .second = do_##mask)
#define CLAMP(spellings, types, id, clamped, more) \
    ROW(spellings, types, id, .form = SATURATES | (more), .second = do_##clamped)

/* Names go without their "v_". RDNA 4's scalar float instructions are here too, under "s_". */
/* clang-format off */
static const vector_row rows[] = {
    ROW("mov_b32 accvgpr_read_b32 accvgpr_write_b32 accvgpr_mov_b32", "b:b", move),
    ROW("movrels_b32", "b:b", move, .form = INDEXES_SOURCE),
    ROW("movreld_b32", "b:b", move, .form = INDEXES_TARGET),
    ROW("movrelsd_b32", "b:b", move, .form = INDEXES_SOURCE | INDEXES_TARGET),
    ROW("mov_b64", "w:w", move_64),
    ROW("mov_b16", "u:r", move),
    ROW("pk_mov_b32", "b:bb", move, .form = PACKED | PAIRED),
    ROW("pack_b32_f16", "u:rr", move, .form = PAIRED),
    ROW("cvt_u32_u16", "b:u", move),
    ROW("cvt_i32_i16", "b:i", move),
    ROW("cndmask_b32", "b:bbm", select),
    ROW("cndmask_b16", "u:rrm", select),
    ROW("not_b32", "b:b", not),
    ROW("not_b16", "u:u", not),
    ROW("and_b32", "b:bb", and),
    ROW("and_b16", "u:uu", and),
    ROW("or_b32", "b:bb", or),
    ROW("or_b16", "u:uu", or),
    ROW("xor_b32", "b:bb", xor),
    ROW("xor_b16", "u:uu", xor),
    ROW("xnor_b32", "b:bb", xnor),
    ROW("or3_b32", "b:bbb", or3),
    ROW("xor3_b32", "b:bbb", xor3),
    ROW("and_or_b32", "b:bbb", and_or),
    ROW("bfi_b32", "b:bbb", bfi),
    ROW("bitop3_b32", "b:bbb", bitop3, .constant = TABLE_MODIFIER),
    ROW("bitop3_b16", "u:uuu", bitop3, .form = KEEPS_OTHER_HALF, .constant = TABLE_MODIFIER),
    ROW("lshlrev_b32", "b:bb", shift_left, .constant = 31),
    ROW("lshrrev_b32", "b:bb", shift_right, .constant = 31),
    ROW("ashrrev_i32", "b:bb", shift_signed, .constant = 31),
    ROW("lshlrev_b16", "u:uu", shift_left, .constant = 15),
    ROW("lshrrev_b16", "u:uu", shift_right, .constant = 15),
    ROW("ashrrev_i16", "i:ui", shift_signed, .constant = 15),
    ROW("pk_lshlrev_b16", "u:uu", shift_left, .form = PACKED, .constant = 15),
    ROW("pk_lshrrev_b16", "u:uu", shift_right, .form = PACKED, .constant = 15),
    ROW("pk_ashrrev_i16", "i:ui", shift_signed, .form = PACKED, .constant = 15),
    ROW("lshlrev_b64", "w:bw", shift_left_64),
    ROW("lshrrev_b64", "w:bw", shift_right_64),
    ROW("ashrrev_i64", "w:bl", shift_signed_64),
    ROW("lshl_or_b32", "b:bbb", shift_or),
    ROW("bfe_u32", "b:bbb", field),
    ROW("bfe_i32", "b:bbb", signed_field),
    ROW("bfm_b32", "b:bb", field_mask),
    ROW("alignbit_b32", "b:bbu", align_bits),
    ROW("alignbyte_b32", "b:bbu", align_bytes),
    ROW("perm_b32", "b:bbb", permute),
    ROW("bfrev_b32", "b:b", reverse),
    ROW("bcnt_u32_b32", "b:bb", count_ones),
    ROW("mbcnt_lo_u32_b32", "b:bb", count_below),
    ROW("mbcnt_hi_u32_b32", "b:bb", count_below, .constant = 32),
    ROW("ffbh_u32 clz_i32_u32", "b:b", leading_zeros),
    ROW("ffbh_i32 cls_i32", "b:b", leading_signs),
    ROW("ffbl_b32 ctz_i32_b32", "b:b", trailing_zeros),

    CLAMP("add_u32 add_nc_u32", "b:bb", add, add_clamped, 0),
    CLAMP("sub_u32 sub_nc_u32", "b:bb", subtract, subtract_clamped, 0),
    CLAMP("subrev_u32 subrev_nc_u32", "b:bb", subtract, subtract_clamped, REVERSED),
    CLAMP("add_i32 add_nc_i32", "b:bb", add, add_saturated, 0),
    CLAMP("sub_i32 sub_nc_i32", "b:bb", subtract, subtract_saturated, 0),
    CLAMP("add_u16 add_nc_u16", "u:uu", add, add, 0),
    CLAMP("sub_u16 sub_nc_u16", "u:uu", subtract, subtract, 0),
    CLAMP("subrev_u16", "u:uu", subtract, subtract, REVERSED),
    CLAMP("add_i16 add_nc_i16", "i:ii", add, add, KEEPS_OTHER_HALF),
    CLAMP("sub_i16 sub_nc_i16", "i:ii", subtract, subtract, KEEPS_OTHER_HALF),
    CLAMP("pk_add_u16", "u:uu", add, add, PACKED),
    CLAMP("pk_sub_u16", "u:uu", subtract, subtract, PACKED),
    CLAMP("pk_add_i16", "i:ii", add, add, PACKED),
    CLAMP("pk_sub_i16", "i:ii", subtract, subtract, PACKED),
    CARRY("add_co_u32", "b:bb", add, carry, 0),
    CARRY("sub_co_u32", "b:bb", subtract, borrow, 0),
    CARRY("subrev_co_u32", "b:bb", subtract, borrow, REVERSED),
    CARRY("addc_co_u32 add_co_ci_u32", "b:bbm", add_carry, carry, 0),
    CARRY("subb_co_u32 sub_co_ci_u32", "b:bbm", subtract_borrow, borrow, 0),
    CARRY("subbrev_co_u32 subrev_co_ci_u32", "b:bbm", subtract_borrow, borrow, REVERSED),
    CARRY("mad_u64_u32 mad_co_u64_u32", "w:bbw", mad_u64, mad_u64_carry, 0),
    CARRY("mad_i64_i32 mad_co_i64_i32", "w:bbl", mad_i64, mad_i64_carry, 0),
    ROW("add3_u32", "b:bbb", add3),
    ROW("lshl_add_u32", "b:bbb", shift_add),
    ROW("lshl_add_u64", "w:wbw", shift_add_64),
    ROW("add_lshl_u32", "b:bbb", add_shift),
    ROW("xad_u32", "b:bbb", xor_add),
    ROW("sad_u32", "b:bbb", distance_add),
    ROW("mul_lo_u32", "b:bb", multiply_add),
    ROW("mul_lo_u16", "u:uu", multiply_add),
    ROW("mad_legacy_u16 mad_legacy_i16", "u:uuu", multiply_add),
    ROW("mad_u16 mad_i16", "u:uuu", multiply_add, .form = KEEPS_OTHER_HALF),
    ROW("pk_mul_lo_u16", "u:uu", multiply_add, .form = PACKED),
    ROW("pk_mad_u16 pk_mad_i16", "u:uuu", multiply_add, .form = PACKED),
    ROW("mad_u32_u16", "b:uub", multiply_add),
    ROW("mad_i32_i16", "b:iib", multiply_add),
    ROW("mul_u32_u24", "b:bb", multiply_u24),
    ROW("mul_i32_i24", "b:bb", multiply_i24),
    ROW("mad_u32_u24", "b:bbb", multiply_u24),
    ROW("mad_i32_i24", "b:bbb", multiply_i24),
    ROW("mul_hi_u32_u24", "b:bb", high_u24),
    ROW("mul_hi_i32_i24", "b:bb", high_i24),
    ROW("mul_hi_u32", "b:bb", high_u32),
    ROW("mul_hi_i32", "b:bb", high_i32),
    ROW("dot2_u32_u16", "b:bbb", dot2_16, .form = DOT),
    ROW("dot2_i32_i16", "b:bbb", dot2_16, .form = DOT, .constant = 3),
    ROW("dot2c_i32_i16", "b:bbb", dot2_16, .form = DOT | ACCUMULATES, .constant = 3),
    ROW("dot4_u32_u8", "b:bbb", dot4_8, .form = DOT),
    ROW("dot4_i32_i8", "b:bbb", dot4_8, .form = DOT, .constant = 3),
    ROW("dot4c_i32_i8", "b:bbb", dot4_8, .form = DOT | ACCUMULATES, .constant = 3),
    ROW("dot4_i32_iu8", "b:bbb", dot4_8, .form = DOT, .constant = SIGN_MODIFIER),
    ROW("dot8_u32_u4", "b:bbb", dot8_4, .form = DOT),
    ROW("dot8_i32_i4", "b:bbb", dot8_4, .form = DOT, .constant = 3),
    ROW("dot8c_i32_i4", "b:bbb", dot8_4, .form = DOT | ACCUMULATES, .constant = 3),
    ROW("dot8_i32_iu4", "b:bbb", dot8_4, .form = DOT, .constant = SIGN_MODIFIER),

    ROW("min_i32", "b:bb", min_i),
    ROW("max_i32", "b:bb", max_i),
    ROW("min_u32", "b:bb", min_u),
    ROW("max_u32", "b:bb", max_u),
    ROW("min_i16", "i:ii", min_i),
    ROW("max_i16", "i:ii", max_i),
    ROW("min_u16", "u:uu", min_u),
    ROW("max_u16", "u:uu", max_u),
    ROW("pk_min_i16", "i:ii", min_i, .form = PACKED),
    ROW("pk_max_i16", "i:ii", max_i, .form = PACKED),
    ROW("pk_min_u16", "u:uu", min_u, .form = PACKED),
    ROW("pk_max_u16", "u:uu", max_u, .form = PACKED),
    CHAIN("min3_i32", "b:bbb", min_i, min_i),
    CHAIN("max3_i32", "b:bbb", max_i, max_i),
    CHAIN("min3_u32", "b:bbb", min_u, min_u),
    CHAIN("max3_u32", "b:bbb", max_u, max_u),
    CHAIN("min3_i16", "i:iii", min_i, min_i),
    CHAIN("max3_i16", "i:iii", max_i, max_i),
    CHAIN("min3_u16", "u:uuu", min_u, min_u),
    CHAIN("max3_u16", "u:uuu", max_u, max_u),
    CHAIN("minmax_i32", "b:bbb", min_i, max_i),
    CHAIN("maxmin_i32", "b:bbb", max_i, min_i),
    CHAIN("minmax_u32", "b:bbb", min_u, max_u),
    CHAIN("maxmin_u32", "b:bbb", max_u, min_u),
    ROW("med3_i32", "b:bbb", median_i),
    ROW("med3_u32", "b:bbb", median_u),
    ROW("med3_i16", "i:iii", median_i, .form = KEEPS_OTHER_HALF),
    ROW("med3_u16", "u:uuu", median_u, .form = KEEPS_OTHER_HALF),

    ROW("add_f32 s_add_f32", "f:ff", add_f32),
    ROW("sub_f32 s_sub_f32", "f:ff", subtract_f32),
    ROW("subrev_f32", "f:ff", subtract_f32, .form = REVERSED),
    ROW("mul_f32 s_mul_f32", "f:ff", multiply_f32),
    ROW("mul_legacy_f32 mul_dx9_zero_f32", "f:ff", multiply_dx9),
    ROW("fma_f32 fmaak_f32 fmamk_f32 s_fmaak_f32 s_fmamk_f32", "f:fff", fma_f32),
    ROW("fmac_f32 s_fmac_f32", "f:fff", fma_f32, .form = ACCUMULATES),
    ROW("mad_f32 madak_f32 madmk_f32", "f:fff", mad_f32),
    ROW("mac_f32", "f:fff", mad_f32, .form = ACCUMULATES),
    ROW("pk_add_f32", "f:ff", add_f32, .form = PACKED),
    ROW("pk_mul_f32", "f:ff", multiply_f32, .form = PACKED),
    ROW("pk_fma_f32", "f:fff", fma_f32, .form = PACKED),
    ROW("fma_mix_f32", "f:fff", fma_f32, .form = MIXED),
    ROW("fma_mixlo_f16", "h:fff", fma_f32, .form = MIXED | KEEPS_OTHER_HALF),
    ROW("fma_mixhi_f16", "h:fff", fma_f32, .form = MIXED | KEEPS_OTHER_HALF | TO_HIGH_HALF),
    ROW("dot2_f32_f16", "f:bbf", dot2_f16, .form = DOT, .constant = OWN_FAMILY),
    ROW("dot2_f32_bf16", "f:bbf", dot2_bf16, .form = DOT, .constant = OWN_FAMILY),
    ROW("dot2c_f32_f16 dot2acc_f32_f16", "f:bbf", dot2_f16, .form = DOT | ACCUMULATES,
        .constant = OWN_FAMILY),
    ROW("dot2c_f32_bf16 dot2acc_f32_bf16", "f:bbf", dot2_bf16, .form = DOT | ACCUMULATES,
        .constant = OWN_FAMILY),
    ROW("min_f32 min_num_f32 s_min_num_f32", "f:ff", min_f32),
    ROW("max_f32 max_num_f32 s_max_num_f32", "f:ff", max_f32),
    ROW("minimum_f32 s_minimum_f32", "f:ff", minimum_f32),
    ROW("maximum_f32 s_maximum_f32", "f:ff", maximum_f32),
    CHAIN("min3_f32 min3_num_f32", "f:fff", min_f32, min_f32),
    CHAIN("max3_f32 max3_num_f32", "f:fff", max_f32, max_f32),
    CHAIN("minmax_f32 minmax_num_f32", "f:fff", min_f32, max_f32),
    CHAIN("maxmin_f32 maxmin_num_f32", "f:fff", max_f32, min_f32),
    CHAIN("minimum3_f32", "f:fff", minimum_f32, minimum_f32),
    CHAIN("maximum3_f32", "f:fff", maximum_f32, maximum_f32),
    CHAIN("minimummaximum_f32", "f:fff", minimum_f32, maximum_f32),
    CHAIN("maximumminimum_f32", "f:fff", maximum_f32, minimum_f32),
    ROW("med3_f32 med3_num_f32", "f:fff", median_f32),
    ROW("floor_f32 s_floor_f32", "f:f", floor_f32),
    ROW("ceil_f32 s_ceil_f32", "f:f", ceil_f32),
    ROW("trunc_f32 s_trunc_f32", "f:f", trunc_f32),
    ROW("rndne_f32 s_rndne_f32", "f:f", round_f32),
    ROW("fract_f32", "f:f", fract_f32, .constant = LARGEST_F32_BELOW_ONE),
    ROW("ldexp_f32", "f:fb", ldexp_f32),
    ROW("frexp_mant_f32", "f:f", fraction_f32),
    ROW("frexp_exp_i32_f32", "b:f", exponent_f32),
    ROW("rcp_f32 rcp_iflag_f32 s_rcp_f32", "f:f", rcp_f32, .form = TRANSCENDENTAL),
    ROW("rsq_f32 s_rsq_f32", "f:f", rsq_f32, .form = TRANSCENDENTAL),
    ROW("sqrt_f32 s_sqrt_f32", "f:f", sqrt_f32, .form = TRANSCENDENTAL),
    ROW("exp_f32 s_exp_f32", "f:f", exp_f32, .form = TRANSCENDENTAL),
    ROW("log_f32 s_log_f32", "f:f", log_f32, .form = TRANSCENDENTAL),
    ROW("sin_f32", "f:f", sin_f32, .form = TRANSCENDENTAL),
    ROW("cos_f32", "f:f", cos_f32, .form = TRANSCENDENTAL),
    CARRY("div_scale_f32", "f:fff", div_scale_f32, div_moves_f32, 0),
    ROW("div_fmas_f32", "f:fff", div_fmas_f32, .form = READS_VCC),
    ROW("div_fixup_f32", "f:fff", div_fixup_f32),

    ROW("add_f16 s_add_f16", "h:hh", add_f32),
    ROW("sub_f16 s_sub_f16", "h:hh", subtract_f32),
    ROW("subrev_f16", "h:hh", subtract_f32, .form = REVERSED),
    ROW("mul_f16 s_mul_f16", "h:hh", multiply_f32),
    ROW("fma_f16 fmaak_f16 fmamk_f16", "h:hhh", fma_f16, .form = KEEPS_OTHER_HALF),
    ROW("fmac_f16 s_fmac_f16", "h:hhh", fma_f16, .form = ACCUMULATES),
    ROW("min_f16 min_num_f16 s_min_num_f16", "h:hh", min_f32),
    ROW("max_f16 max_num_f16 s_max_num_f16", "h:hh", max_f32),
    ROW("minimum_f16 s_minimum_f16", "h:hh", minimum_f32),
    ROW("maximum_f16 s_maximum_f16", "h:hh", maximum_f32),
    CHAIN("min3_f16 min3_num_f16", "h:hhh", min_f32, min_f32),
    CHAIN("max3_f16 max3_num_f16", "h:hhh", max_f32, max_f32),
    CHAIN("minmax_f16 minmax_num_f16", "h:hhh", min_f32, max_f32),
    CHAIN("maxmin_f16 maxmin_num_f16", "h:hhh", max_f32, min_f32),
    ROW("med3_f16 med3_num_f16", "h:hhh", median_f32, .form = KEEPS_OTHER_HALF),
    ROW("pk_add_f16", "h:hh", add_f32, .form = PACKED),
    ROW("pk_mul_f16", "h:hh", multiply_f32, .form = PACKED),
    ROW("pk_fma_f16", "h:hhh", fma_f16, .form = PACKED),
    ROW("pk_fmac_f16", "h:hhh", fma_f16, .form = PACKED | ACCUMULATES),
    ROW("pk_min_f16 pk_min_num_f16", "h:hh", min_f32, .form = PACKED),
    ROW("pk_max_f16 pk_max_num_f16", "h:hh", max_f32, .form = PACKED),
    ROW("floor_f16 s_floor_f16", "h:h", floor_f32),
    ROW("ceil_f16 s_ceil_f16", "h:h", ceil_f32),
    ROW("trunc_f16 s_trunc_f16", "h:h", trunc_f32),
    ROW("rndne_f16 s_rndne_f16", "h:h", round_f32),
    ROW("fract_f16", "h:h", fract_f32, .constant = LARGEST_F16_BELOW_ONE),
    ROW("ldexp_f16", "h:hi", ldexp_f32),
    ROW("frexp_mant_f16", "h:h", fraction_f32),
    ROW("frexp_exp_i16_f16", "i:h", exponent_f32),
    ROW("rcp_f16 s_rcp_f16", "h:h", rcp_f32, .form = TRANSCENDENTAL),
    ROW("rsq_f16 s_rsq_f16", "h:h", rsq_f32, .form = TRANSCENDENTAL),
    ROW("sqrt_f16 s_sqrt_f16", "h:h", sqrt_f32, .form = TRANSCENDENTAL),
    ROW("exp_f16 s_exp_f16", "h:h", exp_f32, .form = TRANSCENDENTAL),
    ROW("log_f16 s_log_f16", "h:h", log_f32, .form = TRANSCENDENTAL),
    ROW("sin_f16", "h:h", sin_f32, .form = TRANSCENDENTAL),
    ROW("cos_f16", "h:h", cos_f32, .form = TRANSCENDENTAL),
    ROW("div_fixup_f16", "h:hhh", div_fixup_f32, .form = KEEPS_OTHER_HALF),

    ROW("add_f64", "d:dd", add_f64),
    ROW("mul_f64", "d:dd", multiply_f64),
    ROW("fma_f64", "d:ddd", fma_f64),
    ROW("fmac_f64", "d:ddd", fma_f64, .form = ACCUMULATES),
    ROW("min_f64 min_num_f64", "d:dd", min_f64),
    ROW("max_f64 max_num_f64", "d:dd", max_f64),
    ROW("floor_f64", "d:d", floor_f64),
    ROW("ceil_f64", "d:d", ceil_f64),
    ROW("trunc_f64", "d:d", trunc_f64),
    ROW("rndne_f64", "d:d", round_f64),
    ROW("fract_f64", "d:d", fract_f64),
    ROW("ldexp_f64", "d:db", ldexp_f64),
    ROW("frexp_mant_f64", "d:d", fraction_f64),
    ROW("frexp_exp_i32_f64", "b:d", exponent_f64),
    ROW("rcp_f64", "d:d", rcp_f64, .form = TRANSCENDENTAL),
    ROW("rsq_f64", "d:d", rsq_f64, .form = TRANSCENDENTAL),
    ROW("sqrt_f64", "d:d", sqrt_f64, .form = TRANSCENDENTAL),
    CARRY("div_scale_f64", "d:ddd", div_scale_f64, div_moves_f64, 0),
    ROW("div_fmas_f64", "d:ddd", div_fmas_f64, .form = READS_VCC),
    ROW("div_fixup_f64", "d:ddd", div_fixup_f64),

    ROW("cvt_f32_i32 s_cvt_f32_i32", "f:b", i32_to_f32),
    ROW("cvt_f32_u32 s_cvt_f32_u32", "f:b", u32_to_f32),
    ROW("cvt_i32_f32 s_cvt_i32_f32", "b:f", f32_to_i32),
    ROW("cvt_u32_f32 s_cvt_u32_f32", "b:f", f32_to_u32),
    ROW("cvt_f32_ubyte0", "f:b", byte_to_f32),
    ROW("cvt_f32_ubyte1", "f:b", byte_to_f32, .constant = 8),
    ROW("cvt_f32_ubyte2", "f:b", byte_to_f32, .constant = 16),
    ROW("cvt_f32_ubyte3", "f:b", byte_to_f32, .constant = 24),
    ROW("cvt_f64_i32", "d:b", i32_to_f64),
    ROW("cvt_f64_u32", "d:b", u32_to_f64),
    ROW("cvt_f64_f32", "d:f", f32_to_f64),
    ROW("cvt_f32_f64", "f:d", f64_to_f32),
    ROW("cvt_i32_f64", "b:d", f64_to_i32),
    ROW("cvt_u32_f64", "b:d", f64_to_u32),
    ROW("cvt_f32_f16 s_cvt_f32_f16", "f:h", move),
    ROW("s_cvt_hi_f32_f16", "f:b", from_f16, .constant = 16),
    ROW("cvt_f16_f32 s_cvt_f16_f32", "h:f", move),
    ROW("cvt_f32_bf16", "f:r", shift_or, .constant = 16),
    ROW("cvt_f16_i16", "h:i", i32_to_f32),
    ROW("cvt_f16_u16", "h:u", i32_to_f32),
    ROW("cvt_i16_f16", "i:h", f32_to_i32, .second = do_saturate_i16),
    ROW("cvt_u16_f16", "u:h", f32_to_i32, .second = do_saturate_u16),
    ROW("cvt_pk_f16_f32", "h:ff", move, .form = PAIRED),
    ROW("cvt_pk_bf16_f32", "u:ff", to_bf16, .form = PAIRED),
    ROW("cvt_pkrtz_f16_f32 cvt_pk_rtz_f16_f32 s_cvt_pk_rtz_f16_f32", "u:ff", to_f16_toward_zero,
        .form = PAIRED),
    ROW("cvt_pk_i16_i32", "u:bb", saturate_i16, .form = PAIRED),
    ROW("cvt_pk_u16_u32", "u:bb", min_u, .form = PAIRED, .constant = 0xFFFF),
    ROW("cvt_f32_fp8", "f:o", from_fp8, .constant = OWN_E4M3),
    ROW("cvt_f32_bf8", "f:o", from_fp8, .constant = OWN_E5M2),
    ROW("cvt_pk_f32_fp8", "w:u", from_fp8, .form = UNPACKS, .constant = OWN_E4M3),
    ROW("cvt_pk_f32_bf8", "w:u", from_fp8, .form = UNPACKS, .constant = OWN_E5M2),
    ROW("cvt_pk_fp8_f32", "o:ff", to_fp8, .form = PAIRED | KEEPS_OTHER_HALF, .constant = OWN_E4M3),
    ROW("cvt_pk_bf8_f32", "o:ff", to_fp8, .form = PAIRED | KEEPS_OTHER_HALF, .constant = OWN_E5M2),
    ROW("cvt_sr_fp8_f32", "o:fb", to_fp8_randomly, .form = KEEPS_OTHER_HALF, .constant = OWN_E4M3),
    ROW("cvt_sr_bf8_f32", "o:fb", to_fp8_randomly, .form = KEEPS_OTHER_HALF, .constant = OWN_E5M2),
};

/* A comparison is named by a condition and a type. */
static const struct {
    const char *names;
    int relations;
} conditions[] = {
    {"f", 0},
    {"lt", IS_LESS},                           {"nlt", IS_EQUAL | IS_GREATER | IS_UNORDERED},
    {"eq", IS_EQUAL},                          {"neq", IS_LESS | IS_GREATER | IS_UNORDERED},
    {"gt", IS_GREATER},                        {"ngt", IS_LESS | IS_EQUAL | IS_UNORDERED},
    {"le", IS_LESS | IS_EQUAL},                {"nle", IS_GREATER | IS_UNORDERED},
    {"ge", IS_GREATER | IS_EQUAL},             {"nge", IS_LESS | IS_UNORDERED},
    {"lg ne", IS_LESS | IS_GREATER},           {"nlg", IS_EQUAL | IS_UNORDERED},
    {"o", IS_LESS | IS_EQUAL | IS_GREATER},    {"u", IS_UNORDERED},
    {"t tru", IS_LESS | IS_EQUAL | IS_GREATER | IS_UNORDERED},
};

/* The second function is for the conditions "equal" and "not equal". */
static const vector_row comparisons[] = {
    ROW("i16", "m:ii", compare_i, .second = do_equal),
    ROW("u16", "m:uu", compare_u, .second = do_equal),
    ROW("i32", "m:bb", compare_i, .second = do_equal),
    ROW("u32", "m:bb", compare_u, .second = do_equal),
    ROW("i64", "m:ll", compare_i64, .second = do_equal_64),
    ROW("u64", "m:ww", compare_u64, .second = do_equal_64),
    ROW("f16", "m:hh", compare_f32),
    ROW("f32", "m:ff", compare_f32),
    ROW("f64", "m:dd", compare_f64),
    ROW("class_f16", "m:ru", class_f16),
    ROW("class_f32", "m:bb", class_f32),
    ROW("class_f64", "m:db", class_f64),
};
/* clang-format on */

static bool find_comparison(decoder *self, const char *name, vector_row *found)
{
    char condition[8];
    snprintf(condition, sizeof condition, "%.*s", (int)strcspn(name, "_"), name);
    const __typeof__(*conditions) *known = FIND_ROW(self, conditions, condition);
    const vector_row *row =
        FIND_ROW(self, comparisons, known ? lki_after(name + strlen(condition), "_") : name);
    if (!row || (!known && strcmp(condition, "class") != 0))
        return false;
    *found = *row;
    found->constant = known ? known->relations : 0;
    found->second = NO_FUNCTION;
    if (row->second && (found->constant == IS_EQUAL || found->constant == (IS_LESS | IS_GREATER)))
        found->function = row->second;
    return true;
}

bool lki_find_vector_row(decoder *self, const char *mnemonic, vector_row *found)
{
    const char *name;
    if ((name = lki_after(mnemonic, "v_cmp_")))
        return find_comparison(self, name, found);
    if ((name = lki_after(mnemonic, "s_cmp_")))
        return strstr(name, "_f") && find_comparison(self, name, found);
    if ((name = lki_after(mnemonic, "v_cmpx_")) && find_comparison(self, name, found)) {
        found->form |= WRITES_EXEC;
        return true;
    }
    if (!(name = lki_after(mnemonic, "v_dual_")) && !(name = lki_after(mnemonic, "v_")))
        name = lki_after(mnemonic, "s_") ? mnemonic : NULL;
    const vector_row *row = FIND_ROW(self, rows, name);
    if (row)
        *found = *row;
    return row != NULL;
}
