#include "harness.h"
#include "wave_tiles.h"

typedef int8_t fp8; /* for its size */
#define DECLARE(name, ...) LK_DECLARE_KERNEL(name);
COMMON_PRODUCTS(DECLARE)
FP8_PRODUCTS(DECLARE)
F32_PRODUCTS(DECLARE)
LK_DECLARE_KERNEL(transposed_from);
LK_DECLARE_KERNEL(ragged_16);
LK_DECLARE_KERNEL(ragged_32);
LK_DECLARE_KERNEL(lines_16);
LK_DECLARE_KERNEL(lines_32);
LK_DECLARE_KERNEL(lines_narrow);
LK_DECLARE_KERNEL(chained_16);
LK_DECLARE_KERNEL(chained_32);
LK_DECLARE_KERNEL(staged_steps);
LK_DECLARE_KERNEL(staged_gather);
LK_DECLARE_KERNEL(staged_by_waves);
LK_DECLARE_KERNEL(rounded_fast);

typedef struct product {
    const lk_kernel *kernel;
    int element, side, columns, bytes, how;
} product;

#define ROW(name, T, side, columns, bytes, how) {&(name), sizeof(T), side, columns, bytes, how},
static const product common_products[] = {COMMON_PRODUCTS(ROW)};
static const product fp8_products[] = {FP8_PRODUCTS(ROW)}, f32_products[] = {F32_PRODUCTS(ROW)};

enum { UNTOUCHED = -7777 };
static int in[3][ROWS][PITCH];
static float out[2][ROWS][PITCH];

/* Every type holds these exactly. */
static void draw_inputs(void)
{
    for (int i = 0; i < 3 * MATRIX; i++)
        in[i / MATRIX][i / PITCH % ROWS][i % PITCH] = (int)pick(-7, 7);
}

static void run_into_out(const lk_kernel *kernel, int blocks, test_args args)
{
    for (int i = 0; i < 2 * MATRIX; i++)
        out[i / MATRIX][i / PITCH % ROWS][i % PITCH] = UNTOUCHED;
    run(kernel, blocks, out, sizeof out, args);
}

/* The first `count` inputs, converted to this type. */
static void *inputs_as(lk_type type, int count)
{
    static union {
        float f32[3 * MATRIX];
        lk_f16 f16[3 * MATRIX];
        lk_bf16 bf16[3 * MATRIX];
    } converted;
    for (int i = 0; i < count * MATRIX; i++) {
        int drawn = in[i / MATRIX][i / PITCH % ROWS][i % PITCH];
        float value = (float)drawn;
        if (type == LK_F16)
            converted.f16[i] = LK_CONVERT(lk_f16, value);
        else if (type == LK_BF16)
            converted.bf16[i] = LK_CONVERT(lk_bf16, value);
        else
            converted.f32[i] = value;
    }
    return on_device(&converted, (size_t)count * MATRIX * (type == LK_F32 ? 4 : 2));
}

/* The element of an operand of `rows` rows, in the last corner of its tile. */
static int operand_at(const product *p, int row_bytes, int which, int rows, int row, int k)
{
    int columns = row_bytes / p->element, depth = p->bytes / p->element;
    return p->how == DIRECT ? in[which][ROWS - rows + row][columns - depth + k]
                            : in[which][ROWS - depth + k][columns - rows + row];
}

static void check_product(const product *p, const void *inputs, int row_bytes, int layout)
{
    run_into_out(p->kernel, 1, (test_args){.in = inputs, .n = row_bytes, .mode = layout});
    for (int row = 0; row < 32; row++)
        for (int column = 0; column < p->columns; column++) {
            int sum = 1000;
            for (int k = 0; k < p->bytes / p->element; k++)
                sum += operand_at(p, row_bytes, 0, 32, row, k) *
                       operand_at(p, row_bytes, 1, p->columns, column, k);
            assert_whole(out[0][row][column], sum);
        }
}

static int shortest_row(const product *p)
{
    return p->how == DIRECT ? p->bytes : 64;
}

static void check_products(const product *products, int count)
{
    draw_inputs();
    const void *inputs = on_device(in, sizeof in);
    for (const product *p = products; p < products + count; p++) {
        for (int row_bytes = shortest_row(p); row_bytes <= 256; row_bytes *= 2)
            check_product(p, inputs, row_bytes, SWIZZLED);
        check_product(p, inputs, 160, UNSWIZZLED);
    }
}

TEST(operands_from_lds_multiply_in_every_layout)
{
    check_products(common_products, COUNT(common_products));
    if (arch_is_like("gfx942") || arch_is_like("gfx950") || arch_is_like("gfx1201") ||
        arch_is_like("sm_90"))
        check_products(fp8_products, COUNT(fp8_products));
    if (wave_size == 64)
        check_products(f32_products, COUNT(f32_products));
}

