// Faults within one block, each in a kernel of its own.
#include <cfloat>
#include <cooperative_groups.h>
#include <cstdlib>

namespace cg = cooperative_groups;
#define GID (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void dynamicByGid(float *data)
{
    extern __shared__ float tile[];
    float *mine = tile + blockIdx.x * blockDim.x;
    mine[threadIdx.x] = data[GID]; // expect: shared-block-index
}

__global__ void warpSlots(float *data)
{
    __shared__ float partial[8];
    auto slot = [] { return GID / warpSize; };
    if (threadIdx.x % 32 == 0)
        partial[slot()] = data[GID]; // expect: shared-block-index
}

__global__ void carved(float *data, int n)
{
    extern __shared__ char bytes[];
    int *keys = (int *)bytes;
    double *values = (double *)(keys + n);
    keys[threadIdx.x] = 0;
    values[threadIdx.x] = data[threadIdx.x]; // expect: shared-bounds
}

__global__ void nearest(const float *centres, int k, float *counts)
{
    float best = FLT_MAX;
    int which;
    for (int c = 0; c < k; c++) {
        float d = fabsf(centres[c] - threadIdx.x);
        if (d < best) {
            best = d;
            which = c;
        }
    }
    atomicAdd(&counts[which], 1); // expect: uninit-index
}

__global__ void search(const int *keys, int n, float *out)
{
    int slot;
    for (int j = 0; j < n; j++)
        if (keys[j] == threadIdx.x) {
            slot = j;
            break;
        }
    out[slot] = 1; // expect: uninit-index
}

__global__ void counter(const float *in, float *out, int n)
{
    int used;
    for (int j = 0; j < n; j++)
        if (in[j] > 0)
            out[used++] = in[j]; // expect: uninit-index
}

__global__ void loopStart(float *out, int n)
{
    for (int i; i < n; i++)
        out[i] = 0; // expect: uninit-index
}

__global__ void selfInitialised(float *out)
{
    int offset;
    offset += threadIdx.x;
    *(out + offset) = 0; // expect: uninit-index
}

struct Cursor {
    int base, lane;
    __device__ Cursor() : lane(threadIdx.x) {}
    __device__ int at() const { return base + lane; }
};

__global__ void member(float *out)
{
    Cursor cursor;
    out[cursor.at()] = 0; // expect: uninit-index
}

struct Options { int count, first; };

__global__ void fromHost(float *out, Options options)
{
    if (threadIdx.x < options.count)
        out[options.first + threadIdx.x] = 0; // expect: uninit-index
}

__global__ void firstLaneOnly(float *out)
{
    int base;
    if (threadIdx.x == 0)
        base = blockIdx.x * 32;
    out[base + threadIdx.x] = 0; // expect: uninit-index
}

__global__ void shortTable(float *out)
{
    int neighbours[4];
    for (int i = 0; i < 3; i++)
        neighbours[i] = threadIdx.x + i;
    for (int i = 0; i < 4; i++)
        out[neighbours[i]] += 1; // expect: uninit-index
}

__global__ void emptyRow(const int *starts, float *out)
{
    int last;
    for (int e = starts[threadIdx.x]; e < starts[threadIdx.x + 1]; e++)
        last = e;
    out[last] = 1; // expect: uninit-index
}

__global__ void earlyReturnLeak(const float *in, float *out)
{
    float *scratch = new float[4]; // expect: device-heap-leak
    if (!scratch || in[threadIdx.x] < 0)
        return;
    scratch[0] = in[threadIdx.x];
    out[threadIdx.x] = scratch[0];
    delete[] scratch;
}

__global__ void loopLeak(float *out, int rounds)
{
    float *scratch = nullptr;
    for (int r = 0; r < rounds; r++) {
        scratch = (float *)malloc(16); // expect: device-heap-leak
        if (scratch)
            out[threadIdx.x] += scratch[0] = r;
    }
    free(scratch);
}

struct Stack {
    int *items;
    __device__ Stack(int n) : items(new int[n]) {} // expect: device-heap-leak
};

__global__ void noDestructor(int *out)
{
    Stack stack(8);
    if (stack.items) {
        for (int i = 0; i < 8; i++)
            stack.items[i] = i;
        out[threadIdx.x] = stack.items[3];
    }
}

