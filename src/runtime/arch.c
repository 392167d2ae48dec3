#include "runtime/arch.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define CAPABILITIES(F)                                                                           \
    .family = LK_FAMILY_##F, .wave_size = LKI_##F##_WAVE_SIZE,                                    \
    .shared_bytes = LKI_##F##_SHARED_BYTES, .shared_array_bytes = LKI_##F##_SHARED_ARRAY_BYTES,   \
    .banks = LKI_##F##_BANKS, .cache_line = LKI_##F##_CACHE_LINE, .chiplets = LKI_##F##_CHIPLETS, \
    .registers = LKI_##F##_REGISTERS, .matrix = LKI_##F##_MATRIX, .fp8 = LKI_##F##_FP8,           \
    .copy_bytes = LKI_##F##_COPY_BYTES, .adds = LKI_##F##_ADDS, .word3 = LKI_##F##_WORD3,         \
    .load_bits = {LKI_##F##_LOAD_BITS}, .store_bits = {LKI_##F##_STORE_BITS},                     \
    .checks_scalar_offset = LKI_##F##_CHECKS_SCALAR_OFFSET, .has_clusters = LKI_##F##_CLUSTERS,   \
    .has_tensor_unit = LKI_##F##_TENSOR_UNIT
#define BUILD(F, processor, number, version) \
    .build = (processor), .build_machine = (number), CAPABILITIES(F)
#define ROW(chip, shared_build, number, example, units, gigahertz, mebibytes, bandwidth, ...) \
    {.name = #chip,                                                                           \
     .machine = (number),                                                                     \
     .product = (example),                                                                    \
     .compute_units = (units),                                                                \
     .megahertz = (int)(1000 * (gigahertz) + 0.5),                                            \
     .gigabytes_per_second = (bandwidth),                                                     \
     .cache_mebibytes = (mebibytes),                                                          \
     LKI_APPLY(BUILD, LKI_BUILD_##shared_build)},
const lki_arch lki_archs[LKI_ARCH_COUNT] = {LKI_TARGETS(ROW)};

static bool are_features(const char *text)
{
    while (*text == ':') {
        const char *start = ++text;
        while (isalpha((unsigned char)*text))
            text++;
        if (text == start || (*text != '+' && *text != '-'))
            return false;
        text++;
    }
    return !*text;
}

const lki_arch *lki_arch_named(const char *name)
{
    for (const lki_arch *arch = lki_archs; arch < lki_archs + LKI_ARCH_COUNT; arch++)
        if (strncasecmp(name, arch->name, strlen(arch->name)) == 0 &&
            are_features(name + strlen(arch->name)))
            return arch;
    return NULL;
}
