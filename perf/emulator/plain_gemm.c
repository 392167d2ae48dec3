/* plain_gemm N: the float i-k-j loop that the emulated GEMM is held against. */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    size_t n = argc == 2 ? strtoul(argv[1], NULL, 10) : 0;
    float *a = n ? calloc(3 * n * n, sizeof *a) : NULL;
    if (!a)
        return 2;
    float *b = a + n * n, *c = b + n * n;
    for (size_t i = 0; i < 2 * n * n; i++)
        a[i] = (float)(i % 7);
    for (size_t i = 0; i < n; i++)
        for (size_t k = 0; k < n; k++)
            for (size_t j = 0; j < n; j++)
                c[i * n + j] += a[i * n + k] * b[k * n + j];
    printf("%g\n", c[n * n - 1]);
    free(a);
    return 0;
}
