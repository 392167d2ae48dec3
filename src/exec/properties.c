/* The device's properties: those of the product in its target's record, under a name that says that
 * it is simulated. HIP 6 changed the struct, and gave the call a new symbol. */
#include "exec/processors.h"

#include <stdio.h>

typedef struct properties_of_hip_5 {
    char name[256];
    size_t memory_bytes, shared_bytes;
    int registers, wave_size, most_threads, most_block[3], most_grid[3], kilohertz,
        memory_kilohertz, bus_bits;
    size_t constant_bytes;
    int major, minor, processors, cache_bytes, processor_threads, compute_mode, clock_kilohertz;
    uint32_t features;
    int concurrent_kernels, pci[3];
    size_t processor_shared_bytes;
    int is_multi_gpu, maps_host_memory, arch_number;
    char arch_name[256];
    int is_integrated, cooperative[2], textures[7];
    void *flush_registers[2];
    size_t most_pitch, texture_alignments[2];
    int unused[9], has_managed_memory, host_reaches_managed, concurrent_managed, pageable[2];
} properties_of_hip_5;

typedef struct properties_of_hip_6 {
    char name[256], uuid[16], luid[12];
    size_t memory_bytes, shared_bytes;
    int registers, wave_size;
    size_t most_pitch;
    int most_threads, most_block[3], most_grid[3], kilohertz;
    size_t constant_bytes;
    int major, minor;
    size_t texture_alignments[2];
    int overlaps, processors, has_timeout, is_integrated, maps_host_memory, compute_mode,
        textures[40];
    size_t surface_alignment;
    int concurrent_kernels, has_ecc, pci[3], is_tcc, copy_engines, is_unified, memory_kilohertz,
        bus_bits, cache_bytes, persisting_cache_bytes, processor_threads, has_priorities,
        l1_caches[2];
    size_t shared_bytes_of_processor;
    int processor_registers, has_managed_memory, unused[5], concurrent_managed, more_unused[4];
    size_t optional_shared_bytes;
    int host_page_tables, host_reaches_managed, processor_blocks, policy_window;
    size_t reserved_shared_bytes;
    int registers_host_memory, later[107];
    char arch_name[256];
    size_t processor_shared_bytes;
    int clock_kilohertz;
    uint32_t features;
    void *flush_registers[2];
    int last[6];
} properties_of_hip_6;

enum { CLOCK_KILOHERTZ = 100000, BUS_BITS = 4096, PROCESSOR_BLOCKS = 32 };

/* All of hipDeviceArch_t but funnel shifts, extended barriers, surfaces and dynamic parallelism. */
enum { FEATURES = 0x97FF };

/* The bus and its clock multiply to the product's bandwidth. */
#define COMMON_PROPERTIES(arch)                                                                \
    .memory_bytes = the.device->listing->info.memory_bytes,                                    \
    .shared_bytes = (size_t)(arch)->shared_bytes,                                              \
    .processor_shared_bytes = (size_t)(arch)->shared_bytes, .registers = 65536,                \
    .wave_size = (arch)->wave_size, .most_threads = 1024, .most_block = {1024, 1024, 1024},    \
    .most_grid = {INT32_MAX, 65536, 65536}, .kilohertz = 1000 * (arch)->megahertz,             \
    .clock_kilohertz = CLOCK_KILOHERTZ, .bus_bits = BUS_BITS,                                  \
    .memory_kilohertz = (int)(1e6 * (arch)->gigabytes_per_second * 4 / BUS_BITS),              \
    .constant_bytes = INT32_MAX, .major = version_part(0), .minor = version_part(1),           \
    .processors = processor_count(), .cache_bytes = (arch)->cache_mebibytes << 20,             \
    .processor_threads = THREADS_PER_PROCESSOR, .features = FEATURES, .concurrent_kernels = 1, \
    .maps_host_memory = 1, .most_pitch = INT32_MAX, .texture_alignments = {256, 256},          \
    .has_managed_memory = 1, .concurrent_managed = 1

/* A name is gfx, the major version, and a digit each for the minor version and the stepping. */
static int version_part(int which)
{
    const char *digits = the.arch->name + strlen("gfx"), *minor = digits + strlen(digits) - 2;
    return which ? *minor - '0' : minor - digits == 1 ? digits[0] - '0' : 10 + digits[1] - '0';
}

static void write_names(char name[256], char arch_name[256])
{
    snprintf(name, 256, LKI_SIMULATED_GPU " of %s (%s)", the.arch->name, the.arch->product);
    snprintf(arch_name, 256, "%s%s", the.arch->name,
             lki_is_cdna(the.arch) ? ":sramecc+:xnack-" : "");
}

