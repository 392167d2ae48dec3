/* The emulator's models of TMA and its barriers. The copies are in src/emu/models/tensor.c. */
#ifndef LANEKIT_TARGET_NVIDIA_TENSOR_MODELS_H
#define LANEKIT_TARGET_NVIDIA_TENSOR_MODELS_H

#include <lanekit/target/emu/machine.h>

LK_DEVICE void lki_fence_proxy_async(void)
{
}

#define lki_mbarrier_init lk_emu_mbarrier_init
#define lki_mbarrier_arrive_expect_tx lk_emu_mbarrier_arrive
#define lki_mbarrier_try_wait lk_emu_mbarrier_try_wait

LK_DEVICE void lki_cp_async_bulk_tensor_load(char *tile, uint64_t map, int rank, const int *at,
                                             uint64_t *word)
{
    lk_emu_tensor_load(tile, (const struct lk_tensor_map *)(uintptr_t)map, rank, at, word);
}

LK_DEVICE void lki_cp_async_bulk_tensor_store(uint64_t map, int rank, const int *at, char *tile,
                                              bool adds)
{
    lk_emu_tensor_store((const struct lk_tensor_map *)(uintptr_t)map, rank, at, tile, adds);
}

/* The model's stores are done when they start. */
LK_DEVICE void lki_cp_async_bulk_wait_all(void)
{
}

#endif
