/* PROGRAM KERNEL N SECONDS: runs a kernel for about that long, and at least once, checks its
 * result, and prints the best nanoseconds per GPU thread, the bytes of shadow memory and the peak
 * resident KiB. N is the elements or, for transpose and sgemm, the matrix's side. */
#include "workload.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* Not getrusage, whose peak includes that of the process that started this one. */
static long peak_resident_kib(void)
{
    char line[128];
    long peak = 0;
    FILE *status = fopen("/proc/self/status", "r");
    while (status && !peak && fgets(line, sizeof line, status))
        peak = strncmp(line, "VmHWM:", 6) == 0 ? strtol(line + 6, NULL, 10) : 0;
    if (status)
        fclose(status);
    return peak;
}

static bool is(const workload *work, const char *kernel)
{
    return strcmp(work->kernel, kernel) == 0;
}

/* The inputs are small integers, so every order of summing gives the same float. */
static float expected(const workload *work, size_t at)
{
    const float *a = work->host.a, *b = work->host.b;
    size_t n = (size_t)work->host.n, run = is(work, "tree_sum") ? THREADS : 64;
    float sum = 0;
    if (is(work, "saxpy"))
        return 2 * a[at] + b[at];
    if (is(work, "transpose"))
        return a[at % n * n + at / n];
    for (size_t k = 0; is(work, "sgemm") && k < n; k++)
        sum += a[at / n * n + k] * b[k * n + at % n];
    for (size_t i = at * run; !is(work, "sgemm") && i < (at + 1) * run && i < n; i++)
        sum += a[i];
    return sum;
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: PROGRAM KERNEL N SECONDS\n", stderr);
        return 2;
    }
    int n = (int)strtol(argv[2], NULL, 10);
    workload work = {.kernel = argv[1]};
    work.elements =
        is(&work, "transpose") || is(&work, "sgemm") ? (size_t)n * (size_t)n : (size_t)n;
    work.blocks = (int)(work.elements / THREADS / (is(&work, "transpose") ? 4 : 1));
    float *memory = calloc(3 * work.elements, sizeof *memory);
    if (!memory)
        return 2;
    for (size_t i = 0; i < 2 * work.elements; i++)
        memory[i] = (float)(i * 7 % 13);
    work.host = (workload_args){memory, memory + work.elements, memory + 2 * work.elements, n};

    prepare(&work);
    double best = INFINITY, end = now() + strtod(argv[3], NULL);
    do {
        double start = now();
        run_once(&work);
        best = fmin(best, now() - start);
    } while (now() < end);
    size_t shadow = finish(&work), wrong = 0;
    for (size_t at = 0; at < work.elements; at++)
        wrong += work.host.c[at] != expected(&work, at);
    free(memory);
    if (wrong) {
        fprintf(stderr, "%s: %zu results are wrong\n", work.kernel, wrong);
        return 1;
    }
    printf("%g %zu %ld\n", best * 1e9 / work.blocks / THREADS, shadow, peak_resident_kib());
    return 0;
}
