// Masks that do not match the lanes that come, and some that only look so.
#include <cuda_runtime.h>

constexpr unsigned ALL = 0xffffffffu;

template <class T> static T *zeros(size_t count)
{
    T *pointer;
    cudaMalloc(&pointer, count * sizeof(T));
    cudaMemset(pointer, 0, count * sizeof(T));
    return pointer;
}

__global__ void maxUnderTest(float *out, const float *x, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        float v = x[i];
        for (int d = 16; d; d >>= 1)
            v = fmaxf(v, __shfl_xor_sync(ALL, v, d)); // expect: warp-mask
        if (threadIdx.x % 32 == 0)
            out[i / 32] = v;
    }
}
void butterflyUnderTest() { maxUnderTest<<<4, 64>>>(zeros<float>(8), zeros<float>(200), 200); }

__global__ void wholeWarps(float *out, const float *x, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float v = x[i];
    for (int d = 16; d; d >>= 1)
        v += __shfl_xor_sync(ALL, v, d);
    out[i] = v;
}
void testOnAMultiple() { wholeWarps<<<4, 64>>>(zeros<float>(224), zeros<float>(224), 224); }

__global__ void partWarp(float *out, const float *x)
{
    __shared__ float partial[2];
    float v = x[threadIdx.x];
    for (int d = 16; d; d /= 2)
        v += __shfl_down_sync(ALL, v, d); // expect: warp-mask
    if (threadIdx.x % 32 == 0)
        partial[threadIdx.x / 32] = v;
    __syncthreads();
    if (threadIdx.x == 0)
        *out = partial[0] + partial[1];
}
void blockOfFifty() { partWarp<<<1, 50>>>(zeros<float>(1), zeros<float>(50)); }

__global__ void guardedAdd(float *out, const float *x, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float v = x[i];
    for (int d = 16; d; d /= 2) {
        float other = __shfl_down_sync(ALL, v, d);
        if (i + d < n)
            v += other;
    }
    if (threadIdx.x % 32 == 0)
        atomicAdd(out, v);
}
void absentLanesIgnored() { guardedAdd<<<2, 64>>>(zeros<float>(1), zeros<float>(77), 77); }

__global__ void firstEight(float *out, const float *x)
{
    if (threadIdx.x < 8) {
        float v = x[threadIdx.x];
        for (int d = 4; d; d /= 2)
            v += __shfl_down_sync(0xff, v, d);
        if (threadIdx.x == 0)
            *out = v;
    }
}
void onlyLaneZeroMatters() { firstEight<<<1, 256>>>(zeros<float>(1), zeros<float>(8)); }

__global__ void eightOfSixteen(float *out, const float *x)
{
    if (threadIdx.x < 8) {
        float v = x[threadIdx.x];
        for (int d = 16; d; d /= 2)
            v += __shfl_down_sync(0xff, v, d); // expect: warp-mask
        if (threadIdx.x == 0)
            *out = v;
    }
}
void readsOutsideTheMask() { eightOfSixteen<<<1, 256>>>(zeros<float>(1), zeros<float>(8)); }

__global__ void scanUp(int *x, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    int v = x[i];
    for (int d = 1; d < 32; d *= 2) {
        int below = __shfl_up_sync(ALL, v, d);
        if (threadIdx.x % 32 >= d)
            v += below;
    }
    x[i] = v;
}
void scanReadsOnlyLowerLanes() { scanUp<<<2, 64>>>(zeros<int>(77), 77); }

__global__ void lastLane(int *x, int n)
{
    if (threadIdx.x >= n)
        return;
    x[threadIdx.x] = __shfl_sync(ALL, x[threadIdx.x], 31); // expect: warp-mask
}
void broadcastFromAbsent() { lastLane<<<1, 32>>>(zeros<int>(20), 20); }

__global__ void firstLane(int *x, int n)
{
    if (threadIdx.x >= n)
        return;
    x[threadIdx.x] = __shfl_sync(ALL, x[threadIdx.x], 0);
}
void broadcastFromPresent() { firstLane<<<1, 64>>>(zeros<int>(50), 50); }

__global__ void halvesWithOneMask(int *x)
{
    int v = x[threadIdx.x];
    for (int d = 8; d; d /= 2)
        v += __shfl_xor_sync(0xffff, v, d, 16); // expect: warp-mask
    x[threadIdx.x] = v;
}
void widthIsNoMask() { halvesWithOneMask<<<1, 64>>>(zeros<int>(64)); }

__global__ void oddWidth(int *x)
{
    x[threadIdx.x] = __shfl_down_sync(ALL, x[threadIdx.x], 1, 12); // expect: warp-mask
}
void widthOfTwelve() { oddWidth<<<1, 32>>>(zeros<int>(32)); }

