#include "sim/alu/lane_functions.h"

#include "emu/models/dot2.h"
#include "emu/wide.h"
#include "sim/alu/arithmetic.h"

#define A a[0][i]
#define B b[0][i]
#define C c[0][i]
#define D d[0][i]
#define A1 a[1][i]
#define B1 b[1][i]
#define C1 c[1][i]
#define SA1 ((int32_t)A1)
#define SB1 ((int32_t)B1)
#define SA ((int32_t)A)
#define SB ((int32_t)B)
#define SC ((int32_t)C)
#define FA lki_float_of(A)
#define FB lki_float_of(B)
#define FC lki_float_of(C)
#define WA ((uint64_t)A1 << 32 | A)
#define WB ((uint64_t)B1 << 32 | B)
#define WC ((uint64_t)C1 << 32 | C)
#define XA double_of(WA)
#define XB double_of(WB)
#define XC double_of(WC)

FORMULA void put_halves(row *result, size_t lane, uint32_t low, uint32_t high)
{
    result[0][lane] = low;
    result[1][lane] = high;
}

FORMULA void put_pair(row *result, size_t lane, uint64_t bits)
{
    put_halves(result, lane, (uint32_t)bits, (uint32_t)(bits >> 32));
}

#define PUT_HALVES(low, high) put_halves(result, i, low, high)
#define PUT_TWO(halves) PUT_HALVES halves
#define PUT_B32(value) result[0][i] = (uint32_t)(value)
#define PUT_F32(value) result[0][i] = lki_bits_of(value)
#define PUT_B64(value) put_pair(result, i, (uint64_t)(value))
#define PUT_F64(value) put_pair(result, i, bits_of_double(value))
enum { ROWS_OF_B32 = 1, ROWS_OF_F32 = 1, ROWS_OF_TWO = 2, ROWS_OF_B64 = 2, ROWS_OF_F64 = 2 };

/* A fixed count of lanes lets the compiler vectorise the loop with no remainder. */
#define DEFINE(name, statement)                                                           \
    static void name(row *result, const row *a, const row *b, const row *c, const row *d, \
                     int lanes)                                                           \
    {                                                                                     \
        (void)a, (void)b, (void)c, (void)d;                                               \
        for (size_t first = 0; first < (size_t)lanes; first += 32) {                      \
            LKI_INDEPENDENT_ITERATIONS                                                    \
            for (size_t k = 0; k < 32; k++) {                                             \
                const size_t i = first + k;                                               \
                statement;                                                                \
            }                                                                             \
        }                                                                                 \
    }
#define DEFINE_PLAIN(name, type, spread, formula) DEFINE(plain_##name, PUT_##type(formula))
EACH_LANE_FUNCTION(DEFINE_PLAIN)

#if LKI_HAS_WIDE_BUILD
#define DEFINE_WIDE(name, type, spread, formula) LKI_WIDE DEFINE(wide_##name, PUT_##type(formula))
EACH_LANE_FUNCTION(DEFINE_WIDE)
#define WIDE_FORM(name) wide_##name
#else
#define WIDE_FORM(name) plain_##name
#endif

#define ROW(name, type, spread, formula) \
    [do_##name] = {plain_##name, WIDE_FORM(name), ROWS_OF_##type, spread},
static const struct {
    lane_function *plain, *wide;
    int rows;
    spread spread;
} functions[FUNCTIONS] = {EACH_LANE_FUNCTION(ROW)};

lane_function *lki_lane_function(function_id id)
{
    return lki_host_is_wide() ? functions[id].wide : functions[id].plain;
}

int lki_result_rows(function_id id)
{
    return functions[id].rows;
}

spread lki_spread_of(function_id id)
{
    return functions[id].spread;
}