static uint64_t conflicts_of(const product *p, int row_bytes, int layout)
{
    test_args args = {on_device(NULL, sizeof out), on_device(NULL, sizeof in), NULL, row_bytes,
                      layout};
    OK(lk_emulator_profile(device, true));
    OK(try_launch(p->kernel, 1, args));
    OK(lk_emulator_profile(device, false));
    uint64_t conflicts = 0;
    for (int line = 0; lk_profile_at(device, line); line++)
        conflicts += lk_profile_at(device, line)->bank_conflicts;
    return conflicts;
}

TEST(the_layouts_for_operands_have_no_bank_conflicts)
{
    if (!emulating || checking)
        skip();
    for (const product *p = common_products; p < common_products + COUNT(common_products); p++) {
        if (p->how == TRANSPOSED && p->element != 2)
            continue;
        /* The stated exception: each of B's reads is served in two groups, or on NVIDIA in one. */
        uint64_t expected = 0;
        if (p->how == TRANSPOSED && p->columns == 32)
            expected = arch_is_like("sm_90") ? 32 : arch_is_like("gfx950") && p->side == 16 ? 8 : 0;
        for (int row_bytes = shortest_row(p); row_bytes <= 256; row_bytes *= 2) {
            uint64_t found = conflicts_of(p, row_bytes, SWIZZLED);
            if (found != expected)
                fail_msg("product %d has %d conflicts in rows of %d bytes",
                         (int)(p - common_products), (int)found, row_bytes);
        }
    }
    assert_true(conflicts_of(common_products, 256, UNSWIZZLED) > 0);
}

TEST(a_misplaced_transposed_operand_is_reported)
{
    if (!checking)
        skip();
    void *room = on_device(NULL, 128), *lanes = on_device(&(int){20}, sizeof(int));
    OK(try_launch(&transposed_from, 1, (test_args){.out = room, .n = 16, .mode = 32}));
    if (arch_is_like("gfx950"))
        FAILS(try_launch(&transposed_from, 1, (test_args){.out = room, .extra = lanes}),
              LK_ERROR_KERNEL, "transposing read in a partial wave");
    if (!emulating)
        return;
    FAILS(try_launch(&transposed_from, 1, (test_args){.out = room, .n = 8}), LK_ERROR_KERNEL,
          "failed assertion");
    FAILS(try_launch(&transposed_from, 1, (test_args){.out = room, .mode = 8}), LK_ERROR_KERNEL,
          "failed assertion");
    FAILS(try_launch(&transposed_from, 1, (test_args){.out = room, .mode = 64}), LK_ERROR_KERNEL,
          "outside an LDS array");
}

static void check_ragged(const lk_kernel *kernel, const void *inputs, extent size)
{
    run_into_out(kernel, 4, (test_args){.in = inputs, .extra = on_device(&size, sizeof size)});
    for (int i = 0; i < MATRIX; i++) {
        int row = i / size.pitch, column = i % size.pitch, sum = UNTOUCHED;
        if (row < size.rows && column < size.columns) {
            sum = in[2][i / PITCH][i % PITCH];
            for (int k = 0; k < size.depth; k++) {
                int a = row * size.pitch + k, b = column * size.pitch + k;
                sum += in[0][a / PITCH][a % PITCH] * in[1][b / PITCH][b % PITCH];
            }
        }
        assert_whole(out[0][i / PITCH][i % PITCH], sum);
    }
}

TEST(ragged_edges_load_as_zeros_and_are_not_stored)
{
    static const extent sizes[] = {
        {64, 64, 64, 64}, {1, 1, 1, 1}, {33, 61, 37, 67}, {47, 12, 70, 72}};
    draw_inputs();
    const void *inputs = inputs_as(LK_F16, 3);
    for (int i = 0; i < COUNT(sizes); i++) {
        check_ragged(&ragged_16, inputs, sizes[i]);
        check_ragged(&ragged_32, inputs, sizes[i]);
    }
}

static void check_lines(const lk_kernel *kernel, int rows, int columns)
{
    int z[ROWS][ROWS], largest[ROWS], totals[ROWS] = {0};
    /* Wide enough that a row's maximum may be in any column. */
    for (int i = 0; i < 2 * MATRIX; i++)
        in[i / MATRIX][i / PITCH % ROWS][i % PITCH] = (int)pick(-5000, 5000);
    run_into_out(kernel, 1, (test_args){.in = inputs_as(LK_F32, 2)});
    for (int row = 0; row < rows; row++) {
        largest[row] = INT32_MIN;
        for (int column = 0; column < columns; column++) {
            z[row][column] = 2 * in[0][row][column] + row - 3 * column - in[1][row][column];
            largest[row] = z[row][column] > largest[row] ? z[row][column] : largest[row];
            totals[column] += z[row][column];
        }
    }
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++) {
            assert_whole(out[0][row][column], z[row][column] - largest[row]);
            assert_whole(out[1][row][column], in[1][row][column] - totals[column]);
        }
}