__global__ void raggedVotes(int *counts, const int *x, int n)
{
    int found = 0;
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        found += __popc(__ballot_sync(ALL, x[i] > 0)); // expect: warp-mask
    __syncthreads();
    counts[threadIdx.x] = found;
}
void lanesLeaveTheLoop() { raggedVotes<<<1, 64>>>(zeros<int>(64), zeros<int>(1000), 1000); }

__global__ void evenVotes(int *counts, const int *x, int n)
{
    int found = 0;
    for (int base = 0; base < n; base += blockDim.x) {
        int i = base + threadIdx.x;
        found += __popc(__ballot_sync(ALL, i < n && x[i] > 0));
    }
    __syncthreads();
    counts[threadIdx.x] = found;
}
void lanesStayInTheLoop() { evenVotes<<<1, 64>>>(zeros<int>(64), zeros<int>(1000), 1000); }

__global__ void fromBallot(int *out, const int *x, int n)
{
    unsigned members = __ballot_sync(ALL, threadIdx.x < n);
    int v = 0;
    if (threadIdx.x < n)
        v = __reduce_add_sync(members, x[threadIdx.x]);
    __syncthreads();
    out[threadIdx.x] = v;
}
void maskFromBallot() { fromBallot<<<1, 32>>>(zeros<int>(32), zeros<int>(20), 20); }

__global__ void reduceUnderTest(int *out, const int *x, int n)
{
    int v = 0;
    if (threadIdx.x < n)
        v = __reduce_add_sync(ALL, x[threadIdx.x]); // expect: warp-mask
    __syncthreads();
    out[threadIdx.x] = v;
}
void fullMaskUnderTest() { reduceUnderTest<<<1, 32>>>(zeros<int>(32), zeros<int>(20), 20); }

__global__ void bothSides(int *x)
{
    int v = x[threadIdx.x], other;
    if (threadIdx.x % 2)
        other = __shfl_xor_sync(ALL, v + 1, 1);
    else
        other = __shfl_xor_sync(ALL, v - 1, 1);
    x[threadIdx.x] = other;
}
void branchesMeet() { bothSides<<<1, 32>>>(zeros<int>(32)); }

__global__ void warpPerRow(float *out, const float *x, int rows, int columns)
{
    int row = blockIdx.x * blockDim.y + threadIdx.y;
    if (row < rows) {
        float v = 0;
        for (int c = threadIdx.x; c < columns; c += 32)
            v += x[row * columns + c];
        for (int d = 16; d; d /= 2)
            v += __shfl_down_sync(ALL, v, d);
        if (threadIdx.x == 0)
            out[row] = v;
    }
    __syncthreads();
}
void rowsAreWarps() { warpPerRow<<<3, dim3(32, 4)>>>(zeros<float>(10), zeros<float>(450), 10, 45); }

__global__ void halfWarpPerRow(float *out, const float *x, int rows)
{
    int row = blockIdx.x * blockDim.y + threadIdx.y;
    if (row >= rows)
        return;
    float v = x[row * 16 + threadIdx.x];
    for (int d = 8; d; d /= 2)
        v += __shfl_xor_sync(ALL, v, d, 16);
    if (threadIdx.x == 0)
        out[row] = v;
}
void exitedHalfIsNotRead() { halfWarpPerRow<<<3, dim3(16, 4)>>>(zeros<float>(9), zeros<float>(144), 9); }

__global__ void onData(int *out, const int *x)
{
    int peers = 0;
    if (x[threadIdx.x] > 0)
        peers = __match_any_sync(ALL, x[threadIdx.x]); // expect: warp-mask
    __syncthreads();
    out[threadIdx.x] = peers;
}
__global__ void alternate(int *x) { x[threadIdx.x] = threadIdx.x % 2; }
void underATestOfData()
{
    int *x = zeros<int>(32);
    alternate<<<1, 32>>>(x);
    onData<<<1, 32>>>(zeros<int>(32), x);
}

__global__ void onWarpsData(int *out, const int *x, const int *wanted)
{
    int v = x[threadIdx.x];
    if (wanted[threadIdx.x / 32])
        v += __shfl_xor_sync(ALL, v, 1);
    __syncthreads();
    out[threadIdx.x] = v;
}
void dataOfTheWarp() { onWarpsData<<<1, 128>>>(zeros<int>(128), zeros<int>(128), zeros<int>(4)); }

__global__ void shiftedMask(int *x, int active)
{
    if (threadIdx.x < active)
        x[threadIdx.x] = __any_sync((1u << active) - 1, x[threadIdx.x]);
    __syncthreads();
}
void maskFromCount() { shiftedMask<<<1, 32>>>(zeros<int>(32), 11); }

__global__ void groupsOfEight(int *x)
{
    unsigned group = 0xffu << threadIdx.x % 32 / 8; // also: warp-mask
    x[threadIdx.x] = __all_sync(group, x[threadIdx.x]); // expect: warp-mask
}
void shiftedByTheGroupsNumber() { groupsOfEight<<<1, 64>>>(zeros<int>(64)); }

