enum { GROUP = 128 };

/* GROUP neighbouring k's of one column of B share these: q stands for (q - zero) * scale. */
typedef struct {
    float scale, zero;
} quantisation;
