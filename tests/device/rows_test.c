/* Teams of threads, and what the row operations offer to C programs beyond the command. */
#include "harness.h"

#include <math.h>

LK_DECLARE_KERNEL(team_collectives);

enum { ROWS = 2, COLUMNS = 3 * 8192 + 4, ELEMENTS = ROWS * COLUMNS };

static float in[ELEMENTS], out[ELEMENTS], other[ELEMENTS];

static lk_stream *stream(void)
{
    return lk_default_stream(device);
}

TEST(teams_of_every_size_reduce_and_scan)
{
    uint32_t values[256], got[256][4];
    for (int t = 0; t < 256; t++)
        values[t] = (uint32_t)pick(0, 100000);
    for (int size = 1; size <= 256; size *= 2) {
        memset(got, 0, sizeof got);
        run(&team_collectives, 1, got, sizeof got,
            (test_args){.in = on_device(values, sizeof values), .mode = size});
        for (int t = 0; t < 256; t++) {
            uint32_t sum = 0, largest = 0, before = 0, all = 0;
            for (int u = t - t % size; u < t - t % size + size; u++) {
                sum += values[u];
                largest = values[u] > largest ? values[u] : largest;
                before = u == t ? all : before;
                all = all * 3 + values[u];
            }
            assert_memory_equal(got[t], ((uint32_t[]){sum, largest, before, all}), sizeof *got);
        }
    }
}

/* The elements are small integers, so every order of adding them is exact. */
static lk_rows_problem long_rows(lk_row_operation operation)
{
    for (int i = 0; i < ELEMENTS; i++)
        in[i] = (float)pick(-4, 4);
    lk_rows_problem problem = LK_ROWS_PROBLEM;
    problem.operation = operation;
    problem.type = LK_F32;
    problem.rows = ROWS;
    problem.columns = COLUMNS;
    problem.in = on_device(in, sizeof in);
    problem.out = on_device(NULL, sizeof out);
    return problem;
}

/* The manual quotes this. */
static lk_status sum_rows(lk_stream *stream, float *sums, const float *x, int64_t rows,
                          int64_t columns, void *workspace, size_t workspace_bytes)
{
    lk_rows_problem problem = LK_ROWS_PROBLEM;
    problem.operation = LK_ROWS_REDUCE;
    problem.reduction = LK_REDUCE_SUM;
    problem.type = LK_F32;
    problem.rows = rows;
    problem.columns = columns;
    problem.in = x;
    problem.out = sums;
    problem.workspace = workspace;
    problem.workspace_bytes = workspace_bytes;
    return lk_rows(stream, &problem);
}

TEST(a_workspace_may_be_dirty_small_or_missing)
{
    size_t wanted;
    OK(lk_rows_workspace(device, ROWS, COLUMNS, &wanted));
    unsigned char dirt[1024], left[1024];
    assert_in_range(wanted, 1, sizeof dirt - 1);
    memset(dirt, 0xFF, sizeof dirt);
    lk_rows_problem p = long_rows(LK_ROWS_SCAN);
    const size_t sizes[] = {wanted, wanted / 2, 8, 0};
    for (int trial = 0; trial < COUNT(sizes); trial++) {
        p.workspace_bytes = sizes[trial];
        p.workspace = sizes[trial] ? on_device(dirt, sizeof dirt) : NULL;
        p.out = on_device(NULL, sizeof out);
        OK(lk_rows(stream(), &p));
        fetch(out, p.out, sizeof out);
        float sum = 0, sums[ROWS];
        for (int i = 0; i < ELEMENTS; i++) {
            sum = in[i] + (i % COLUMNS ? sum : 0);
            assert_true(out[i] == sum);
        }
        OK(sum_rows(stream(), p.out, p.in, ROWS, COLUMNS, p.workspace, p.workspace_bytes));
        fetch(sums, p.out, sizeof sums);
        assert_true(sums[0] == out[COLUMNS - 1] && sums[1] == sum);
        if (!p.workspace)
            continue;
        fetch(left, p.workspace, sizeof left);
        assert_memory_equal(left + sizes[trial], dirt, sizeof left - sizes[trial]);
        assert_int_equal(memcmp(left, dirt, sizeof left) != 0, trial < 2);
    }
}

