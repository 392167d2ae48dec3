/* The same kernels as kernels.c. */
#define ARGUMENTS global const float *a, global const float *b, global float *c, int n

kernel void saxpy(ARGUMENTS)
{
    int at = get_global_id(0);
    if (at < n)
        c[at] = 2 * a[at] + b[at];
}

kernel void tree_sum(ARGUMENTS)
{
    local float sums[256];
    int thread = get_local_id(0), block = get_group_id(0);
    sums[thread] = a[block * 256 + thread];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = 128; step > 0; step /= 2) {
        if (thread < step)
            sums[thread] += sums[thread + step];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (thread == 0)
        c[block] = sums[0];
}

kernel void transpose(ARGUMENTS)
{
    local float tile[32 * 33];
    int thread = get_local_id(0), block = get_group_id(0), x = thread & 31, y = thread >> 5;
    int top = block / (n / 32) * 32, left = block * 32 - top * (n / 32);
    for (int i = 0; i < 32; i += 8)
        tile[(y + i) * 33 + x] = a[(top + y + i) * n + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < 32; i += 8)
        c[(left + y + i) * n + top + x] = tile[x * 33 + y + i];
}

kernel void sgemm(ARGUMENTS)
{
    local float a_tile[256], b_tile[256];
    int thread = get_local_id(0), block = get_group_id(0), x = thread & 15, y = thread >> 4;
    int top = block / (n / 16) * 16, row = top + y, column = block * 16 - top * (n / 16) + x;
    float sum = 0;
    for (int first = 0; first < n; first += 16) {
        a_tile[y * 16 + x] = a[row * n + first + x];
        b_tile[y * 16 + x] = b[(first + y) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 16; k++)
            sum += a_tile[y * 16 + k] * b_tile[k * 16 + x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + column] = sum;
}
