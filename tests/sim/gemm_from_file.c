/* gemm_from_file DEVICE FILE: runs one checked block of a shipped GEMM, with the file's machine
 * code in place of its own. */
#include <lanekit/lanekit.h>
#include <lanekit/target/variant.h>

#include <stdio.h>

extern const lk_kernel lki_kernel_gemm_f16_large;

enum { M = 256, N = 128, K = 224, BYTES = M * K * 2 };

static lk_status multiply(lk_device *device, const lk_kernel *kernel)
{
    lk_stream *stream = lk_default_stream(device);
    lk_gemm_problem problem = LK_GEMM_PROBLEM;
    void *memory;
    lk_status status = lk_malloc(device, 2 * (size_t)BYTES, LK_ALIGN_DEFAULT, &memory);
    if (status != LK_OK || (status = lk_memset(stream, memory, 0, BYTES)) != LK_OK)
        return status;
    problem.kernel = kernel;
    problem.type = problem.out_type = LK_F16;
    problem.m = M;
    problem.n = N;
    problem.k = K;
    problem.transpose_b = true;
    problem.a = problem.b = memory;
    problem.c = (char *)memory + BYTES;
    return lk_gemm(stream, &problem);
}

int main(int argc, char **argv)
{
    static unsigned char code[1 << 20];
    FILE *file = argc == 3 ? fopen(argv[2], "rb") : NULL;
    if (!file)
        return 2;
    size_t bytes = fread(code, 1, sizeof code, file);
    fclose(file);
    lk_kernel kernel = lki_kernel_gemm_f16_large;
    lki_build builds[64] = {0};
    for (int i = 0; kernel.builds[i].target; i++) {
        builds[i] = kernel.builds[i];
        builds[i].code = code;
    }
    kernel.builds = builds;
    lk_device *device = NULL;
    bool is_clean = bytes && lk_device_open(argv[1], &device) == LK_OK &&
                    lk_emulator_check(device, true) == LK_OK && multiply(device, &kernel) == LK_OK;
    if (!is_clean)
        fprintf(stderr, "gemm_from_file: %s\n", lk_last_error());
    lk_device_close(device);
    return !is_clean;
}
