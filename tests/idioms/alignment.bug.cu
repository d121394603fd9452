// Addresses that are misaligned, and some that only look so.
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <mma.h>

template <class T> static T *zeros(size_t count)
{
    T *pointer;
    cudaMalloc(&pointer, count * sizeof(T));
    cudaMemset(pointer, 0, count * sizeof(T));
    return pointer;
}

__global__ void halfRows(__half *x, int columns)
{
    __half2 *row = reinterpret_cast<__half2 *>(x + blockIdx.x * columns);
    if (threadIdx.x < columns / 2)
        row[threadIdx.x] = __hadd2(row[threadIdx.x], row[threadIdx.x]); // expect: misaligned-access
}
void oddHalfRows() { halfRows<<<4, 64>>>(zeros<__half>(4 * 77), 77); }

__global__ void evenRows(__half *x, int columns)
{
    __half2 *row = reinterpret_cast<__half2 *>(x + blockIdx.x * columns);
    if (threadIdx.x < columns / 2)
        row[threadIdx.x] = __hadd2(row[threadIdx.x], row[threadIdx.x]);
}
void evenHalfRows() { evenRows<<<4, 64>>>(zeros<__half>(4 * 78), 78); }

__global__ void carved(double *out, int counters)
{
    extern __shared__ unsigned char room[];
    int *counts = reinterpret_cast<int *>(room);
    double *sums = reinterpret_cast<double *>(counts + counters);
    if (threadIdx.x < counters)
        counts[threadIdx.x] = 1;
    sums[threadIdx.x] = threadIdx.x; // expect: misaligned-access
    __syncthreads();
    out[threadIdx.x] = sums[31 - threadIdx.x] + counts[0];
}
void carvedShared() { carved<<<1, 32, 5 * 4 + 32 * 8>>>(zeros<double>(32), 5); }

__global__ void rounded(double *out, int counters)
{
    extern __shared__ unsigned char room[];
    int *counts = reinterpret_cast<int *>(room);
    double *sums = reinterpret_cast<double *>((reinterpret_cast<uintptr_t>(counts + counters) + 7) & ~uintptr_t(7));
    if (threadIdx.x < counters)
        counts[threadIdx.x] = 1;
    sums[threadIdx.x] = threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = sums[31 - threadIdx.x] + counts[0];
}
void roundedShared() { rounded<<<1, 32, 6 * 4 + 32 * 8>>>(zeros<double>(32), 5); }

#pragma pack(push, 1)
struct Packed {
    char tag;
    int hits;
    float weight;
};
#pragma pack(pop)
__global__ void packedMember(Packed *records) { records[threadIdx.x].hits += int(records[threadIdx.x].weight); }
void packedRead() { packedMember<<<1, 32>>>(zeros<Packed>(32)); }

__global__ void packedAtomic(Packed *records)
{
    atomicAdd(&records[threadIdx.x].hits, 1); // expect: misaligned-access
}
void packedAtomics() { packedAtomic<<<1, 32>>>(zeros<Packed>(32)); }

struct Message {
    char kind;
    char payload[31];
};
__global__ void payloadWords(const Message *messages, int *out)
{
    out[threadIdx.x] = *reinterpret_cast<const int *>(messages[threadIdx.x].payload); // expect: misaligned-access
}
void payload() { payloadWords<<<1, 32>>>(zeros<Message>(32), zeros<int>(32)); }

__global__ void payloadCopied(const Message *messages, int *out)
{
    int word;
    memcpy(&word, messages[threadIdx.x].payload, sizeof word);
    out[threadIdx.x] = word;
}
void payloadByMemcpy() { payloadCopied<<<1, 32>>>(zeros<Message>(32), zeros<int>(32)); }

__global__ void wideCopy(float4 *out, const float4 *in)
{
    out[threadIdx.x] = __ldg(in + threadIdx.x); // expect: misaligned-access
}
void hostOffset() { wideCopy<<<1, 32>>>(zeros<float4>(32), reinterpret_cast<float4 *>(zeros<float>(200) + 2)); }

__global__ void chosenWide(float4 *out, const float4 *in) { out[threadIdx.x] = in[threadIdx.x]; }
__global__ void chosenNarrow(float *out, const float *in) { out[threadIdx.x] = in[threadIdx.x]; }
void hostTests()
{
    float *in = zeros<float>(200) + 1, *out = zeros<float>(128);
    if (((reinterpret_cast<uintptr_t>(in) | reinterpret_cast<uintptr_t>(out)) & 15) == 0)
        chosenWide<<<1, 32>>>(reinterpret_cast<float4 *>(out), reinterpret_cast<float4 *>(in));
    else
        chosenNarrow<<<1, 128>>>(out, in);
}

