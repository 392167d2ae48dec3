enum { THREADS = 256, WIDTH = 4, TILE = THREADS * WIDTH };

typedef struct {
    const float *in;
    float *out;
    int n;
} reverse_args;
