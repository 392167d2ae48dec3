/* What a program can ask about a kernel. */
#include "exec/modules.h"
#include "exec/processors.h"

typedef struct function_attributes {
    int binary_version, cache_mode;
    size_t constant_bytes, private_bytes;
    int most_dynamic_shared_bytes, most_threads, registers, carveout, ptx_version;
    size_t shared_bytes;
} function_attributes;

static function_attributes attributes_of(const hip_function *function)
{
    const kernel_metadata *metadata = &function->metadata;
    return (function_attributes){.private_bytes = metadata->private_bytes,
                                 .most_dynamic_shared_bytes =
                                     the.arch->shared_bytes - (int)metadata->shared_bytes,
                                 .most_threads = (int)metadata->most_threads,
                                 .registers = (int)metadata->vector_registers,
                                 .shared_bytes = metadata->shared_bytes};
}

HIP_API hipFuncGetAttributes(function_attributes *attributes, const void *stub)
{
    ENTER();
    hip_function *function;
    VALID(attributes);
    PASS(find_registered_function(stub, &function));
    *attributes = attributes_of(function);
    return hipSuccess;
}

HIP_API hipFuncGetAttribute(int *value, unsigned attribute, hip_function *function)
{
    ENTER();
    DEMAND(is_handle(FUNCTION, function), hipErrorInvalidHandle);
    function_attributes all = attributes_of(function);
    const int values[] = {all.most_threads,
                          (int)all.shared_bytes,
                          (int)all.constant_bytes,
                          (int)all.private_bytes,
                          all.registers,
                          all.ptx_version,
                          all.binary_version,
                          all.cache_mode,
                          all.most_dynamic_shared_bytes,
                          all.carveout};
    VALID(value && attribute < sizeof values / sizeof *values);
    *value = values[attribute];
    return hipSuccess;
}

/* AMD's GPUs have nothing to set: a kernel may always use all of the LDS. */
HIP_API hipFuncSetAttribute(const void *stub, int attribute, int value)
{
    enum { MOST_DYNAMIC_SHARED_BYTES = 8, CARVEOUT = 9 };
    ENTER();
    function_attributes all;
    PASS(hipFuncGetAttributes(&all, stub));
    VALID(attribute == CARVEOUT || (attribute == MOST_DYNAMIC_SHARED_BYTES && value >= 0 &&
                                    value <= all.most_dynamic_shared_bytes));
    return hipSuccess;
}

HIP_API hipFuncSetCacheConfig(const void *stub, unsigned setting)
{
    ENTER();
    VALID(setting <= 3);
    return find_registered_function(stub, &(hip_function *){NULL});
}

HIP_API hipFuncSetSharedMemConfig(const void *stub, unsigned setting)
    __attribute__((alias("hipFuncSetCacheConfig")));

/* The registers of RDNA are those of its smallest chips. */
static int threads_that_registers_allow(const hip_function *function)
{
    bool is_cdna = lki_is_cdna(the.arch), is_first = the.arch->family == LK_FAMILY_CDNA1;
    unsigned file = is_first  ? 256
                    : is_cdna ? 512
                              : 1024,
             granule = is_first  ? 4
                       : is_cdna ? 8
                                 : 16;
    unsigned used = function->metadata.vector_registers,
             granules = used ? (used - 1) / granule + 1 : 1;
    int threads = (int)(file / granule / granules) * SIMDS_PER_PROCESSOR * the.arch->wave_size;
    return threads < THREADS_PER_PROCESSOR ? threads : THREADS_PER_PROCESSOR;
}

static int whole_waves(int threads)
{
    return (threads + the.arch->wave_size - 1) / the.arch->wave_size * the.arch->wave_size;
}

HIP_API hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, hip_function *function,
                                                           int threads, size_t shared_bytes)
{
    ENTER();
    VALID(blocks && is_handle(FUNCTION, function) && threads > 0);
    size_t all_shared = shared_bytes + function->metadata.shared_bytes;
    *blocks = threads > LK_MAX_BLOCK_THREADS
                  ? 0
                  : threads_that_registers_allow(function) / whole_waves(threads);
    if (all_shared && (size_t)the.arch->shared_bytes / all_shared < (size_t)*blocks)
        *blocks = (int)((size_t)the.arch->shared_bytes / all_shared);
    return hipSuccess;
}

HIP_API hipModuleOccupancyMaxPotentialBlockSize(int *blocks, int *threads, hip_function *function,
                                                size_t shared_bytes, int limit)
{
    ENTER();
    VALID(blocks && threads && is_handle(FUNCTION, function));
    int most =
        whole_waves(limit > 0 && limit < LK_MAX_BLOCK_THREADS ? limit : LK_MAX_BLOCK_THREADS);
    int allowed = threads_that_registers_allow(function);
    *threads = most < allowed ? most : allowed;
    PASS(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, *threads,
                                                            shared_bytes));
    *blocks *= processor_count();
    return hipSuccess;
}

HIP_API hipOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *stub, int threads,
                                                     size_t shared_bytes)
{
    ENTER();
    hip_function *function;
    PASS(find_registered_function(stub, &function));
    return hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads,
                                                              shared_bytes);
}

HIP_API hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *stub,
                                                              int threads, size_t shared_bytes,
                                                              unsigned flags)
{
    VALID(flags <= 1);
    return hipOccupancyMaxActiveBlocksPerMultiprocessor(blocks, stub, threads, shared_bytes);
}

HIP_API hipOccupancyMaxPotentialBlockSize(int *blocks, int *threads, const void *stub,
                                          size_t shared_bytes, int limit)
{
    ENTER();
    hip_function *function;
    PASS(find_registered_function(stub, &function));
    return hipModuleOccupancyMaxPotentialBlockSize(blocks, threads, function, shared_bytes, limit);
}
