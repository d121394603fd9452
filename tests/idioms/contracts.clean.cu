// Correct code that relies on something an analyzer could overlook.
#include <algorithm>
#include <cfloat>
#include <cooperative_groups.h>
#include <cstdio>
#include <cstdlib>
#include <cuda_fp16.h>
#include <typeinfo>
#include <vector>

namespace cg = cooperative_groups;
#define GID (blockIdx.x * blockDim.x + threadIdx.x)

int externalCount();
long externalOffset();

__global__ void dataBound(const int *degree, const float *in, float *out)
{
    __shared__ float s[64];
    float mine[16];
    for (int i = 0; i < degree[threadIdx.x]; i++)
        mine[i] = in[i];
    for (int i = threadIdx.x; i < degree[blockIdx.x]; i += blockDim.x)
        s[i] = mine[0];
    __syncthreads();
    out[threadIdx.x] = s[0];
}

__global__ void foundFlag(const int *keys, int n, float *out)
{
    bool found = false;
    int slot, other;
    for (int j = 0; j < n; j++)
        if (keys[j] == threadIdx.x) {
            found = true;
            slot = j;
        }
    if (found)
        out[slot] = 1;
    int j = 0;
    for (; j < n; j++)
        if (keys[j] > 7) {
            other = j;
            break;
        }
    if (j < n)
        out[other] = 2;
}

__global__ void firstRoundSets(const float *in, int n, float *out)
{
    float best;
    int which, side;
    for (int c = 0; c < n; c++)
        if (c == 0 || in[c] < best) {
            best = in[c];
            which = c;
        }
    const float x = in[threadIdx.x];
    if (x < 0)
        side = 0;
    else if (x >= 0)
        side = 1;
    out[which + side] = 1;
    int tail;
    if (x > 3)
        tail = 5;
    __syncthreads();
    if (x > 4)
        out[tail] = 0;
    switch (threadIdx.x % 3) {
    case 0: tail = 1; break;
    case 1: tail = 2; break;
    case 2: tail = 3; break;
    }
    out[tail] = 0;
}

__global__ void leaderBroadcasts(int *next, float *out)
{
    int base;
    if (threadIdx.x % 32 == 0)
        base = atomicAdd(next, 32);
    base = __shfl_sync(~0u, base, 0);
    out[base + threadIdx.x % 32] = 0;
}

__global__ void edgesByMask(const int *inside, float *u, int n)
{
    int i = GID;
    if (i < n && inside[i])
        u[i] = u[i - 1] + u[i + 1];
}

__global__ void edgesByWeight(const float *weight, float *u, int n)
{
    int i = GID;
    if (i < n && weight[i] > 0)
        u[i] = u[i - 1] + u[i + 1];
}

__global__ void sameValue(const float *in, float *out, float scale)
{
    __shared__ float factor;
    __shared__ int any;
    __shared__ float4 corner;
    factor = scale * in[blockIdx.x];
    corner = ((const float4 *)in)[0];
    any = 0;
    __syncthreads();
    if (in[threadIdx.x] > 0)
        any = 1;
    __syncthreads();
    out[threadIdx.x] = factor * any + corner.x;
}

__global__ void permute(const int *order, float *data)
{
    __shared__ float s[128];
    s[order[threadIdx.x]] = data[threadIdx.x];
    __syncthreads();
    data[threadIdx.x] = s[threadIdx.x];
}

__global__ void bitonic(int *data)
{
    __shared__ int s[256];
    const unsigned t = threadIdx.x;
    s[t] = data[t];
    __syncthreads();
    for (unsigned k = 2; k <= 256; k *= 2)
        for (unsigned j = k / 2; j > 0; j /= 2) {
            const unsigned partner = t ^ j;
            if (partner > t && (s[t] > s[partner]) == !(t & k)) {
                int held = s[t];
                s[t] = s[partner];
                s[partner] = held;
            }
            __syncthreads();
        }
    data[t] = s[t];
}

__global__ void tileSync(float *data)
{
    __shared__ float s[128];
    auto tile = cg::tiled_partition<32>(cg::this_thread_block());
    s[threadIdx.x] = data[threadIdx.x];
    tile.sync();
    data[threadIdx.x] = s[threadIdx.x ^ 31];
}

__global__ void untilQuiet(int *data)
{
    __shared__ int work;
    while (__syncthreads_or(data[threadIdx.x] > 0))
        data[threadIdx.x] -= 1;
    for (;;) {
        if (threadIdx.x == 0)
            work = atomicAdd(data, 1);
        __syncthreads();
        const int item = work;
        __syncthreads();
        if (item >= 100)
            break;
    }
    data[threadIdx.x] = 0;
}

__global__ void uniformByData(const int *rows, float *data)
{
    __shared__ float s[64];
    for (int first = rows[blockIdx.x]; first < rows[blockIdx.x + 1]; first += 64) {
        s[threadIdx.x] = first;
        __syncthreads();
        data[threadIdx.x] += s[63 - threadIdx.x];
        __syncthreads();
    }
    data[threadIdx.x] *= 2;
}

