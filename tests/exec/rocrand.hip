/* rocRAND's generators, whose kernels are in Debian's shared library. */
#include "cases.h"

#include <rocrand/rocrand.h>

enum { N = 1 << 16 };

static rocrand_generator new_generator(rocrand_rng_type type)
{
    rocrand_generator generator;
    EXPECT(!rocrand_create_generator(&generator, type));
    return generator;
}

/* The first words for a zero key and counter are among Random123's known answers. */
CASE(philox)
{
    rocrand_generator generator = new_generator(ROCRAND_RNG_PSEUDO_PHILOX4_32_10);
    unsigned *out = allocate<unsigned>(N);
    EXPECT(!rocrand_set_seed(generator, 0) && !rocrand_generate(generator, out, N));
    EXPECT(download(out, 4) ==
           std::vector<unsigned>({0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
    EXPECT(!rocrand_destroy_generator(generator));
}

/* The first dimension is van der Corput's sequence, in the order of the Gray code. */
CASE(sobol)
{
    rocrand_generator generator = new_generator(ROCRAND_RNG_QUASI_SOBOL32);
    unsigned *out = allocate<unsigned>(N), index = 0;
    EXPECT(!rocrand_generate(generator, out, N));
    for (unsigned value : download(out, N)) {
        EXPECT(value == __builtin_bitreverse32(index ^ index >> 1));
        index++;
    }
}

template <class T> static void expect_moments(const T *memory, double mean, double variance)
{
    double sum = 0, squares = 0;
    for (T value : download(memory, N))
        sum += value, squares += (value - mean) * (value - mean);
    EXPECT(std::abs(sum / N - mean) < 5 * std::sqrt(variance / N));
    EXPECT(std::abs(squares / N / variance - 1) < 0.03);
}

static void expect_distributions(rocrand_rng_type type)
{
    rocrand_generator generator = new_generator(type);
    float *uniform = allocate<float>(N);
    double *normal = allocate<double>(N);
    unsigned *counts = allocate<unsigned>(N);
    EXPECT(!rocrand_generate_uniform(generator, uniform, N));
    EXPECT(!rocrand_generate_normal_double(generator, normal, N, 3, 2));
    EXPECT(!rocrand_generate_poisson(generator, counts, N, 7));
    expect_moments(uniform, 0.5, 1.0 / 12);
    expect_moments(normal, 3, 4);
    expect_moments(counts, 7, 7);
}

CASE(philox_distributions)
{
    expect_distributions(ROCRAND_RNG_PSEUDO_PHILOX4_32_10);
}

CASE(mtgp_distributions)
{
    expect_distributions(ROCRAND_RNG_PSEUDO_MTGP32);
}

CASE(xorwow_distributions)
{
    expect_distributions(ROCRAND_RNG_PSEUDO_XORWOW);
}

CASE(mrg_distributions)
{
    expect_distributions(ROCRAND_RNG_PSEUDO_MRG32K3A);
}
