#include "model.h"
#include "embed.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

LK_DECLARE_KERNEL(embed);

enum { WORKSPACE_BYTES = 4 << 20 };

static void *allocate(const model *m, int64_t count, size_t element)
{
    void *pointer;
    check(lk_malloc(m->device, (size_t)count * element, LK_ALIGN_DEFAULT, &pointer));
    return pointer;
}

static void *upload(const model *m, array host)
{
    void *pointer = allocate(m, 1, host.bytes);
    check(lk_upload(lk_default_stream(m->device), pointer, host.data, host.bytes));
    free(host.data);
    return pointer;
}

static void *load_part(const model *m, const char *folder, int index, const char *part,
                       const char *kind, int64_t rows, int64_t columns)
{
    char name[64];
    if (index < 0)
        snprintf(name, sizeof name, "%s.%s", part, kind);
    else
        snprintf(name, sizeof name, "h.%d.%s.%s", index, part, kind);
    return upload(m, read_array(folder, name, rows == 1 ? LK_F32 : LK_F16, rows, columns));
}

static norm load_norm(const model *m, const char *folder, int index, const char *part)
{
    return (norm){load_part(m, folder, index, part, "weight", 1, m->width),
                  load_part(m, folder, index, part, "bias", 1, m->width)};
}

static linear load_linear(const model *m, const char *folder, int index, const char *part,
                          int64_t inputs, int64_t outputs)
{
    return (linear){inputs, outputs, load_part(m, folder, index, part, "weight", outputs, inputs),
                    load_part(m, folder, index, part, "bias", 1, outputs)};
}

void load_model(model *m, lk_device *device, const char *folder, int64_t length)
{
    array sizes = read_array(folder, "layers_and_heads", LK_I64, 1, 2);
    array words = read_array(folder, "wte.weight", LK_F16, ANY, ANY);
    array positions = read_array(folder, "wpe.weight", LK_F32, ANY, words.columns);
    const int64_t *size = sizes.data, width = words.columns;
    *m = (model){.device = device,
                 .layer_count = size[0],
                 .heads = size[1],
                 .width = width,
                 .vocabulary = words.rows,
                 .context = positions.rows};
    free(sizes.data);
    if (m->layer_count > MAX_LAYERS || m->heads < 1 || width % m->heads != 0)
        fail("the model has over %d layers, or heads that do not divide its width", MAX_LAYERS);
    if (length > m->context)
        fail("%" PRId64 " tokens are more than the model's %" PRId64, length, m->context);
    m->words = (linear){width, m->vocabulary, upload(m, words), NULL};
    m->positions = upload(m, positions);
    for (int i = 0; i < m->layer_count; i++)
        m->layers[i] = (layer){load_norm(m, folder, i, "ln_1"),
                               load_norm(m, folder, i, "ln_2"),
                               load_linear(m, folder, i, "attn.c_attn", width, 3 * width),
                               load_linear(m, folder, i, "attn.c_proj", width, width),
                               load_linear(m, folder, i, "mlp.c_fc", width, 4 * width),
                               load_linear(m, folder, i, "mlp.c_proj", 4 * width, width),
                               allocate(m, length * 3 * width, sizeof(lk_f16))};
    m->last_norm = load_norm(m, folder, -1, "ln_f");
    m->tokens = allocate(m, length, sizeof(int64_t));
    m->stream = allocate(m, length * width, sizeof(float));
    m->normalized = allocate(m, length * width, sizeof(float));
    m->narrowed = allocate(m, length * width, sizeof(lk_f16));
    m->hidden = allocate(m, length * 4 * width, sizeof(lk_f16));
    m->logits = allocate(m, m->vocabulary, sizeof(float));
    m->workspace = allocate(m, WORKSPACE_BYTES, 1);
}

/* Into m->narrowed. */
static void normalize(const model *m, norm by, const float *in, int64_t rows)
{
    lk_stream *stream = lk_default_stream(m->device);
    check(
        lk_layernorm(stream, LK_F32, m->normalized, in, by.gamma, by.beta, rows, m->width, 1e-5F));
    check(lk_convert(stream, LK_F16, m->narrowed, LK_F32, m->normalized, rows * m->width));
}

/* `rest` holds what differs from use to use: the output, and what is fused. */
static void apply(const model *m, linear by, const lk_f16 *in, int64_t rows, lk_gemm_problem rest)
{
    lk_gemm_problem p = LK_GEMM_PROBLEM;
    p.type = LK_F16;
    p.m = rows;
    p.n = by.outputs;
    p.k = by.inputs;
    p.a = in;
    p.b = by.weights;
    p.transpose_b = true;
    p.bias = by.bias;
    p.c = rest.c;
    p.out_type = rest.out_type;
    p.beta = rest.beta;
    p.activation = rest.activation;
    p.workspace = m->workspace;
    p.workspace_bytes = WORKSPACE_BYTES;
    check(lk_gemm(lk_default_stream(m->device), &p));
}

/* Into m->narrowed. The strides pick the heads out of the cache where they lie. */
static void attend(const model *m, const lk_f16 *cache, int64_t first, int64_t count)
{
    lk_attention_problem p = LK_ATTENTION_PROBLEM;
    p.type = LK_F16;
    p.causal = true;
    p.batch = 1;
    p.heads = m->heads;
    p.dim = m->width / m->heads;
    p.q_length = count;
    p.kv_length = first + count;
    p.q = cache + first * 3 * m->width;
    p.k = cache + m->width;
    p.v = cache + 2 * m->width;
    p.out = m->narrowed;
    p.q_strides = p.k_strides = p.v_strides = (lk_attention_strides){0, p.dim, 3 * m->width};
    p.out_strides = (lk_attention_strides){0, p.dim, m->width};
    check(lk_attention(lk_default_stream(m->device), &p));
}

void predict(const model *m, int64_t first, int64_t count)
{
    lk_stream *stream = lk_default_stream(m->device);
    embed_args args = {m->stream,    m->tokens,  m->words.weights,
                       m->positions, (int)first, (int)m->width};
    check(lk_launch(stream, &embed, lk_grid_1d(count), &args, sizeof args));
    const lk_gemm_problem onto_stream = {.c = m->stream, .out_type = LK_F32, .beta = 1};
    for (const layer *l = m->layers; l < m->layers + m->layer_count; l++) {
        normalize(m, l->before_attention, m->stream, count);
        apply(m, l->qkv, m->narrowed, count,
              (lk_gemm_problem){.c = l->cache + first * 3 * m->width});
        attend(m, l->cache, first, count);
        apply(m, l->merge, m->narrowed, count, onto_stream);

        normalize(m, l->before_mlp, m->stream, count);
        apply(m, l->widen, m->narrowed, count,
              (lk_gemm_problem){.c = m->hidden, .activation = LK_ACTIVATION_GELU_TANH});
        apply(m, l->narrow, m->hidden, count, onto_stream);
    }
    normalize(m, m->last_norm, m->stream + (count - 1) * m->width, 1);
    apply(m, m->words, m->narrowed, 1, (lk_gemm_problem){.c = m->logits, .out_type = LK_F32});
    check(lk_reduce_rows(stream, LK_REDUCE_ARGMAX, LK_F32, m->tokens + first + count, m->logits, 1,
                         m->vocabulary));
}