__global__ void groupsOfFour(int *x)
{
    unsigned group = 0xfu << (threadIdx.x % 32 / 4 * 4);
    int v = x[threadIdx.x];
    v += __shfl_xor_sync(group, v, 1);
    v += __shfl_xor_sync(group, v, 2);
    x[threadIdx.x] = v;
}
void shiftedByTheGroupsStart() { groupsOfFour<<<1, 64>>>(zeros<int>(64)); }

__global__ void argmax(int *out, const float *x, int n)
{
    if (threadIdx.x >= n)
        return;
    float best = x[threadIdx.x];
    int at = threadIdx.x;
    for (int d = 16; d; d /= 2) {
        float other = __shfl_down_sync(ALL, best, d); // expect: warp-mask
        int where = __shfl_down_sync(ALL, at, d);
        if (other > best)
            best = other, at = where;
    }
    if (threadIdx.x == 0)
        *out = at;
}
void pickedByComparison() { argmax<<<1, 32>>>(zeros<int>(1), zeros<float>(21), 21); }

__global__ void halvingSteps(float *out, const float *x)
{
    __shared__ float s[32];
    s[threadIdx.x] = x[threadIdx.x];
    __syncwarp();
    for (int d = 16; d; d /= 2)
        if (threadIdx.x < d) {
            s[threadIdx.x] += s[threadIdx.x + d];
            __syncwarp(); // expect: warp-mask
        }
    __syncthreads();
    out[threadIdx.x] = s[0];
}
void syncwarpInsideTheTest() { halvingSteps<<<1, 32>>>(zeros<float>(32), zeros<float>(32)); }

__global__ void secondStage(float *out, const float *x)
{
    __shared__ float partial[8];
    float v = x[threadIdx.x];
    for (int d = 16; d; d /= 2)
        v += __shfl_down_sync(ALL, v, d);
    if (threadIdx.x % 32 == 0)
        partial[threadIdx.x / 32] = v;
    __syncthreads();
    if (threadIdx.x < 32) {
        v = threadIdx.x < 8 ? partial[threadIdx.x] : 0;
        for (int d = 16; d; d /= 2)
            v += __shfl_down_sync(ALL, v, d);
    }
    if (threadIdx.x == 0)
        *out = v;
}
void blockReduction() { secondStage<<<1, 256>>>(zeros<float>(1), zeros<float>(256)); }

__global__ void neighbours(float *out, const float *x, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float next = __shfl_down_sync(ALL, x[i], 1);
    if (threadIdx.x % 32 == 31 || i == n - 1)
        next = i + 1 < n ? x[i + 1] : 0;
    out[i] = next - x[i];
}
void edgeLanesReload() { neighbours<<<2, 64>>>(zeros<float>(77), zeros<float>(77), 77); }

__global__ void countedSteps(float *out, const float *x, int n)
{
    if (threadIdx.x >= n)
        return;
    float v = x[threadIdx.x];
    for (int step = 0; step < 5; step++)
        v += __shfl_down_sync(ALL, v, 16 >> step); // expect: warp-mask
    if (threadIdx.x == 0)
        *out = v;
}
void aLoopWithAClosedForm() { countedSteps<<<1, 32>>>(zeros<float>(1), zeros<float>(27), 27); }

__global__ void runningSum(float *out, const float *x, int n)
{
    float total = 0;
    for (int i = threadIdx.x; i < n; i += blockDim.x) {
        float v = x[i];
        for (int d = 16; d; d /= 2)
            v += __shfl_xor_sync(ALL, v, d); // expect: warp-mask
        total += v;
    }
    if (threadIdx.x % 32 == 0)
        atomicAdd(out, total);
}
void usedAfterTheLoop() { runningSum<<<1, 64>>>(zeros<float>(1), zeros<float>(10005), 10005); }

int main()
{
    butterflyUnderTest(), testOnAMultiple(), blockOfFifty(), absentLanesIgnored(), onlyLaneZeroMatters();
    readsOutsideTheMask(), scanReadsOnlyLowerLanes(), broadcastFromAbsent(), broadcastFromPresent(), widthIsNoMask();
    widthOfTwelve(), lanesLeaveTheLoop(), lanesStayInTheLoop(), maskFromBallot(), fullMaskUnderTest(), branchesMeet();
    rowsAreWarps(), exitedHalfIsNotRead(), underATestOfData(), dataOfTheWarp(), maskFromCount();
    shiftedByTheGroupsNumber(), shiftedByTheGroupsStart(), pickedByComparison(), syncwarpInsideTheTest();
    blockReduction(), edgeLanesReload(), aLoopWithAClosedForm(), usedAfterTheLoop();
}
