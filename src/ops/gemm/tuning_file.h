/* Reads a tuning file into a sorted table. */
#ifndef OPS_GEMM_TUNING_FILE_H
#define OPS_GEMM_TUNING_FILE_H

#include <lanekit/ops.h>

typedef struct lki_tuning_key {
    int64_t type, b_type, scale_block, transpose_a, transpose_b, batch, m, n, k;
} lki_tuning_key;

typedef struct lki_tuning_entry {
    lki_tuning_key key;
    const char *instance; /* NULL for the library's own choice */
    int64_t split_k;      /* zero likewise */
    float octaves[4];     /* the logarithms of the batch, m, n and k */
    size_t line;
} lki_tuning_entry;

/* One allocation. */
typedef struct lki_tuning {
    size_t count;
    bool serves_neighbours; /* Format 1 is for its own shapes alone. */
    lki_tuning_key asked;   /* the latest shape that had no entry, and its answer */
    const lki_tuning_entry *nearest;
    lki_tuning_entry entries[];
} lki_tuning;

lki_tuning_key lki_tuning_key_of(const lk_gemm_problem *problem);
void lki_octaves_of(lki_tuning_key key, float octaves[4]);
/* For qsort and bsearch, over keys or entries. */
int lki_order_tuning_keys(const void *a, const void *b);

/* That instance's present name, if it can run the problem. Any can run NULL. */
const char *lki_gemm_instance_named(const lk_gemm_problem *problem, const char *name);

/* A NULL path gives an empty table. */
lk_status lki_read_tuning(const char *path, const lk_device *device, lki_tuning **table);

#endif
