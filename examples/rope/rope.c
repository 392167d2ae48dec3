#include <lanekit/device.h>

#ifndef THREADS
#define THREADS 256
#define WIDTH 8
#endif

typedef struct {
    const lk_f16 *x;     /* tokens x heads x dim */
    const float *angles; /* tokens x dim / 2 */
    lk_f16 *out;
    int tokens, heads, dim; /* dim is a multiple of WIDTH */
} rope_args;

/* Turns each pair of neighbours by its angle. A block has a tile of THREADS x WIDTH elements. */
LK_KERNEL(rope, rope_args, args, THREADS)
{
    int count = args.tokens * args.heads * args.dim;
    int at = (lk_block_id(LK_X) * THREADS + lk_thread_id()) * WIDTH;
    int token = at / (args.heads * args.dim);
    LK_STATIC_BUFFER(lk_f16, WIDTH) values;
    LK_STATIC_BUFFER(float, WIDTH / 2) angles;

    lk_load(&values, lk_bind_global(args.x, count), at);
    lk_load(&angles, lk_bind_global(args.angles, args.tokens * args.dim / 2),
            (token * args.dim + at % args.dim) / 2);
    LK_STATIC_FOR (i, WIDTH / 2) {
        float cosine = lk_cos(LK_AT(angles, i)), sine = lk_sin(LK_AT(angles, i));
        float a = LK_CONVERT(float, LK_AT(values, 2 * i));
        float b = LK_CONVERT(float, LK_AT(values, 2 * i + 1));
        LK_AT(values, 2 * i) = LK_CONVERT(lk_f16, a * cosine - b * sine);
        LK_AT(values, 2 * i + 1) = LK_CONVERT(lk_f16, a * sine + b * cosine);
    }
    lk_store(lk_bind_global(args.out, count), at, &values);
}
