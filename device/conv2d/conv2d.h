/* Convolution as the GEMM of its windows, one a row, by its filters, one a column. The windows
 * exist only as a layout over the images. An instance defines LK_GEMM_NAME and LK_GEMM_TYPE. */
#include "arguments.h"

#include <lanekit/device.h>

LK_DEVICE lk_layout windows_along(lk_layout layout, int axis, conv2d_axis along)
{
    layout = lk_layout_pad(layout, axis, along.padding, along.padding);
    return lk_layout_embed(layout, axis, (int)along.outputs.value, along.stride,
                           (int)along.taps.value, along.dilation);
}

LK_DEVICE lk_layout windows_of(conv2d_arguments args)
{
    int64_t pitch = (int64_t)args.x.inputs * args.all_channels;
    lk_layout layout = lk_layout_strided(
        4, LK_INDEX(args.images, args.y.inputs, args.x.inputs, (int)args.channels.value),
        LK_STRIDES(args.y.inputs * pitch, pitch, args.all_channels, 1));
    layout = windows_along(layout, 2, args.x);              /* n, h, q, s, c */
    layout = windows_along(layout, 1, args.y);              /* n, p, r, q, s, c */
    layout = lk_layout_swap(layout, 2, 3);                  /* n, p, q, r, s, c */
    layout = lk_layout_merge_by(layout, 3, args.x.taps);    /* n, p, q, rs, c */
    layout = lk_layout_merge_by(layout, 3, args.channels);  /* n, p, q, rsc */
    layout = lk_layout_merge_by(layout, 0, args.y.outputs); /* np, q, rsc */
    return lk_layout_merge_by(layout, 0, args.x.outputs);   /* npq, rsc */
}

#define LK_GEMM_M CONV2D_TILE
#define LK_GEMM_N CONV2D_TILE
/* A step is a whole cache line, but sm_90 has the registers for only 32 elements. */
#define LK_GEMM_K (LK_IS_NVIDIA ? 32 : 128 / (int)sizeof(LK_GEMM_TYPE))
#define LK_GEMM_WAVES_M 2
#define LK_GEMM_WAVES_N 4
#define LK_GEMM_TRANSPOSE_B 1
#define LK_GEMM_A_LAYOUT windows_of
#include <lanekit/kernels/gemm_block.h>

/* The groups are the GEMM's batch, but each has a bias of its own. */
LK_KERNEL(LK_GEMM_NAME, conv2d_arguments, all, LK_GEMM_THREADS, LK_WAVES_PER_SIMD(2))
{
    LK_SHARED_ARRAY(char, lds, gemm_shared_bytes);
    lk_gemm_arguments args = all.gemm;
    /* These are zero already. Saying so compiles their code away, and frees their registers. */
    args.has_alpha = args.a_scale_per_row = args.b_scale_per_column = args.part_k = 0;
    args.part_stride = 0;
    args.beta = 0;
    args.a_scales = args.b_scales = NULL;
    if (args.bias)
        args.bias += lk_block_id(LK_Y) * args.n;
    lk_layout windows = windows_of(all);
    gemm_job job = gemm_job_in_grid(args, LK_GEMM_M, LK_GEMM_N);
    job.a_layout = &windows;
    gemm_do_job(args, job, lds);
}
