/* Element-wise operations. Axes along which both inputs keep their pattern are joined first. */
#include "elementwise/arguments.h"
#include "ops/common/operands.h"

FLOAT_INSTANCES(elementwise);

enum { MOST_PER_LAUNCH = 1 << 30 };

typedef struct axis {
    int64_t length, a_stride, b_stride;
} axis;

/* The innermost axis comes first. */
typedef struct broadcast {
    int rank;
    axis axes[LK_MAX_BROADCAST_RANK + 1];
    int64_t a_elements, b_elements, out_elements;
} broadcast;

static lk_status join_axes(const char *name, int rank, const int64_t *a_sizes,
                           const int64_t *b_sizes, broadcast *all)
{
    *all = (broadcast){.axes = {{1, 1, 1}}, .a_elements = 1, .b_elements = 1, .out_elements = 1};
    for (int i = rank - 1; i >= 0; i--) {
        int64_t a = a_sizes[i], b = b_sizes[i];
        if (a != b && a != 1 && b != 1)
            return INVALID("%s: sizes %" PRId64 " and %" PRId64 " of axis %d do not broadcast",
                           name, a, b, i);
        axis own = {a == 1 ? b : a, a == 1 ? 0 : all->a_elements, b == 1 ? 0 : all->b_elements};
        TRY(lki_count_elements(name, all->a_elements, a, 1, &all->a_elements));
        TRY(lki_count_elements(name, all->b_elements, b, 1, &all->b_elements));
        TRY(lki_count_elements(name, all->out_elements, own.length, 1, &all->out_elements));
        if (own.length == 1 || all->out_elements == 0)
            continue;
        axis *inner = &all->axes[all->rank ? all->rank - 1 : 0];
        if (all->rank && !inner->a_stride == !own.a_stride && !inner->b_stride == !own.b_stride)
            inner->length *= own.length;
        else
            all->axes[all->rank++] = own;
    }
    return LK_OK;
}

static lk_status check_limits(const char *name, const broadcast *all)
{
    int64_t rows = all->out_elements / all->axes[0].length;
    if (rows > 0 && (all->rank > LK_MAX_RANK + 1 || rows > INT32_MAX))
        return FAIL(
            LK_ERROR_UNSUPPORTED,
            "%s: the broadcast changes its pattern %d times, of %d at most, and has %" PRId64
            " rows, of under 2^31",
            name, all->rank - 1, LK_MAX_RANK, rows);
    return LK_OK;
}

static lk_status launch(lk_stream *stream, lk_type type, const broadcast *all,
                        elementwise_arguments args)
{
    int64_t columns = all->axes[0].length, rows = all->out_elements / columns;
    args.columns = columns;
    args.a.runs = all->axes[0].a_stride != 0;
    args.b.runs = all->axes[0].b_stride != 0;
    args.rows_are_one_axis = all->rank <= 2;
    for (int i = 0; i < LK_MAX_RANK; i++) {
        axis own = LK_MAX_RANK - i < all->rank ? all->axes[LK_MAX_RANK - i] : (axis){1, 0, 0};
        args.row_axes.lengths[i] = lki_divisor_of(own.length);
        args.a.strides.at[i] = own.a_stride;
        args.b.strides.at[i] = own.b_stride;
    }
    int64_t width = VECTOR_BYTES / (int64_t)lk_type_bytes(type);
    for (; args.first_column < columns; args.first_column += MOST_PER_LAUNCH * width) {
        int per_row =
            lk_clamp_count(lk_ceil_div(columns - args.first_column, width), MOST_PER_LAUNCH);
        int most_rows = MOST_PER_LAUNCH / per_row;
        args.vectors_per_row = lki_divisor_of(per_row);
        for (int64_t first = 0; first < rows; first += most_rows) {
            args.first_row = (int)first;
            args.vectors = (uint32_t)(lk_clamp_count(rows - first, most_rows) * per_row);
            TRY(lk_launch(stream, elementwise_instances[type],
                          lk_grid_1d(lk_ceil_div(args.vectors, THREADS)), &args, sizeof args));
        }
    }
    return LK_OK;
}

lk_status lk_activate_each(lk_stream *stream, lk_activation activation, lk_type type, void *out,
                           const void *in, int64_t count)
{
    REQUIRE(stream);
    TRY(lki_check_float_type("activate", type));
    TRY(lki_check_activation("activate", activation));
    broadcast all;
    TRY(join_axes("activate", 1, &count, &count, &all));
    TRY(lki_check_operands("activate", (operand){"out", out, type, count},
                           (operand){"in", in, type, count}, true));
    elementwise_arguments args = {.out = out, .a.data = in, .activation = activation};
    return count == 0 ? LK_OK : launch(stream, type, &all, args);
}

lk_status lk_combine(lk_stream *stream, lk_combination combination, lk_activation activation,
                     lk_type type, void *out, const void *a, const void *b, int rank,
                     const int64_t *a_sizes, const int64_t *b_sizes)
{
    REQUIRE(stream);
    if ((unsigned)combination > LK_COMBINE_MULTIPLY)
        return INVALID("combine: %d is not an lk_combination", (int)combination);
    const char *name = combination == LK_COMBINE_ADD ? "add" : "multiply";
    TRY(lki_check_float_type(name, type));
    TRY(lki_check_activation(name, activation));
    if ((unsigned)rank > LK_MAX_BROADCAST_RANK)
        return INVALID("%s: the rank is %d, and must be from 0 to %d", name, rank,
                       LK_MAX_BROADCAST_RANK);
    if (rank > 0) {
        REQUIRE(a_sizes);
        REQUIRE(b_sizes);
    }
    broadcast all;
    TRY(join_axes(name, rank, a_sizes, b_sizes, &all));
    TRY(check_limits(name, &all));
    operand result = {"out", out, type, all.out_elements};
    TRY(lki_check_operands(name, result, (operand){"a", a, type, all.a_elements},
                           all.a_elements == all.out_elements));
    TRY(lki_check_operands(name, result, (operand){"b", b, type, all.b_elements},
                           all.b_elements == all.out_elements));
    elementwise_arguments args = {.out = out,
                                  .a.data = a,
                                  .b.data = b,
                                  .activation = activation,
                                  .multiplies = combination == LK_COMBINE_MULTIPLY};
    return all.out_elements == 0 ? LK_OK : launch(stream, type, &all, args);
}