__global__ void sharedScratchLeak(float *out)
{
    __shared__ float *scratch;
    if (threadIdx.x == 0)
        scratch = (float *)malloc(128); // expect: device-heap-leak
    __syncthreads();
    if (scratch)
        out[threadIdx.x] = scratch[threadIdx.x] = 1;
}

__global__ void tiles(const float *a, float *out, int n)
{
    __shared__ float tile[16][16];
    float sum = 0;
    for (int t = 0; t < n; t += 16) {
        tile[threadIdx.y][threadIdx.x] = a[threadIdx.y * n + t + threadIdx.x]; // expect: shared-race
        __syncthreads();
        for (int k = 0; k < 16; k++)
            sum += tile[k][threadIdx.x]; // also: shared-race
    }
    out[threadIdx.y * 16 + threadIdx.x] = sum;
}

__global__ void lockstep(float *data)
{
    __shared__ volatile float s[64];
    s[threadIdx.x] = data[threadIdx.x];
    __syncthreads();
    if (threadIdx.x < 32) {
        s[threadIdx.x] += s[threadIdx.x + 32]; // expect: shared-race
        s[threadIdx.x] += s[threadIdx.x + 16]; // also: shared-race
    }
    data[threadIdx.x] = s[0]; // also: shared-race
}

__global__ void inPlaceScan(int *data)
{
    __shared__ int s[256];
    auto block = cg::this_thread_block();
    s[threadIdx.x] = data[threadIdx.x];
    for (unsigned step = 1; step < blockDim.x; step *= 2) {
        block.sync();
        if (threadIdx.x >= step)
            s[threadIdx.x] += s[threadIdx.x - step]; // expect: shared-race
    }
    data[threadIdx.x] = s[threadIdx.x];
}

__global__ void clearThenCount(const unsigned char *in, int *out)
{
    __shared__ int bins[256];
    bins[threadIdx.x] = 0; // expect: shared-race
    atomicAdd(&bins[in[threadIdx.x]], 1); // also: shared-race
    __syncthreads();
    out[threadIdx.x] = bins[threadIdx.x];
}

__global__ void warpBarrierOnly(float *data)
{
    __shared__ float s[128];
    s[threadIdx.x] = data[threadIdx.x]; // expect: shared-race
    __syncwarp();
    data[threadIdx.x] = s[127 - threadIdx.x]; // also: shared-race
}

__global__ void racyMaximum(float *data)
{
    __shared__ float top;
    if (threadIdx.x == 0)
        top = 0;
    __syncthreads();
    if (data[threadIdx.x] > top) // expect: shared-race
        top = data[threadIdx.x]; // also: shared-race
    __syncthreads();
    data[threadIdx.x] /= top;
}

__global__ void flagReset(int *data)
{
    __shared__ int changed;
    do {
        changed = 0; // expect: shared-race
        __syncthreads();
        if (data[threadIdx.x] > 0) {
            data[threadIdx.x]--;
            changed = 1;
        }
        __syncthreads();
    } while (changed); // also: shared-race
}

__global__ void compact(const int *in, int *out)
{
    __shared__ int count;
    if (threadIdx.x == 0)
        count = 0;
    __syncthreads();
    if (in[threadIdx.x] > 0)
        out[count++] = in[threadIdx.x]; // expect: shared-race
}

__global__ void unevenLoop(float *data, int n)
{
    __shared__ float s[128];
    float sum = 0;
    for (int i = threadIdx.x; i < n; i += blockDim.x) {
        s[threadIdx.x] = data[i];
        __syncthreads(); // expect: barrier-divergence
        sum += s[0];
        __syncthreads(); // also: barrier-divergence
    }
    data[threadIdx.x] = sum;
}

__global__ void barrierInStep(float *data)
{
    __shared__ float s[256];
    s[threadIdx.x] = data[threadIdx.x];
    __syncthreads();
    for (int half = 128; half; half /= 2)
        if (threadIdx.x < half) {
            s[threadIdx.x] += s[threadIdx.x + half];
            __syncthreads(); // expect: barrier-divergence
        }
    data[threadIdx.x] = s[0];
}