TEST(short_or_many_rows_need_no_workspace)
{
    size_t bytes = 1;
    OK(lk_rows_workspace(device, 1, 8192, &bytes));
    assert_int_equal(bytes, 0);
    OK(lk_rows_workspace(device, 100000, 100000, &bytes));
    assert_int_equal(bytes, 0);
    FAILS(lk_rows_workspace(device, -1, 8, &bytes), LK_ERROR_INVALID_ARGUMENT, "negative");
}

TEST(an_address_does_not_change_the_bits)
{
    const lk_row_operation operations[] = {LK_ROWS_SOFTMAX, LK_ROWS_LAYERNORM, LK_ROWS_RMSNORM,
                                           LK_ROWS_SCAN};
    for (int i = 0; i < 3000; i++)
        in[i] = (float)pick(-100000, 100000) / 33333;
    for (int trial = 0; trial < COUNT(operations); trial++) {
        lk_rows_problem p = LK_ROWS_PROBLEM;
        p.operation = operations[trial];
        p.type = LK_F32;
        p.rows = 3;
        p.columns = 1000;
        const size_t bytes = 3000 * sizeof(float);
        for (int shift = 0; shift < 2; shift++) {
            p.in = p.out = (float *)on_device(NULL, bytes + sizeof(float)) + shift;
            OK(lk_upload(stream(), p.out, in, bytes));
            OK(lk_rows(stream(), &p));
            fetch(shift ? other : out, p.out, bytes);
        }
        assert_true(isfinite(out[1]) && out[1] != in[1]);
        assert_memory_equal(out, other, bytes);
    }
}

TEST(a_bad_problem_is_refused)
{
    lk_rows_problem p = long_rows(LK_ROWS_SOFTMAX);
    p.workspace_bytes = 1024;
    p.workspace = (char *)on_device(NULL, 2048) + 8;
    FAILS(lk_rows(stream(), &p), LK_ERROR_INVALID_ARGUMENT, "aligned to 16 bytes");
    p.workspace = p.out;
    FAILS(lk_rows(stream(), &p), LK_ERROR_INVALID_ARGUMENT, "overlap");
    p.operation = LK_ROWS_NONE;
    FAILS(lk_rows(stream(), &p), LK_ERROR_INVALID_ARGUMENT, "operation is not set");
    p.struct_size = 0;
    FAILS(lk_rows(stream(), &p), LK_ERROR_INVALID_ARGUMENT, "LK_ROWS_PROBLEM");
}

TEST(add_rmsnorm_checks_its_scales_and_outputs)
{
    lk_add_rmsnorm_problem p = LK_ADD_RMSNORM_PROBLEM;
    p.type = LK_F32;
    p.rows = 2;
    p.columns = 8;
    p.x = on_device(NULL, 64);
    p.sum = p.out = on_device(NULL, 64);
    FAILS(lk_add_rmsnorm(stream(), &p), LK_ERROR_INVALID_ARGUMENT, "overlap");
    p.sum = NULL;
    p.out_type = LK_I8;
    FAILS(lk_add_rmsnorm(stream(), &p), LK_ERROR_INVALID_ARGUMENT, "needs scale or row_scales");
    p.scale = p.row_scales = on_device(NULL, 8);
    FAILS(lk_add_rmsnorm(stream(), &p), LK_ERROR_INVALID_ARGUMENT, "not both");
    p.scale = NULL;
    p.out_type = LK_F16;
    FAILS(lk_add_rmsnorm(stream(), &p), LK_ERROR_UNSUPPORTED, "not f16");
    p.out_type = LK_F32;
    FAILS(lk_add_rmsnorm(stream(), &p), LK_ERROR_INVALID_ARGUMENT, "a scale needs an out_type");
}

DEVICE_TESTS(T(teams_of_every_size_reduce_and_scan), T(a_workspace_may_be_dirty_small_or_missing),
             T(short_or_many_rows_need_no_workspace), T(an_address_does_not_change_the_bits),
             T(a_bad_problem_is_refused), T(add_rmsnorm_checks_its_scales_and_outputs))
