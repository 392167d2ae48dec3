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
    lk_layout layout = lk_layout_packed(
        4, LK_INDEX(args.images, args.y.inputs, args.x.inputs, (int)args.channels.value));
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
#define LK_GEMM_K 32
#define LK_GEMM_TRANSPOSE_B 1
#define LK_GEMM_ARGUMENTS conv2d_arguments
#define LK_GEMM_A_LAYOUT windows_of
#include <lanekit/kernels/gemm.h>
