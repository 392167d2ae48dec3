/* GPT-2 on a device. Matrices and the cache are f16; the residual stream and the logits are f32. */
#ifndef MODEL_H
#define MODEL_H

#include "array.h"

enum { MAX_LAYERS = 64 };

typedef struct norm {
    float *gamma, *beta;
} norm;

typedef struct linear {
    int64_t inputs, outputs;
    lk_f16 *weights; /* outputs x inputs */
    float *bias;
} linear;

typedef struct layer {
    norm before_attention, before_mlp;
    linear qkv, merge, widen, narrow;
    lk_f16 *cache; /* a row of queries, keys and values for each position so far */
} layer;

typedef struct model {
    lk_device *device;
    int64_t layer_count, heads, width, vocabulary, context;
    float *positions;
    layer layers[MAX_LAYERS];
    norm last_norm;
    linear words; /* the embedding, which also gives the logits */

    int64_t *tokens;
    float *stream, *normalized, *logits;
    lk_f16 *narrowed, *hidden;
    void *workspace;
} model;

/* With room for `length` tokens. Closing the device frees it all. */
void load_model(model *m, lk_device *device, const char *folder, int64_t length);
/* Takes in `count` tokens from `first` on. Leaves the logits of the next, and the likeliest as it.
 */
void predict(const model *m, int64_t first, int64_t count);

#endif