__global__ void doubleBuffer(const float *in, float *out, int tiles)
{
    __shared__ float s[2][64];
    float sum = 0;
    s[0][threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    for (int t = 0; t < tiles; t++) {
        if (t + 1 < tiles)
            s[(t + 1) & 1][threadIdx.x] = in[(t + 1) * 64 + threadIdx.x];
        for (int k = 0; k < 64; k++)
            sum += s[t & 1][k];
        __syncthreads();
    }
    out[threadIdx.x] = sum;
}

__global__ void discardedRead(float *data, int n)
{
    __shared__ float s[128];
    if (GID < n)
        s[threadIdx.x] = data[GID];
    __syncthreads();
    const float mine = s[threadIdx.x];
    if (GID < n)
        data[GID] = mine;
}

__global__ void blockScratch(float *out)
{
    __shared__ float *scratch;
    if (threadIdx.x == 0)
        scratch = (float *)malloc(128);
    __syncthreads();
    if (!scratch)
        return;
    out[threadIdx.x] = scratch[threadIdx.x] = 1;
    __syncthreads();
    if (threadIdx.x == 31)
        free(scratch);
}

struct Node { Node *next; };

__global__ void list(int n)
{
    Node *head = nullptr;
    for (int i = 0; i < n; i++)
        if (Node *node = new Node{head})
            head = node;
    while (head) {
        Node *next = head->next;
        delete head;
        head = next;
    }
}

__global__ void growing(int rounds)
{
    int *items = new int[4];
    for (int r = 0; r < rounds; r++) {
        int *larger = new int[8];
        delete[] items;
        items = larger;
    }
    delete[] items;
}

__global__ void retry(const int *wanted)
{
    int *items = nullptr;
    for (int r = 0; r < 100; r++)
        if (wanted[r]) {
            items = new int[4];
            break;
        }
    delete[] items;
}

__global__ void everyHundredth(int **rows, int n)
{
    for (int i = GID; i < n; i += gridDim.x * blockDim.x)
        if (i % 100 == 0)
            rows[i] = new int[8];
}

__global__ void hashed(const unsigned *keys, int *table, const __half *halves, float *out)
{
    table[(GID * 2654435761u + keys[threadIdx.x]) % 1024] = 1;
    table[(unsigned)(GID + 1) + -1] = 2;
    out[threadIdx.x] = __half2float(__ldg(halves + threadIdx.x));
}

__global__ void touch(float *data, long offset)
{
    data[offset + threadIdx.x] = 0;
}

template <class T> T *buffer(size_t n)
{
    T *p;
    cudaMalloc(&p, n * sizeof *p);
    return p;
}

template <class T> void byType()
{
    T *d = buffer<T>(16);
    if (typeid(T) == typeid(double))
        cudaMemset(d, 0, 16 * sizeof(double));
}

__device__ float *published;

void rightSizes()
{
    int total = 1000, *counter;
    float *data = buffer<float>(64), **table;
    float2 *pairs;
    cudaMalloc(&counter, sizeof(total));
    cudaMemcpy(counter, &total, sizeof(total), cudaMemcpyHostToDevice);
    cudaMemcpyToSymbol(published, &data, sizeof(data));
    cudaMalloc(&table, 4 * sizeof(data));
    cudaMemcpy(table + 1, &data, sizeof(data), cudaMemcpyHostToDevice);
    cudaMalloc(&pairs, 2 * 64 * sizeof(float));
    cudaMemset(pairs, 0, 2 * 64 * sizeof(float));
    float first;
    cudaMemcpy(&first, pairs, sizeof(float), cudaMemcpyDeviceToHost);
    std::vector<float> grown;
    for (int i = 0; i < 100; i++)
        if (i % 2)
            grown.push_back(i);
    cudaMemcpy(data, grown.data(), grown.size() * sizeof(float), cudaMemcpyHostToDevice);
    float *current = nullptr;
    for (int round = 1; round <= 100; round++) {
        cudaFree(current);
        current = buffer<float>(32 * round);
        touch<<<1, 32>>>(current, 0);
    }
    cudaFree(current);
}

int main()
{
    float *f = buffer<float>(1 << 16);
    int *i = buffer<int>(1 << 16);
    dataBound<<<4, 32>>>(i, f, f);
    foundFlag<<<1, 32>>>(i, 1000, f);
    foundFlag<<<1, 32>>>(i, 5, f);
    firstRoundSets<<<1, 32>>>(f, 1000, f);
    leaderBroadcasts<<<1, 64>>>(i, f);
    edgesByMask<<<1, 128>>>(i, buffer<float>(100), 100);
    edgesByWeight<<<1, 128>>>(f, buffer<float>(100), 100);
    sameValue<<<2, 64>>>(f, buffer<float>(64), 2);
    permute<<<1, 128>>>(i, f);
    bitonic<<<1, 256>>>(i);
    tileSync<<<1, 128>>>(f);
    untilQuiet<<<1, 64>>>(i);
    uniformByData<<<4, 64>>>(i, f);
    doubleBuffer<<<1, 64>>>(f, f, 100);
    discardedRead<<<2, 128>>>(f, 200);
    blockScratch<<<4, 32>>>(f);
    list<<<1, 32>>>(3);
    growing<<<1, 32>>>(3);
    list<<<1, 32>>>(100);
    growing<<<1, 32>>>(100);
    retry<<<1, 32>>>(i);
    everyHundredth<<<4, 256>>>(buffer<int *>(100000), 100000);
    size_t bytes = 1 << 20;
    const bool fits = cudaFuncSetAttribute(touch, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes) == cudaSuccess;
    touch<<<1, 32, fits ? bytes : 0>>>(f, 0);
    while (cudaFuncSetAttribute(touch, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes) != cudaSuccess)
        bytes /= 2;
    touch<<<1, 32, bytes>>>(f, 0);
    hashed<<<4, 64>>>((unsigned *)i, i, (__half *)f, f);
    byType<float>();
    rightSizes();
    cudaDeviceProp device;
    cudaGetDeviceProperties(&device, 0);
    touch<<<1, 32>>>(device.pageableMemoryAccess ? (float *)malloc(128) : f, 0);
    touch<<<1, 32>>>(buffer<float>(32), externalOffset());
    touch<<<externalCount() / 1024, 32>>>(f, 0);
}

// allow: global-race
