/* activation(a), activation(a + b) or activation(a * b), with broadcasting. The output is rows,
 * along which each input runs or stands still. An instance defines NAME and ELEMENT. */
#include "arguments.h"
#include "common/merged.h"

enum { WIDTH = VECTOR_BYTES / sizeof(ELEMENT) };
typedef LK_STATIC_BUFFER(ELEMENT, WIDTH) vector;

LK_DEVICE vector load_input(elementwise_arguments args, elementwise_input input, int row,
                            int64_t column, int count)
{
    const ELEMENT *start =
        (const ELEMENT *)input.data + (args.rows_are_one_axis
                                           ? row * input.strides.at[LK_MAX_RANK - 1]
                                           : merged_offset(args.row_axes, input.strides, row));
    vector stored;
    if (input.runs)
        lk_load_from(&stored, start + column, count);
    else
        LK_FILL(stored, *start);
    return stored;
}

LK_KERNEL(NAME, elementwise_arguments, args, THREADS)
{
    uint32_t index = (uint32_t)lk_block_id(LK_X) * THREADS + (uint32_t)lk_thread_id();
    if (index >= args.vectors)
        return;
    int row = args.first_row + (int)lk_divide(index, args.vectors_per_row);
    int64_t column = args.first_column + (int64_t)lk_remainder(index, args.vectors_per_row) * WIDTH;
    int count = lk_clamp_count(args.columns - column, WIDTH);

    vector a = load_input(args, args.a, row, column, count);
    vector b = args.b.data ? load_input(args, args.b, row, column, count) : a;
    vector results;
    LK_STATIC_FOR (i, WIDTH) {
        float x = lk_to_f32(LK_AT(a, i)), y = lk_to_f32(LK_AT(b, i));
        x = !args.b.data ? x : args.multiplies ? x * y : x + y;
        LK_AT(results, i) = LK_CONVERT(ELEMENT, lk_activate(args.activation, x));
    }
    lk_store_to((ELEMENT *)args.out + row * args.columns + column, &results, count);
}
