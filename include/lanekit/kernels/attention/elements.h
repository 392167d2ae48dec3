/* Vectors of eight elements, as words and widened from fp8. */

/* The bits of eight elements. Those of an fp8 fill the first two words. */
typedef LK_STATIC_BUFFER(uint32_t, 4) ATTENTION_OWN(words);

LK_DEVICE bool ATTENTION_OWN(has_fp8)(attention_plan plan)
{
    return plan->kv_type != LK_TYPE_OF(LK_ATTENTION_TYPE);
}

/* Every fp8 value is exact in f16 and in bf16. */
LK_DEVICE void ATTENTION_OWN(widen)(ATTENTION_OWN(words) * words, bool is_fnuz)
{
    /* With the words hidden at both ends, conversions in software are not all under way at once. */
    LK_STATIC_FOR (i, 2)
        LK_AT(*words, i) = (uint32_t)lk_from_here((int)LK_AT(*words, i));
    LK_STATIC_BUFFER(lk_e4m3, 8) ocp;
    LK_STATIC_BUFFER(lk_e4m3fnuz, 8) fnuz;
    LK_STATIC_FOR (i, 8)
        LK_AT(ocp, i).bits = LK_AT(fnuz, i).bits = (uint8_t)(LK_AT(*words, i / 4) >> i % 4 * 8);
    LK_STATIC_BUFFER(float, 8) exact;
    if (is_fnuz)
        LK_CONVERT_EACH(exact, fnuz);
    else
        LK_CONVERT_EACH(exact, ocp);
    LK_STATIC_BUFFER(uint32_t, 8) bits;
    __builtin_memcpy(&bits, &exact, sizeof bits);
    LK_STATIC_BUFFER(lk_f16, 8) halves;
    LK_CONVERT_EACH(halves, exact);
    LK_STATIC_FOR (i, 4) {
        uint32_t f16 = LK_AT(halves, 2 * i).bits | (uint32_t)LK_AT(halves, 2 * i + 1).bits << 16;
        uint32_t bf16 = LK_AT(bits, 2 * i) >> 16 | (LK_AT(bits, 2 * i + 1) & 0xFFFF0000);
        bool is_bf16 = LK_TYPE_OF(LK_ATTENTION_TYPE) == LK_BF16;
        LK_AT(*words, i) = (uint32_t)lk_from_here((int)(is_bf16 ? bf16 : f16));
    }
    lk_schedule_barrier();
}

LK_DEVICE attention_vector ATTENTION_OWN(elements_of)(ATTENTION_OWN(words) words)
{
    attention_vector elements;
    __builtin_memcpy(&elements, &words, sizeof elements);
    return elements;
}
