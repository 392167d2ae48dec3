/* Permutations, of which a transpose is one. Axes that stay together are joined first. What is left
 * is a copy, a batch of transposes between the input's and the output's innermost axis, or a
 * gather. */
#include "ops/common/operands.h"
#include "permute/arguments.h"

SHIPPED_KERNEL(transpose_f16);
SHIPPED_KERNEL(transpose_f32);
SHIPPED_KERNEL(permute_any);

/* Kernels count in 32 bits. A side under the least would leave most of a tile idle. */
enum { MOST_PER_LAUNCH = 1 << 30, LEAST_TILED_SIDE = 16 };

typedef struct axis {
    int64_t length, in_stride, out_stride;
} axis;

/* The axes are in the output's order, and the output has no gaps. */
typedef struct permutation {
    char *out;
    const char *in;
    int64_t element;
    int rank;
    axis axes[LK_MAX_RANK];
} permutation;

/* All axes but two, of which either may be -1. Returns the product of their lengths. */
static int64_t merge_axes(const permutation *p, int skip, int skip_too, merged_axes *merged,
                          lk_strides *in, lk_strides *out)
{
    int64_t count = 1;
    for (int i = 0; i < LK_MAX_RANK; i++) {
        axis own = i < p->rank && i != skip && i != skip_too ? p->axes[i] : (axis){1, 0, 0};
        merged->lengths[i] = lki_divisor_of(own.length);
        in->at[i] = own.in_stride;
        out->at[i] = own.out_stride;
        count *= own.length;
    }
    return count;
}

static lk_status transpose_tiles(lk_stream *stream, const permutation *p, int inner)
{
    axis rows = p->axes[p->rank - 1], columns = p->axes[inner];
    int64_t side = TRANSPOSE_TILE_BYTES / p->element, across = lk_ceil_div(columns.length, side);
    transpose_arguments args = {.out = p->out,
                                .in = p->in,
                                .rows = (int)rows.length,
                                .columns = (int)columns.length,
                                .in_pitch = rows.in_stride,
                                .out_pitch = columns.out_stride,
                                .tiles_across = lki_divisor_of(across)};
    int64_t batch =
        merge_axes(p, inner, p->rank - 1, &args.batch, &args.in_strides, &args.out_strides);
    for (; args.first_matrix < batch; args.first_matrix += LK_MAX_GRID_YZ) {
        lk_grid grid = lk_grid_3d(across * lk_ceil_div(rows.length, side),
                                  lk_clamp_count(batch - args.first_matrix, LK_MAX_GRID_YZ), 1);
        TRY(lk_launch(stream, p->element == 2 ? &transpose_f16 : &transpose_f32, grid, &args,
                      sizeof args));
    }
    return LK_OK;
}

static lk_status gather(lk_stream *stream, permutation p)
{
    axis *last = &p.axes[p.rank - 1];
    for (; last->in_stride == 1 && p.element < VECTOR_BYTES; p.element *= 2) {
        int64_t odd = last->length;
        for (const axis *outer = p.axes; outer < last; outer++)
            odd |= outer->in_stride;
        if (odd % 2 || !lk_is_aligned(p.in, 2 * (size_t)p.element) ||
            !lk_is_aligned(p.out, 2 * (size_t)p.element))
            break;
        last->length /= 2;
        for (axis *outer = p.axes; outer < last; outer++)
            outer->in_stride /= 2;
    }
    gather_arguments args = {.out = p.out, .in = p.in, .element_bytes = (int)p.element};
    lk_strides unused;
    args.count = (int)merge_axes(&p, -1, -1, &args.axes, &args.in_strides, &unused);
    return lk_launch(stream, &permute_any,
                     lk_grid_1d(lk_ceil_div(args.count, THREADS * GATHER_PER_THREAD)), &args,
                     sizeof args);
}

static bool suits_tiles(const permutation *p, axis side, int64_t pitch)
{
    return side.length >= LEAST_TILED_SIDE && pitch < UINT32_MAX / TRANSPOSE_TILE_BYTES &&
           (p->element == 2 || p->element == 4);
}

