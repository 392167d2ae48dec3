/* Pooling over images. Include <lanekit/ops.h> for it. */
#ifndef LANEKIT_OPS_POOL2D_H
#define LANEKIT_OPS_POOL2D_H

#include <lanekit/runtime.h>
#include <lanekit/types.h>

LKI_BEGIN_C

typedef enum lk_pooling { LK_POOL_MAX = 0, LK_POOL_AVERAGE = 1 } lk_pooling;

/* Takes the maximum or the average of each window, channel by channel, as PyTorch does. Padding is
 * -infinity for a maximum, in which a NaN wins, and zero for an average. Each pair of numbers is
 * down, then across. Start from LK_POOL2D_PROBLEM. */
typedef struct lk_pool2d_problem {
    size_t struct_size;
    lk_pooling pooling;
    lk_type type; /* f32, f16 or bf16 */
    int64_t batch, height, width, channels;
    const void *in; /* batch x height x width x channels */
    void *out;      /* batch x lk_pool2d_output_size x channels */
    int64_t window[2];
    int64_t stride[2];    /* if zero, the window */
    int64_t padding[2];   /* on both sides; at most half the window */
    int64_t dilation[2];  /* 1 by default; only a maximum takes another */
    bool ceil_mode;       /* a last window may overhang, if it starts before the image's end */
    bool exclude_padding; /* an average counts only the image's own pixels */
} lk_pool2d_problem;

#if LKI_HAS_CONSTEXPR
static constexpr lk_pool2d_problem lki_pool2d_defaults()
{
    lk_pool2d_problem problem = {};
    problem.struct_size = sizeof problem;
    problem.dilation[0] = problem.dilation[1] = 1;
    return problem;
}
#define LK_POOL2D_PROBLEM {lki_pool2d_defaults()}
#else
#define LK_POOL2D_PROBLEM {.struct_size = sizeof(lk_pool2d_problem), .dilation = {1, 1}}
#endif

LK_API lk_status lk_pool2d(lk_stream *stream, const lk_pool2d_problem *problem);
LK_API lk_status lk_pool2d_output_size(const lk_pool2d_problem *problem, int64_t *height,
                                       int64_t *width);

LKI_END_C

#endif
