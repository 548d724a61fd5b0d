/* The same kernels as kernels.cl. Each takes two inputs, an output and a size. */
#define TILE 16
#define BLOCK 256

extern "C" __global__ void add(const float *a, const float *b, float *out, int n) {
    int stride = blockDim.x * gridDim.x;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride)
        out[i] = a[i] + b[i];
}

extern "C" __global__ void multiply(const float *a, const float *b, float *out, int n) {
    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y;
    int column = blockIdx.x * TILE + x, row = blockIdx.y * TILE + y;
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        a_tile[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0;
        b_tile[y][x] = start + y < n && column < n ? b[(start + y) * n + column] : 0;
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            sum += a_tile[y][k] * b_tile[k][x];
        __syncthreads();
    }
    if (row < n && column < n)
        out[row * n + column] = sum;
}

extern "C" __global__ void reduce(const float *a, const float *b, float *out, int n) {
    __shared__ float sums[BLOCK];
    int t = threadIdx.x, i = blockIdx.x * BLOCK + t;
    sums[t] = i < n ? a[i] : 0;
    __syncthreads();
    for (int gap = BLOCK / 2; gap > 0; gap /= 2) {
        if (t < gap)
            sums[t] += sums[t + gap];
        __syncthreads();
    }
    if (t == 0)
        out[blockIdx.x] = sums[0];
}