TEST(sums_map_reduce_and_broadcast)
{
    check_lines(&lines_16, 32, 32);
    check_lines(&lines_32, 32, 32);
    check_lines(&lines_narrow, 16, 48);
}

TEST(sums_become_the_next_products_operand)
{
    for (int side = 16; side <= 32; side += 16) {
        draw_inputs();
        const lk_bf16 *b = (const lk_bf16 *)inputs_as(LK_BF16, 2) + MATRIX;
        run_into_out(side == 16 ? &chained_16 : &chained_32, 1,
                     (test_args){.in = inputs_as(LK_F32, 1), .extra = (void *)b});
        for (int row = 0; row < 64; row++)
            for (int column = 0; column < 64; column++) {
                int sum = 0;
                for (int k = 0; k < 32 && row >= 32 && column >= 32; k++)
                    sum += in[0][row - 32][32 + k] * in[1][column - 32][k];
                assert_whole(out[0][row][column], sum);
            }
    }
}

static void *numbered_matrix(void)
{
    for (int i = 0; i < MATRIX; i++)
        in[0][i / PITCH][i % PITCH] = i + 1;
    return on_device(in[0], sizeof in[0]);
}

TEST(a_stage_is_read_while_the_next_is_in_flight)
{
    static int copied[STAGE_ROWS][PITCH];
    enum { COLUMNS = STAGE_STEPS * STAGE_COLUMNS };
    for (int rows = STAGE_ROWS; rows > 0; rows -= 13) {
        memset(copied, -1, sizeof copied);
        run(&staged_steps, 1, copied, sizeof copied,
            (test_args){.in = numbered_matrix(), .n = rows});
        for (int row = 0; row < STAGE_ROWS; row++)
            for (int column = 0; column < COLUMNS; column++)
                assert_int_equal(copied[row][column],
                                 row < rows && column < COLUMNS - 4 ? in[0][row][column] : 0);
    }
    if (checking && (arch_is_like("gfx950") || arch_is_like("sm_90")))
        FAILS(try_launch(&staged_steps, 1,
                         (test_args){on_device(NULL, sizeof copied), numbered_matrix(), NULL,
                                     STAGE_ROWS, 1}),
              LK_ERROR_KERNEL, "before its");
}

TEST(a_stage_gathers_rows)
{
    static int copied[STAGE_ROWS][PITCH];
    for (int through_registers = 0; through_registers <= 1; through_registers++) {
        int rows[STAGE_ROWS];
        for (int i = 0; i < STAGE_ROWS; i++)
            rows[i] = i % 7 == 3 ? -1 : (int)pick(0, ROWS - 1);
        memset(copied, -1, sizeof copied);
        run(&staged_gather, 1, copied, sizeof copied,
            (test_args){.in = numbered_matrix(),
                        .extra = on_device(rows, sizeof rows),
                        .mode = through_registers});
        for (int row = 0; row < STAGE_ROWS; row++)
            for (int column = 0; column < STAGE_COLUMNS; column++)
                assert_int_equal(copied[row][column], rows[row] < 0 ? 0 : in[0][rows[row]][column]);
    }
}

TEST(each_wave_has_a_stage_of_its_own)
{
    static int copied[STAGE_ROWS][PITCH];
    run(&staged_by_waves, 1, copied, sizeof copied, (test_args){.in = numbered_matrix()});
    for (int row = 0; row < STAGE_ROWS; row++)
        assert_memory_equal(copied[row], in[0][row], STAGE_COLUMNS * sizeof(int));
}

TEST(the_fast_operand_is_rounded_to_nearest)
{
    /* Each float lies just under, or just over, half way from one bf16 to the next. */
    uint32_t floats[16 * 32];
    int rounded[16 * 32] = {0};
    for (uint32_t i = 0; i < 16 * 32; i++)
        floats[i] = (0x3E00 + 2 * i) << 16 | (i % 3 ? 0x8001 : 0x7FFF);
    run(&rounded_fast, 1, rounded, sizeof rounded,
        (test_args){.in = on_device(floats, sizeof floats)});
    for (int i = 0; i < 16 * 32; i++)
        assert_int_equal(rounded[i], 0x3E00 + 2 * i + (i % 3 != 0));
}

DEVICE_TESTS(T(operands_from_lds_multiply_in_every_layout),
             T(the_layouts_for_operands_have_no_bank_conflicts),
             T(a_misplaced_transposed_operand_is_reported),
             T(ragged_edges_load_as_zeros_and_are_not_stored), T(sums_map_reduce_and_broadcast),
             T(sums_become_the_next_products_operand),
             T(a_stage_is_read_while_the_next_is_in_flight), T(a_stage_gathers_rows),
             T(each_wave_has_a_stage_of_its_own), T(the_fast_operand_is_rounded_to_nearest))