__global__ void skipByData(float *data, int rounds)
{
    for (int r = 0; r < rounds; r++) {
        if (data[r * 64 + threadIdx.x] < 0)
            continue;
        __syncthreads(); // expect: barrier-divergence
        data[r * 64 + threadIdx.x] = 0;
    }
}

__global__ void neverCleared(const unsigned char *in, int *out)
{
    __shared__ int bins[256];
    atomicAdd(&bins[in[threadIdx.x]], 1); // expect: shared-uninit
    __syncthreads();
    out[threadIdx.x] = bins[threadIdx.x]; // also: shared-uninit
}

__global__ void halfCleared(const unsigned char *in, int *out)
{
    __shared__ int bins[256];
    bins[threadIdx.x] = 0;
    __syncthreads();
    atomicAdd(&bins[in[threadIdx.x]], 1); // also: shared-uninit
    __syncthreads();
    for (int b = threadIdx.x; b < 256; b += blockDim.x)
        out[b] = bins[b]; // expect: shared-uninit
}

__global__ void fewWarps(float *data)
{
    __shared__ float partial[32];
    if (threadIdx.x % 32 == 0)
        partial[threadIdx.x / 32] = data[threadIdx.x];
    __syncthreads();
    if (threadIdx.x < 32) {
        float v = partial[threadIdx.x]; // expect: shared-uninit
        for (int d = 16; d; d /= 2)
            v += __shfl_down_sync(~0u, v, d);
        if (threadIdx.x == 0)
            data[0] = v;
    }
}

__global__ void missingHalo(float *data)
{
    __shared__ float s[130];
    s[threadIdx.x + 1] = data[GID];
    if (threadIdx.x == 0 && blockIdx.x > 0)
        s[0] = data[GID - 1];
    if (threadIdx.x == 127)
        s[129] = 0;
    __syncthreads();
    data[GID] = s[threadIdx.x] + s[threadIdx.x + 2]; // expect: shared-uninit
}

template <class T> T *buffer(size_t n)
{
    T *p;
    cudaMalloc(&p, n * sizeof(T));
    return p;
}

int findDevice();

int main()
{
    // An unknown condition on the way must not hide what the kernels do.
    for (int tries = 0; findDevice() < 0; tries++)
        if (tries > findDevice())
            exit(1);
    float *f = buffer<float>(1 << 16);
    int *i = buffer<int>(1 << 16);
    unsigned char *c = buffer<unsigned char>(256);
    cudaDeviceSetLimit(cudaLimitMallocHeapSize, 64 << 20);
    dynamicByGid<<<4, 64, 256>>>(f);
    warpSlots<<<4, 256>>>(f);
    carved<<<1, 64, 64 * 8>>>(f, 64);
    nearest<<<1, 64>>>(f, 100, f);
    search<<<1, 64>>>(i, 1000, f);
    counter<<<1, 1>>>(f, f, 1000);
    loopStart<<<1, 1>>>(f, 1000);
    selfInitialised<<<1, 32>>>(f);
    member<<<1, 32>>>(f);
    Options options;
    options.count = 20;
    fromHost<<<1, 32>>>(f, options);
    firstLaneOnly<<<2, 32>>>(f);
    shortTable<<<1, 1>>>(f);
    emptyRow<<<1, 32>>>(i, f);
    earlyReturnLeak<<<1, 32>>>(f, f);
    loopLeak<<<1, 32>>>(f, 100);
    noDestructor<<<1, 32>>>(i);
    sharedScratchLeak<<<4, 32>>>(f);
    tiles<<<1, dim3(16, 16)>>>(f, f, 256);
    lockstep<<<1, 64>>>(f);
    inPlaceScan<<<1, 256>>>(i);
    clearThenCount<<<1, 256>>>(c, i);
    warpBarrierOnly<<<1, 128>>>(f);
    racyMaximum<<<1, 128>>>(f);
    flagReset<<<1, 128>>>(i);
    compact<<<1, 128>>>(i, i);
    unevenLoop<<<1, 128>>>(f, 1000);
    barrierInStep<<<1, 256>>>(f);
    skipByData<<<1, 64>>>(f, 100);
    neverCleared<<<1, 256>>>(c, i);
    halfCleared<<<1, 128>>>(c, i);
    fewWarps<<<1, 256>>>(f);
    missingHalo<<<4, 128>>>(f);
}

// allow: global-race, global-uninit
