#include "embed.h"

#include <lanekit/device.h>

/* A block takes one token: its word's vector plus its position's. */
LK_KERNEL(embed, embed_args, args, EMBED_THREADS)
{
    int64_t row = lk_block_id(LK_X), position = args.first + row;
    lk_global_f16 word =
        lk_bind_global(args.words + args.tokens[position] * args.width, args.width);
    lk_global_f32 place = lk_bind_global(args.positions + position * args.width, args.width);
    lk_global_f32 out = lk_bind_global(args.out + row * args.width, args.width);
    for (int i = lk_thread_id(); i < args.width; i += EMBED_THREADS)
        lk_set(out, i, lk_to_f32(lk_get(word, i)) + lk_get(place, i));
}
