// What orders the lanes of a warp: __syncwarp, for the lanes of its mask, and nothing else.
#include <cooperative_groups.h>

namespace cg = cooperative_groups;

__global__ void acrossHalves(int *out)
{
    __shared__ int s[64];
    s[threadIdx.x] = out[threadIdx.x];
    __syncwarp(threadIdx.x % 32 < 16 ? 0x0000ffffu : 0xffff0000u);
    out[threadIdx.x] = s[threadIdx.x ^ 16]; // expect: shared-race
}

__global__ void withinHalves(int *out)
{
    __shared__ int s[64];
    s[threadIdx.x] = out[threadIdx.x];
    __syncwarp(0xffffu << (threadIdx.x & 16));
    out[threadIdx.x] = s[threadIdx.x ^ 15];
}

__global__ void acrossTiles(int *out)
{
    __shared__ int s[64];
    auto tile = cg::tiled_partition<8>(cg::this_thread_block());
    s[threadIdx.x] = out[threadIdx.x];
    tile.sync();
    out[threadIdx.x] = s[threadIdx.x ^ 8]; // expect: shared-race
}

__global__ void withinTiles(int *out, int rounds)
{
    __shared__ int s[64];
    auto tile = cg::tiled_partition<8>(cg::this_thread_block());
    for (int round = 0; round < rounds; round++) {
        s[threadIdx.x] = out[threadIdx.x];
        tile.sync();
        out[threadIdx.x] = s[threadIdx.x ^ 7];
        tile.sync();
    }
}

__global__ void afterShuffle(int *out)
{
    __shared__ int s[64];
    s[threadIdx.x] = out[threadIdx.x];
    int first = __shfl_sync(~0u, out[threadIdx.x], 0);
    out[threadIdx.x] = first + s[threadIdx.x ^ 1]; // expect: shared-race
}

__global__ void afterVote(int *out)
{
    __shared__ int s[64];
    s[threadIdx.x] = out[threadIdx.x];
    unsigned set = __ballot_sync(~0u, out[threadIdx.x] > 0);
    out[threadIdx.x] = set + s[threadIdx.x ^ 1]; // expect: shared-race
}

__global__ void shrinkingMasks(int *out)
{
    __shared__ int s[32];
    int t = threadIdx.x;
    s[t] = out[t];
    __syncwarp();
    if (t < 16) {
        s[t] += s[t + 16];
        __syncwarp(0xffff);
        if (t < 8) {
            s[t] += s[t + 8];
            __syncwarp(0xff);
            out[t] = s[7 - t];
        }
    }
}

__global__ void maskFromBallot(int *out, int count)
{
    __shared__ int s[32];
    unsigned members = __ballot_sync(~0u, threadIdx.x < count);
    if (threadIdx.x < count) {
        s[threadIdx.x] = out[threadIdx.x];
        __syncwarp(members);
        out[threadIdx.x] = s[count - 1 - threadIdx.x];
    }
}

int main()
{
    int *out;
    cudaMallocManaged(&out, 64 * sizeof(int));
    acrossHalves<<<1, 64>>>(out);
    withinHalves<<<1, 64>>>(out);
    acrossTiles<<<1, 64>>>(out);
    withinTiles<<<1, 64>>>(out, 100);
    afterShuffle<<<1, 64>>>(out);
    afterVote<<<1, 64>>>(out);
    shrinkingMasks<<<1, 32>>>(out);
    maskFromBallot<<<1, 32>>>(out, 20);
}

// allow: global-uninit
