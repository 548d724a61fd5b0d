#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "show.cuh"

namespace cg = cooperative_groups;

__device__ int sum_over(cg::thread_group group, int *scratch, int value) {
    int rank = group.thread_rank();
    for (int gap = group.size() / 2; gap > 0; gap /= 2) {
        scratch[rank] = value;
        group.sync();
        if (rank < gap)
            value += scratch[rank + gap];
        group.sync();
    }
    return rank == 0 ? value : -1;
}

__global__ void generic_groups(int *out) {
    extern __shared__ int scratch[];
    cg::thread_block block = cg::this_thread_block();
    int rank = block.thread_rank(), *mine = out + 3 * (block.group_index().x * block.size() + rank);
    mine[0] = sum_over(block, scratch, rank * rank);
    cg::thread_group tile = cg::tiled_partition(block, 16);
    mine[1] = sum_over(tile, scratch + rank - tile.thread_rank(), rank);
    cg::sync(block);
    mine[2] = sum_over(cg::tiled_partition<8>(block), scratch + rank / 8 * 8, block.thread_index().y);
}

struct Pair {
    float low;
    double high;
};

template <int SIZE> __global__ void tiles(int *out) {
    auto tile = cg::tiled_partition<SIZE>(cg::this_thread_block());
    int value = threadIdx.x * 37 % 101, *mine = out + 16 * threadIdx.x;
    *mine++ = tile.shfl(value, 1) + tile.shfl_up(value, 1) + tile.shfl_down(value, 2) + tile.shfl_xor(value, 3);
    *mine++ = tile.any(value > 90) + 2 * tile.all(value > 3);
    *mine++ = tile.ballot(value & 1) ^ tile.match_any(value % 3);
    *mine++ = cg::reduce(tile, value, cg::plus<int>());
    *mine++ = cg::reduce(tile, value, cg::less<int>()) * cg::reduce(tile, value, cg::greater<int>());
    *mine++ = cg::reduce(tile, value, cg::bit_xor<int>());
    *mine++ = __float_as_int(cg::reduce(tile, value / 7.0f, cg::plus<float>()));
    *mine++ = cg::inclusive_scan(tile, value);
    *mine++ = cg::exclusive_scan(tile, value, cg::plus<int>());
    *mine++ = tile.meta_group_rank() * 100 + tile.meta_group_size();
    *mine++ = tile.shfl(Pair{1.0f * value, 2.0 * value}, 2).high;
    *mine++ = cg::invoke_one_broadcast(tile, [&] { return (int)tile.meta_group_rank(); });
}

__global__ void tiles_of_several_warps(int *out) {
    __shared__ cg::block_tile_memory<256> memory;
    __shared__ int values[256];
    auto tile = cg::tiled_partition<128>(cg::this_thread_block(memory));
    values[threadIdx.x] = threadIdx.x * 3;
    tile.sync();
    int neighbour = values[threadIdx.x ^ 127];
    out[threadIdx.x] = cg::reduce(tile, neighbour, cg::plus<int>()) + cg::inclusive_scan(tile, neighbour) +
                       tile.shfl(neighbour, 70) + tile.any(neighbour == 9);
}

__global__ void partitions(int *out) {
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    auto alike = cg::labeled_partition(warp, threadIdx.x % 5);
    auto side = cg::binary_partition(warp, threadIdx.x % 3 == 0);
    out[threadIdx.x] = cg::reduce(alike, (int)threadIdx.x, cg::plus<int>()) * 10000 +
                       cg::exclusive_scan(side, (int)threadIdx.x) * 10 + side.thread_rank();
}

// Which threads are coalesced may vary; that each gets a place of its own does not.
__global__ void aggregated_increment(int *out) {
    if (threadIdx.x % 3 == 1)
        return;
    cg::coalesced_group active = cg::coalesced_threads();
    int first = 0;
    if (active.thread_rank() == 0)
        first = atomicAdd(out, active.size());
    int place = active.shfl(first, 0) + active.thread_rank();
    out[1 + place] = place;
}

__global__ void copy_through_shared(int *out) {
    __shared__ alignas(16) int tile[200];
    auto block = cg::this_thread_block();
    for (int i = threadIdx.x; i < 200; i += blockDim.x)
        out[i] = i * i;
    block.sync();
    cg::memcpy_async(block, tile, out, sizeof tile);
    cg::wait(block);
    out[200 + threadIdx.x] = tile[199 - threadIdx.x];
}

__global__ void smooth(float *a, float *b, int count, int rounds) {
    cg::grid_group grid = cg::this_grid();
    for (int i = grid.thread_rank(); i < count; i += grid.size())
        a[i] = grid.is_valid() ? i * 7 % 64 : -1;
    for (int round = 0; round < rounds; round++) {
        grid.sync();
        for (int i = grid.thread_rank(); i < count; i += grid.size())
            b[i] = (a[(i + 301) % count] + a[(i + count - 1) % count]) / 2;
        float *other = a;
        a = b;
        b = other;
    }
}

int main() {
    SHOW(int, 3 * 128, generic_groups, 2, dim3(16, 4), 64 * sizeof(int));
    SHOW(int, 16 * 64, tiles<4>, 1, 64);
    SHOW(int, 16 * 64, tiles<32>, 1, 64);
    SHOW(int, 256, tiles_of_several_warps, 1, 256);
    SHOW(int, 64, partitions, 1, 64);
    SHOW(int, 300, aggregated_increment, 3, 100);
    SHOW(int, 264, copy_through_shared, 1, 64);

    int supported, per_multiprocessor, multiprocessors, count = 1000, rounds = 5;
    CHECK(cudaDeviceGetAttribute(&supported, cudaDevAttrCooperativeLaunch, 0));
    CHECK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
    CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_multiprocessor, smooth, 128, 0));
    printf("cooperative launches: %d\n", supported);
    for (dim3 grid : {dim3(per_multiprocessor * multiprocessors), dim3(7, 10)}) {
        show_launch<float>("smooth", 2 * count, [&](float *a) {
            float *b = a + count;
            void *arguments[] = {&a, &b, &count, &rounds};
            CHECK(cudaLaunchCooperativeKernel((void *)smooth, grid, 128, arguments));
        });
    }
    show_launch<float>("smooth, by attribute", 2 * count, [&](float *a) {
        cudaLaunchAttribute attributes[2] = {{cudaLaunchAttributeIgnore}, {cudaLaunchAttributeCooperative}};
        attributes[1].val.cooperative = 1;
        cudaLaunchConfig_t configuration = {3, 64, 0, 0, attributes, 2};
        CHECK(cudaLaunchKernelEx(&configuration, smooth, a, a + count, count, rounds));
    });
}
