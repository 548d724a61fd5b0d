/* The same kernels as kernels.cu, for Oclgrind. */
#define TILE 16
#define BLOCK 256

kernel void add(global const float *a, global const float *b, global float *out, int n) {
    int stride = get_global_size(0);
    for (int i = get_global_id(0); i < n; i += stride)
        out[i] = a[i] + b[i];
}

kernel void multiply(global const float *a, global const float *b, global float *out, int n) {
    local float a_tile[TILE][TILE], b_tile[TILE][TILE];
    int x = get_local_id(0), y = get_local_id(1);
    int column = get_group_id(0) * TILE + x, row = get_group_id(1) * TILE + y;
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        a_tile[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0;
        b_tile[y][x] = start + y < n && column < n ? b[(start + y) * n + column] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++)
            sum += a_tile[y][k] * b_tile[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < n && column < n)
        out[row * n + column] = sum;
}

kernel void reduce(global const float *a, global const float *b, global float *out, int n) {
    local float sums[BLOCK];
    int t = get_local_id(0), i = get_group_id(0) * BLOCK + t;
    sums[t] = i < n ? a[i] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int gap = BLOCK / 2; gap > 0; gap /= 2) {
        if (t < gap)
            sums[t] += sums[t + gap];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (t == 0)
        out[get_group_id(0)] = sums[0];
}
