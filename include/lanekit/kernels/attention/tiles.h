/* How a step's keys and values lie in LDS. What is past the last key or the head's size is zero. */

LK_DEVICE lk_tile ATTENTION_OWN(key_tile)(void)
{
    return lk_mma_operand_tile(LK_ATTENTION_TYPE, ATTENTION_KEYS, LK_ATTENTION_DIM);
}

/* The matrix cores sum along the keys, so V is transposed as it is stored, unless LDS can transpose
 * as it is read. The swizzle's upper digits spread the stores of neighbouring lanes, which are 8
 * rows apart, over the banks. Its lower digits then do so for the operands' loads. */
LK_DEVICE lk_tile ATTENTION_OWN(value_tile)(void)
{
    if (LK_HAS_TRANSPOSING_READS)
        return lk_transposed_operand_tile(LK_ATTENTION_TYPE, ATTENTION_KEYS, LK_ATTENTION_DIM);
    uint32_t first = ATTENTION_KEYS == 64 ? 4 : 0; /* Two rows of 32 keys span the banks. */
    uint32_t low = LK_IS_CDNA         ? 0x20 | first
                   : LK_IS_NVIDIA     ? first
                   : LK_MMA_RUNS == 2 ? 0x12
                                      : 0x120 | first;
    return lk_tile_swizzled(LK_ATTENTION_DIM, ATTENTION_KEYS, 2, 0x124000 | low);
}

/* A stage of LDS holds a step's keys, and then its values. */
LK_DEVICE attention_lds ATTENTION_OWN(keys_in)(attention_lds stage)
{
    return lk_window(stage, 0, ATTENTION_TILE);
}

LK_DEVICE attention_lds ATTENTION_OWN(values_in)(attention_lds stage)
{
    return lk_window(stage, ATTENTION_TILE, ATTENTION_TILE);
}
