/* Copies the pixels of a padded image, as one merged axis, into swizzled LDS, and LDS out as it
 * lies. With BY_HAND, the same in plain arithmetic. */
#include <lanekit/device.h>

enum { HEIGHT = 14, WIDTH = 10, CHUNKS = 8, PIXELS = (HEIGHT + 2) * (WIDTH + 2), THREADS = 256 };

typedef struct {
    const float *in;
    float *out;
} arguments;

#ifdef BY_HAND
LK_DEVICE lk_place source(unsigned pixel, unsigned chunk)
{
    unsigned y = pixel / (WIDTH + 2) - 1, x = pixel % (WIDTH + 2) - 1;
    lk_place place = {((y * WIDTH + x) * CHUNKS + chunk) * 4, y < HEIGHT && x < WIDTH};
    return place;
}

LK_DEVICE lk_place destination(unsigned pixel, unsigned chunk)
{
    lk_place place = {(pixel * CHUNKS + (chunk ^ pixel % CHUNKS)) * 4, true};
    return place;
}
#else
LK_DEVICE lk_place source(int pixel, int chunk)
{
    lk_layout image = lk_layout_packed(4, LK_INDEX(HEIGHT, WIDTH, CHUNKS, 4));
    image = lk_layout_merge(lk_layout_pad(lk_layout_pad(image, 0, 1, 1), 1, 1, 1), 0);
    return lk_layout_at(image, LK_INDEX(pixel, chunk, 0));
}

LK_DEVICE lk_place destination(int pixel, int chunk)
{
    return lk_layout_at(lk_layout_xor(lk_layout_packed(3, LK_INDEX(PIXELS, CHUNKS, 4)), 1, 0),
                        LK_INDEX(pixel, chunk, 0));
}
#endif

LK_KERNEL(layout_copy, arguments, args, THREADS)
{
    LK_SHARED_BUFFER(float, lds, PIXELS * CHUNKS * 4);
    lk_global_f32 in = lk_bind_global(args.in, HEIGHT * WIDTH * CHUNKS * 4);
    lk_global_f32 out = lk_bind_global(args.out, LK_SIZE(lds));
    LK_STATIC_BUFFER(float, 4) values;
    LK_STATIC_FOR (turn, PIXELS * CHUNKS / THREADS) {
        int pixel = turn * (THREADS / CHUNKS) + lk_thread_id() / CHUNKS,
            chunk = lk_thread_id() % CHUNKS;
        lk_load_at(&values, in, source(pixel, chunk));
        lk_store_at(lds, destination(pixel, chunk), &values);
    }
    lk_barrier();
    LK_STATIC_FOR (turn, PIXELS * CHUNKS / THREADS) {
        lk_load(&values, lds, (turn * THREADS + lk_thread_id()) * 4);
        lk_store(out, (turn * THREADS + lk_thread_id()) * 4, &values);
    }
}
