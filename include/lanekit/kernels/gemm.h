/* This header defines a GEMM kernel for lk_gemm to launch. An instance is a file that defines the
 * macros that gemm_block.h lists, then includes this header. It gets gemm_block.h's functions too.
 *
 * If these two macros are defined, the kernel reads A through a layout, and is started by lk_launch
 * in place of lk_gemm. The lengths over which k is contiguous, and all other strides, must then be
 * multiples of `lda`.
 *
 *     LK_GEMM_ARGUMENTS                   a struct with the lk_gemm_arguments in its member `gemm`
 *     LK_GEMM_A_LAYOUT(arguments)         the lk_layout of A, whose axes are m and k */
#include <lanekit/kernels/gemm_block.h>

#ifdef LK_GEMM_A_LAYOUT
LK_KERNEL(LK_GEMM_NAME, LK_GEMM_ARGUMENTS, arguments, LK_GEMM_THREADS,
          LK_WAVES_PER_SIMD(GEMM_WAVES_PER_SIMD), LK_LAUNCH_SHARED(GEMM_LAUNCH_BYTES))
{
    GEMM_DECLARE_LDS(lds);
    lk_layout layout = LK_GEMM_A_LAYOUT(arguments);
    gemm_job job = gemm_job_in_grid(arguments.gemm, LK_GEMM_M, LK_GEMM_N);
    job.a_layout = &layout;
    gemm_do_job(arguments.gemm, job, lds);
}
#else
LK_KERNEL(LK_GEMM_NAME, lk_gemm_arguments, args, LK_GEMM_THREADS,
          LK_WAVES_PER_SIMD(GEMM_WAVES_PER_SIMD), LK_LAUNCH_SHARED(GEMM_LAUNCH_BYTES),
          (, GEMM_FACTS))
{
    GEMM_DECLARE_LDS(lds);
    gemm_do_job(args, gemm_job_in_grid(args, LK_GEMM_M, LK_GEMM_N), lds);
}
#endif