static lk_status launch_part(lk_stream *stream, const permutation *p)
{
    axis rows = p->axes[p->rank - 1];
    for (int i = 0; i < p->rank - 1; i++)
        if (p->axes[i].in_stride == 1 && suits_tiles(p, rows, rows.in_stride) &&
            suits_tiles(p, p->axes[i], p->axes[i].out_stride))
            return transpose_tiles(stream, p, i);
    return gather(stream, *p);
}

/* Cuts along the outermost axis that is still to be cut, so the recursion is at most six deep. */
static lk_status launch_in_parts(lk_stream *stream, const permutation *p, int cut)
{
    axis whole = p->axes[cut];
    int64_t step = MOST_PER_LAUNCH / whole.out_stride;
    for (int64_t first = 0; first < whole.length; first += step ? step : 1) {
        permutation part = *p;
        part.in += first * whole.in_stride * p->element;
        part.out += first * whole.out_stride * p->element;
        part.axes[cut].length = step ? lk_clamp_count(whole.length - first, (int)step) : 1;
        TRY(step ? launch_part(stream, &part) : launch_in_parts(stream, &part, cut + 1));
    }
    return LK_OK;
}

static void join_axes(permutation *p, int rank, const int64_t *sizes, const int *axes)
{
    int64_t strides[LK_MAX_RANK], stride = 1;
    for (int i = rank - 1; i >= 0; stride *= sizes[i--])
        strides[i] = stride;
    for (int i = 0; i < rank; i++) {
        stride /= sizes[axes[i]];
        axis next = {sizes[axes[i]], strides[axes[i]], stride};
        if (next.length > 1 && p->rank > 0 &&
            p->axes[p->rank - 1].in_stride == next.length * next.in_stride)
            next.length *= p->axes[--p->rank].length;
        if (next.length > 1)
            p->axes[p->rank++] = next;
    }
}

static lk_status permute(const char *operation, lk_stream *stream, lk_type type, void *out,
                         const void *in, int rank, const int64_t *sizes, const int *axes)
{
    REQUIRE(stream);
    if (lk_type_bytes(type) == 0)
        return UNSUPPORTED_TYPE(operation, type, "an lk_type");
    int64_t count = 1;
    for (int i = 0; i < rank; i++)
        TRY(lki_count_elements(operation, count, sizes[i], 1, &count));
    TRY(lki_check_operands(operation, (operand){"out", out, type, count},
                           (operand){"in", in, type, count}, false));
    permutation p = {.out = out, .in = in, .element = (int64_t)lk_type_bytes(type)};
    if (count > 0)
        join_axes(&p, rank, sizes, axes);
    return p.rank < 2 ? lk_copy(stream, type, out, in, count) : launch_in_parts(stream, &p, 0);
}

lk_status lk_permute(lk_stream *stream, lk_type type, void *out, const void *in, int rank,
                     const int64_t *sizes, const int *axes)
{
    if (rank < 0 || rank > LK_MAX_PERMUTE_RANK)
        return INVALID("permute takes up to %d axes, not %d", LK_MAX_PERMUTE_RANK, rank);
    if (rank > 0 && (!sizes || !axes))
        return INVALID("permute: %s is NULL", sizes ? "axes" : "sizes");
    for (int i = 0, seen = 0; i < rank; seen |= 1 << axes[i++])
        if (axes[i] < 0 || axes[i] >= rank || seen >> axes[i] & 1)
            return INVALID("permute: axis %d is repeated, or not from 0 to %d", axes[i], rank - 1);
    return permute("permute", stream, type, out, in, rank, sizes, axes);
}

lk_status lk_transpose(lk_stream *stream, lk_type type, void *out, const void *in, int64_t batch,
                       int64_t rows, int64_t columns)
{
    return permute("transpose", stream, type, out, in, 3, (const int64_t[]){batch, rows, columns},
                   (const int[]){0, 2, 1});
}
