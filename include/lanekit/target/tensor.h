/* The tensor unit. Every thread calls these functions, and thread 0 gives the instructions. A
 * target without such a unit has nothing to do in them. */
#ifndef LANEKIT_TARGET_TENSOR_H
#define LANEKIT_TARGET_TENSOR_H

#include <lanekit/target/target.h>
#include <lanekit/tensor_map.h>

/* What TMA fills with when it is asked for NaN, which is one in f16, bf16, f32 and f64. NVIDIA does
 * not give the bits; others have measured them on Blackwell. */
#define LKI_TMA_NAN UINT64_C(0x7FF77FF77FF77FF7)

#if LKI_ON_GPU && !LK_IS_NVIDIA
/* Once an argument's address is taken, clang keeps a copy in scratch. So the original is found by
 * its hash instead. */
LK_DEVICE uint64_t lki_map_address(const lk_tensor_map *map)
{
    if (!__builtin_amdgcn_is_private((const __attribute__((address_space(0))) void *)map))
        return (uint64_t)map;
    const __attribute__((address_space(4))) uint64_t *word =
        (const __attribute__((address_space(4))) uint64_t *)__builtin_amdgcn_kernarg_segment_ptr();
    while (*word != map->lki_encoded[0])
        word += 16;
    return (uint64_t)word;
}
#else
LK_DEVICE uint64_t lki_map_address(const lk_tensor_map *map)
{
    return (uint64_t)(uintptr_t)map;
}
#endif

#if LK_HAS_TENSOR_UNIT

#ifdef LKI_EMULATE
#include <lanekit/target/nvidia/tensor_models.h>
#else
#include <lanekit/target/nvidia/ptx_tensor.h>
#endif

LK_DEVICE void lki_tma_start_barrier(uint64_t *word, int arrivals, const char *site)
{
    if (lki_thread_id() == 0) {
        lki_mbarrier_init(word, arrivals);
        lki_fence_proxy_async();
    }
    lki_barrier(site);
}

LK_DEVICE void lki_tma_load(char *tile, const lk_tensor_map *map, const int *corner, uint64_t *word)
{
    if (lki_thread_id() == 0) {
        lki_fence_proxy_async();
        lki_mbarrier_arrive_expect_tx(word, map->lki_box_bytes);
        lki_cp_async_bulk_tensor_load(tile, lki_map_address(map), map->rank, corner, word);
    }
}

/* Stands in for a load that the threads have made themselves. */
LK_DEVICE void lki_tma_arrive(uint64_t *word)
{
    if (lki_thread_id() == 0)
        lki_mbarrier_arrive_expect_tx(word, 0);
}

LK_DEVICE void lki_tma_wait(uint64_t *word, int phase)
{
    while (!lki_mbarrier_try_wait(word, phase))
        continue;
}

LK_DEVICE void lki_tma_fence(void)
{
    lki_fence_proxy_async();
}

LK_DEVICE void lki_tma_store(const lk_tensor_map *map, const int *corner, char *tile, bool adds)
{
    if (lki_thread_id() == 0)
        lki_cp_async_bulk_tensor_store(lki_map_address(map), map->rank, corner, tile, adds);
}

LK_DEVICE void lki_tma_wait_for_stores(void)
{
    if (lki_thread_id() == 0)
        lki_cp_async_bulk_wait_all();
}

#else

#define lki_tma_start_barrier(word, arrivals, site) ((void)(site))
#define lki_tma_load(tile, map, corner, word) ((void)0)
#define lki_tma_arrive(word) ((void)0)
#define lki_tma_wait(word, phase) ((void)0)
#define lki_tma_fence() ((void)0)
#define lki_tma_store(map, corner, tile, adds) ((void)0)
#define lki_tma_wait_for_stores() ((void)0)

#endif

#endif
