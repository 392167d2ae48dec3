/* What attention offers to C programs beyond the command's options. */
#include "harness.h"

#include <lanekit/convert.h>

#include <math.h>

/* Heads lie side by side in a row. Every score is 64 * scale, so each visible key counts alike. */
TEST(attention_gives_the_log_of_its_sum)
{
    enum { HEADS = 2, QUERIES = 5, KEYS = 3, ROW = HEADS * 64 };
    lk_f16 ones[QUERIES * ROW], v[KEYS * ROW], out[QUERIES * ROW];
    float lse[HEADS * QUERIES];
    for (int i = 0; i < COUNT(ones); i++)
        ones[i] = LK_CONVERT(lk_f16, 1);
    for (int i = 0; i < KEYS * ROW; i++)
        v[i] = LK_CONVERT(lk_f16, i / ROW * 2 + i % ROW);
    lk_stream *stream = lk_default_stream(device);
    lk_attention_problem p = LK_ATTENTION_PROBLEM;
    p.type = LK_F16;
    p.causal = true;
    p.batch = 1;
    p.heads = HEADS;
    p.q_length = QUERIES;
    p.kv_length = KEYS;
    p.dim = 64;
    p.scale = 0.5F;
    p.q = p.k = on_device(ones, sizeof ones);
    p.v = on_device(v, sizeof v);
    p.out = on_device(NULL, sizeof out);
    p.lse = on_device(NULL, sizeof lse);
    p.v_strides = p.out_strides = (lk_attention_strides){0, 64, ROW};
    OK(lk_attention(stream, &p));
    fetch(out, p.out, sizeof out);
    fetch(lse, p.lse, sizeof lse);
    for (int i = 0; i < QUERIES * ROW; i++) {
        int seen = i / ROW - (QUERIES - KEYS) + 1;
        float got = lse[i % ROW / 64 * QUERIES + i / ROW];
        assert_int_equal(out[i].bits, LK_CONVERT(lk_f16, seen > 0 ? seen - 1 + i % ROW : 0).bits);
        assert_true(seen > 0 ? fabs(got - (32 + log(seen))) < 1e-5 : got == -INFINITY);
    }
    p.out_strides.head = 0;
    p.out_strides.row = 64;
    FAILS(lk_attention(stream, &p), LK_ERROR_INVALID_ARGUMENT, "rows of out overlap");
}

/* Every score is the same, so the output is the mean of V's rows, which hold their own numbers. */
TEST(attention_uses_what_workspace_it_has)
{
    enum { KEYS = 1024, DIM = 8 };
    static lk_f16 v[KEYS * DIM], zeros[KEYS * DIM];
    lk_f16 out[DIM];
    for (int i = 0; i < KEYS * DIM; i++)
        v[i] = LK_CONVERT(lk_f16, i / DIM);
    lk_stream *stream = lk_default_stream(device);
    lk_attention_problem p = LK_ATTENTION_PROBLEM;
    p.type = LK_F16;
    p.batch = p.heads = p.q_length = 1;
    p.kv_length = KEYS;
    p.dim = DIM;
    OK(lk_attention_choose(device, &p));
    assert_true(p.split_keys > 2 && p.workspace_bytes > 0);
    const size_t chosen = p.workspace_bytes;
    p.q = p.k = on_device(zeros, sizeof zeros);
    p.v = on_device(v, sizeof v);
    p.out = on_device(NULL, sizeof out);
    FAILS(lk_attention(stream, &p), LK_ERROR_INVALID_ARGUMENT, "need a workspace");
    p.split_keys = 0;
    for (size_t halves = 0; halves <= 2; halves++) {
        p.workspace_bytes = chosen * halves / 2;
        p.workspace = halves ? on_device(NULL, p.workspace_bytes) : NULL;
        OK(lk_memset(stream, p.out, 0, sizeof out));
        OK(lk_attention(stream, &p));
        fetch(out, p.out, sizeof out);
        for (int i = 0; i < DIM; i++)
            assert_true(lk_to_f32(out[i]) == (KEYS - 1) / 2.0F);
    }
}

DEVICE_TESTS(T(attention_gives_the_log_of_its_sum), T(attention_uses_what_workspace_it_has))
