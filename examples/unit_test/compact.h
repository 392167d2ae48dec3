enum { THREADS = 128 };

typedef struct {
    const int *in;
    int *out;
    int *counts; /* one per block */
    int n;
} compact_args;
