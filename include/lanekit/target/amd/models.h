/* The emulator's models of AMD's instructions. Those that cross lanes are in src/emu/models. */
#ifndef LANEKIT_TARGET_AMD_MODELS_H
#define LANEKIT_TARGET_AMD_MODELS_H

#include <lanekit/target/emu/machine.h>

/* The range check takes each dword of a vector on its own, and a dword that straddles the end is
 * wholly invalid. Returns how many leading bytes are valid. */
LK_DEVICE int lki_buffer_valid_bytes(int bytes, lki_range range, uint32_t voffset, uint32_t soffset)
{
    uint64_t offset = (uint64_t)voffset + (LKI_TRAIT(CHECKS_SCALAR_OFFSET) ? soffset : 0);
    if (LKI_LIKELY(offset + (uint32_t)bytes <= range.bytes))
        return bytes;
    /* The mask also tells gcc that under 16 are left, or it warns of a binding of constant size. */
    return bytes > 4 && offset < range.bytes ? (int)(range.bytes - offset) & 12 : 0;
}

LK_DEVICE void lki_buffer_load(void *to, int bytes, lki_range range, uint32_t voffset,
                               uint32_t soffset, int cache)
{
    (void)cache;
    int valid = lki_buffer_valid_bytes(bytes, range, voffset, soffset);
    const char *from = range.base + voffset + soffset;
    if (LKI_LIKELY(valid == bytes)) {
        lki_read(to, LK_SPACE_GLOBAL, from, bytes, bytes < 4 ? bytes : 4);
    } else {
        lki_words part = {{0}};
        LK_NO_UNROLL
        for (int i = 0; i < valid / 4; i++)
            lki_read(&part.word[i], LK_SPACE_GLOBAL, from + 4 * i, 4, 4);
        LKI_COPY(to, &part, bytes);
    }
}

LK_DEVICE void lki_buffer_store(const void *from, int bytes, lki_range range, uint32_t voffset,
                                uint32_t soffset, int cache)
{
    (void)cache;
    int valid = lki_buffer_valid_bytes(bytes, range, voffset, soffset);
    char *to = range.base + voffset + soffset;
    if (LKI_LIKELY(valid == bytes)) {
        lki_write(LK_SPACE_GLOBAL, to, from, bytes, bytes < 4 ? bytes : 4);
    } else {
        lki_words part;
        LKI_COPY(&part, from, bytes);
        LK_NO_UNROLL
        for (int i = 0; i < valid / 4; i++)
            lki_write(LK_SPACE_GLOBAL, to + 4 * i, &part.word[i], 4, 4);
    }
}

#define LKI_LOADS_INTO_LDS (LK_DIRECT_COPY_BYTES > 0)

/* The wave gives one LDS address, and each lane's bytes follow the lane's before it. */
LK_DEVICE void lki_buffer_load_lds(char *wave_start, int bytes, lki_range range, uint32_t voffset)
{
    lki_words loaded;
    lki_buffer_load(&loaded, bytes, range, voffset, 0, LK_CACHE_DEFAULT);
    lki_write_async(wave_start + lki_thread_id() % LK_WAVE_SIZE * bytes, &loaded, bytes, NULL);
}

#if LKI_HAS_TRANSPOSING_READS
LK_DEVICE void lki_read_transposed(void *to, const void *from, const char *site)
{
    uint64_t bits;
    lki_read(&bits, LK_SPACE_SHARED, from, 8, 8);
    bits = lki_wave_instruction(LKI_WAIT_TRANSPOSE, bits, UINT64_MAX, site);
    LKI_COPY(to, &bits, 8);
}
#endif

LK_DEVICE uint32_t lki_ds_bpermute(int address, uint32_t value, uint64_t members, const char *site)
{
    return lki_exchange(LKI_WAIT_BPERMUTE, value, (uint32_t)address, members, site);
}

LK_DEVICE uint32_t lki_readlane(uint32_t value, int lane, uint64_t members, const char *site)
{
    return lki_exchange(LKI_WAIT_READ_LANE, value, (uint32_t)lane, members, site);
}

LK_DEVICE uint32_t lki_readfirstlane(uint32_t value, uint64_t members, const char *site)
{
    return lki_exchange(LKI_WAIT_READ_FIRST_LANE, value, 0, members, site);
}

LK_DEVICE int lki_known_uniform(int value)
{
    return value;
}

#define LKI_DPP(control, value, members, site) \
    lki_exchange(LKI_OPERATION(LKI_WAIT_DPP, control), value, 0, members, site)

#if LK_IS_RDNA
LK_DEVICE uint32_t lki_permlanex16(uint32_t value, int lane, uint64_t members, const char *site)
{
    return lki_exchange(LKI_OPERATION(LKI_WAIT_PERMLANEX16, lane), value, 0, members, site);
}
#endif

#endif