HIP_API hipGetDeviceProperties(properties_of_hip_5 *properties, int device)
{
    ENTER();
    VALID(properties);
    DEMAND(device == 0, hipErrorInvalidDevice);
    *properties = (properties_of_hip_5){
        COMMON_PROPERTIES(the.arch), .arch_number = 100 * version_part(0) + 10 * version_part(1)};
    write_names(properties->name, properties->arch_name);
    return hipSuccess;
}

HIP_API hipGetDevicePropertiesR0000(properties_of_hip_5 *properties, int device)
    __attribute__((alias("hipGetDeviceProperties")));

HIP_API hipGetDevicePropertiesR0600(properties_of_hip_6 *properties, int device)
{
    ENTER();
    VALID(properties);
    DEMAND(device == 0, hipErrorInvalidDevice);
    size_t shared_bytes = (size_t)the.arch->shared_bytes;
    *properties = (properties_of_hip_6){COMMON_PROPERTIES(the.arch),
                                        .overlaps = 1,
                                        .copy_engines = 2,
                                        .is_unified = 1,
                                        .has_priorities = 1,
                                        .shared_bytes_of_processor = shared_bytes,
                                        .optional_shared_bytes = shared_bytes,
                                        .processor_registers = 65536,
                                        .processor_blocks = PROCESSOR_BLOCKS,
                                        .registers_host_memory = 1};
    write_names(properties->name, properties->arch_name);
    return hipSuccess;
}

/* Those that are not listed are zero: textures, peers, cooperative launches and the like. */
HIP_API hipDeviceGetAttribute(int *value, int attribute, int device)
{
    enum { LAST_OF_CUDA = 91, FIRST_OF_AMD = 10000, LAST_OF_AMD = 10020 };
    ENTER();
    properties_of_hip_6 all;
    PASS(hipGetDevicePropertiesR0600(&all, device));
    VALID(value && ((attribute >= 0 && attribute <= LAST_OF_CUDA) ||
                    (attribute >= FIRST_OF_AMD && attribute <= LAST_OF_AMD)));
    const int shared_bytes = the.arch->shared_bytes;
    const int known[][2] = {
        {2, all.copy_engines},
        {3, all.maps_host_memory},
        {5, all.kilohertz},
        {8, all.concurrent_kernels},
        {9, all.concurrent_managed},
        {12, all.overlaps},
        {19, all.cache_bytes},
        {23, all.major},
        {24, all.has_managed_memory},
        {25, all.processor_blocks},
        {26, all.most_block[0]},
        {27, all.most_block[1]},
        {28, all.most_block[2]},
        {29, all.most_grid[0]},
        {30, all.most_grid[1]},
        {31, all.most_grid[2]},
        {56, all.most_threads},
        {57, all.processor_threads},
        {58, (int)all.most_pitch},
        {59, all.bus_bits},
        {60, all.memory_kilohertz},
        {61, all.minor},
        {63, all.processors},
        {71, all.registers},
        {72, all.processor_registers},
        {74, shared_bytes},
        {75, shared_bytes},
        {76, shared_bytes},
        {78, all.has_priorities},
        {81, (int)all.texture_alignments[0]},
        {82, (int)all.texture_alignments[1]},
        {83, (int)all.constant_bytes},
        {85, all.is_unified},
        {87, all.wave_size},
        {90, all.registers_host_memory},
        {10000, all.clock_kilohertz},
        {10002, shared_bytes},
        {10015, all.processors},
        {10017, all.clock_kilohertz},
        {10018, the.arch->chiplets},
        {10019, the.arch->registers},
    };
    *value = 0;
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (known[i][0] == attribute)
            *value = known[i][1];
    return hipSuccess;
}

HIP_API hipDeviceGetName(char *name, int capacity, int device)
{
    ENTER();
    properties_of_hip_5 all;
    VALID(name && capacity > 0);
    PASS(hipGetDeviceProperties(&all, device));
    snprintf(name, (size_t)capacity, "%s", all.name);
    return hipSuccess;
}

HIP_API hipDeviceTotalMem(size_t *bytes, int device)
{
    ENTER();
    VALID(bytes);
    DEMAND(device == 0, hipErrorInvalidDevice);
    *bytes = the.device->listing->info.memory_bytes;
    return hipSuccess;
}

HIP_API hipDeviceComputeCapability(int *major, int *minor, int device)
{
    ENTER();
    VALID(major && minor);
    DEMAND(device == 0, hipErrorInvalidDevice);
    *major = version_part(0);
    *minor = version_part(1);
    return hipSuccess;
}