__global__ void peeled(float *out, const float *x, int columns)
{
    const float *row = x + blockIdx.x * columns;
    int head = (16 - reinterpret_cast<uintptr_t>(row) % 16) % 16 / 4;
    float sum = 0;
    for (int i = threadIdx.x; i < (columns - head) / 4; i += blockDim.x) {
        float4 v = reinterpret_cast<const float4 *>(row + head)[i];
        sum += v.x + v.w;
    }
    out[blockIdx.x * 32 + threadIdx.x] = sum;
}
void peeledRows() { peeled<<<5, 32>>>(zeros<float>(160), zeros<float>(5 * 301), 301); }

__global__ void testsEachRow(float *out, const float *x, int columns)
{
    const float *row = x + blockIdx.x * columns;
    if ((unsigned)(size_t)row % sizeof(float2) == 0)
        out[blockIdx.x] = reinterpret_cast<const float2 *>(row)->y;
    else
        out[blockIdx.x] = row[1];
}
void kernelTests() { testsEachRow<<<5, 1>>>(zeros<float>(5), zeros<float>(5 * 3), 3); }

#define FLOAT4(value) (reinterpret_cast<float4 *>(&(value))[0])
__global__ void paddedTile(float *out, float *in)
{
    __shared__ float tile[8][33];
    FLOAT4(tile[threadIdx.y][threadIdx.x * 4]) = FLOAT4(in[threadIdx.y * 32 + threadIdx.x * 4]); // expect: misaligned-access
    __syncthreads();
    out[threadIdx.y * 8 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}
void paddedByOne() { paddedTile<<<1, dim3(8, 8)>>>(zeros<float>(64), zeros<float>(256)); }

__global__ void paddedWide(float *out, float *in)
{
    __shared__ float tile[8][36];
    float held[4];
    FLOAT4(held[0]) = FLOAT4(in[threadIdx.y * 32 + threadIdx.x * 4]);
    FLOAT4(tile[threadIdx.y][threadIdx.x * 4]) = FLOAT4(held[0]);
    __syncthreads();
    out[threadIdx.y * 8 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}
void paddedByFour() { paddedWide<<<1, dim3(8, 8)>>>(zeros<float>(64), zeros<float>(256)); }

__global__ void afterFlags(int *out)
{
    __shared__ char flags[3];
    __shared__ char bytes[128];
    if (threadIdx.x < 3)
        flags[threadIdx.x] = 1;
    reinterpret_cast<int *>(bytes)[threadIdx.x] = threadIdx.x; // expect: misaligned-access
    __syncthreads();
    out[threadIdx.x] = bytes[threadIdx.x] + flags[threadIdx.x % 3];
}
void sharedBytes() { afterFlags<<<1, 32>>>(zeros<int>(32)); }

struct Arena {
    char *base;
    size_t used = 0;
    template <class T> T *take(size_t count)
    {
        T *piece = reinterpret_cast<T *>(base + used);
        used += count * sizeof(T);
        return piece;
    }
};
__global__ void tally(const bool *keep, unsigned long long *total)
{
    if (!keep[threadIdx.x])
        atomicAdd(total, 1ull); // expect: misaligned-access
}
void arenaPieces()
{
    Arena arena{zeros<char>(4096)};
    bool *keep = arena.take<bool>(100);
    tally<<<1, 100>>>(keep, arena.take<unsigned long long>(1));
}

struct alignas(16) Particle {
    float x, y, z, mass;
};
__device__ float weigh(const Particle &p) { return p.x * p.mass + p.y + p.z; } // expect: misaligned-access
__global__ void weighAll(float *out, const char *blob)
{
    out[threadIdx.x] = weigh(reinterpret_cast<const Particle *>(blob + sizeof(int))[threadIdx.x]);
}
void afterHeader() { weighAll<<<1, 32>>>(zeros<float>(32), zeros<char>(4 + 32 * 16)); }

__global__ void pitched(float *image, size_t pitch)
{
    reinterpret_cast<float4 *>(reinterpret_cast<char *>(image) + blockIdx.x * pitch)[threadIdx.x] = float4{};
}
void pitchedRows()
{
    float *image;
    size_t pitch;
    cudaMallocPitch(&image, &pitch, 33 * sizeof(float), 7);
    pitched<<<7, 8>>>(image, pitch);
}

__global__ void staged(float *out, const float *in, int columns)
{
    __shared__ alignas(16) float tile[128];
    __pipeline_memcpy_async(&tile[threadIdx.x * 4], &in[blockIdx.x * columns + threadIdx.x * 4], 16); // expect: misaligned-access
    __pipeline_commit();
    __pipeline_wait_prior(0);
    out[blockIdx.x * 32 + threadIdx.x] = tile[threadIdx.x * 4];
}
void asyncRows() { staged<<<2, 32>>>(zeros<float>(64), zeros<float>(2 * 130), 130); }

__global__ void stagedInPtx(float *out, const float *in)
{
    __shared__ alignas(16) float tile[32][5];
    unsigned target = __cvta_generic_to_shared(tile[threadIdx.x]);
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(target), "l"(in + threadIdx.x * 4)); // expect: misaligned-access
    asm volatile("cp.async.wait_all;");
    out[threadIdx.x] = tile[threadIdx.x][0];
}
void asyncPtx() { stagedInPtx<<<1, 32>>>(zeros<float>(32), zeros<float>(128)); }

__global__ void tiles(float *c, const __half *a, int leading)
{
    using namespace nvcuda::wmma;
    fragment<matrix_a, 16, 16, 16, __half, row_major> left;
    fragment<matrix_b, 16, 16, 16, __half, col_major> right;
    fragment<accumulator, 16, 16, 16, float> sum;
    fill_fragment(sum, 0.0f);
    load_matrix_sync(left, a, leading); // expect: misaligned-access
    load_matrix_sync(right, a, 16);
    mma_sync(sum, left, right, sum);
    store_matrix_sync(c, sum, 16, mem_row_major);
}
void oddLeading() { tiles<<<1, 32>>>(zeros<float>(256), zeros<__half>(16 * 17), 17); }

__global__ void everyFourth(float *x)
{
    if (threadIdx.x % 4 == 0)
        *reinterpret_cast<float4 *>(x + threadIdx.x) = float4{};
}
void guardedByIndex() { everyFourth<<<1, 128>>>(zeros<float>(128)); }

__global__ void pixels(uchar4 *out, const unsigned char *rgb)
{
    out[threadIdx.x] = *reinterpret_cast<const uchar4 *>(rgb + 3 * threadIdx.x); // expect: misaligned-access
}
void threeBytes() { pixels<<<1, 32>>>(zeros<uchar4>(32), zeros<unsigned char>(100)); }

__global__ void triples(uchar3 *out, const unsigned char *rgb)
{
    out[threadIdx.x] = *reinterpret_cast<const uchar3 *>(rgb + 3 * threadIdx.x);
}
void threeBytesAsThree() { triples<<<1, 32>>>(zeros<uchar3>(32), zeros<unsigned char>(100)); }

__global__ void halfWords(unsigned short *counts)
{
    unsigned short *own = counts + threadIdx.x;
    unsigned *word = reinterpret_cast<unsigned *>(reinterpret_cast<char *>(own) - (reinterpret_cast<size_t>(own) & 2));
    atomicAdd(word, reinterpret_cast<size_t>(own) & 2 ? 1u << 16 : 1u);
}
void containingWord() { halfWords<<<1, 32>>>(zeros<unsigned short>(32)); }

__global__ void chunk(float *x, int count)
{
    for (int i = threadIdx.x * 4; i + 3 < count; i += blockDim.x * 4)
        *reinterpret_cast<float4 *>(x + i) = float4{}; // expect: misaligned-access
}
void chunksInALoop()
{
    float *x = zeros<float>(1000 * 50);
    for (int part = 0; part < 200; part++)
        chunk<<<1, 32>>>(x + part * 250, 250);
}

__global__ void widest(int4 *out) { out[threadIdx.x] = int4{}; }
void testThatIsNotUnderstood()
{
    char *bytes = zeros<char>(1024) + 4;
    const size_t address = reinterpret_cast<size_t>(bytes);
    if ((address & -address) >= sizeof(int4))
        widest<<<1, 32>>>(reinterpret_cast<int4 *>(bytes));
}

int main()
{
    oddHalfRows(), evenHalfRows(), carvedShared(), roundedShared(), packedRead(), packedAtomics(), payload();
    payloadByMemcpy(), hostOffset(), hostTests(), peeledRows(), kernelTests(), paddedByOne(), paddedByFour();
    sharedBytes(), arenaPieces(), afterHeader(), pitchedRows(), asyncRows(), asyncPtx(), oddLeading();
    guardedByIndex(), threeBytes(), threeBytesAsThree(), containingWord(), chunksInALoop();
    testThatIsNotUnderstood();
}
