// Races in global memory and between streams, and some that only look so.
#include <algorithm>
#include <cublas_v2.h>
#include <cufft.h>

#define GID (blockIdx.x * blockDim.x + threadIdx.x)

template <class T> T *zeros(size_t count)
{
    T *buffer;
    cudaMalloc(&buffer, count * sizeof(T));
    cudaMemset(buffer, 0, count * sizeof(T));
    return buffer;
}

__global__ void partSums(const float *rows, float *sums, int width)
{
    float sum = 0;
    for (int k = threadIdx.x; k < width; k += blockDim.x)
        sum += rows[blockIdx.x * width + k];
    sums[blockIdx.x] = sum; // expect: global-race
}

__global__ void wholeSums(const float *rows, float *sums, int width)
{
    float sum = 0;
    for (int k = 0; k < width; k++)
        sum += rows[blockIdx.x * width + k];
    sums[blockIdx.x] = sum;
}

__device__ int nearest(float point, const float *centres, int count)
{
    int best = 0;
    for (int k = 1; k < count; k++)
        if (fabsf(point - centres[k]) < fabsf(point - centres[best]))
            best = k;
    return best;
}
__global__ void crowded(const float *points, const float *centres, float *sums)
{
    sums[nearest(points[GID], centres, 100)] += points[GID]; // expect: global-race
}
__global__ void roomy(const float *points, const float *centres, float *sums)
{
    sums[nearest(points[GID], centres, 100)] += points[GID];
}

__device__ int found;
__global__ void plainCounter(int *list)
{
    const int slot = found++; // expect: global-race
    list[slot] = GID;
}

__global__ void clampedLoad(float *values, int count)
{
    const float value = values[min((int)GID, count - 1)];
    if (GID < count)
        values[GID] = value / 2;
}

__global__ void clampedBatch(float *values, int count)
{
    for (int i = threadIdx.x; i < count; i += 8 * blockDim.x) {
        float held[8];
        for (int u = 0; u < 8; u++)
            held[u] = values[min(count - 1, i + u * blockDim.x)];
        for (int u = 0; u < 8; u++)
            if (i + u * blockDim.x < count)
                values[i + u * blockDim.x] = held[u] / 2;
    }
}

__global__ void clampedNeighbour(float *values, int count)
{
    float held[8];
    for (int u = 0; u < 8; u++)
        held[u] = values[min(count - 1, threadIdx.x + 1 + u * blockDim.x)];
    for (int u = 0; u < 8; u++)
        values[threadIdx.x + u * blockDim.x] = held[u] / 2; // expect: global-race
}

void withinALaunch()
{
    float *data = zeros<float>(8000);
    partSums<<<8, 32>>>(data, zeros<float>(8), 1000);
    wholeSums<<<8, 32>>>(data, zeros<float>(8), 1000);
    crowded<<<4, 64>>>(data, data, zeros<float>(100));
    roomy<<<1, 64>>>(data, data, zeros<float>(100));
    plainCounter<<<1, 32>>>(zeros<int>(32));
    clampedLoad<<<2, 64>>>(data, 100);
    clampedBatch<<<1, 64>>>(data, 5001);
    clampedNeighbour<<<1, 64>>>(data, 512);
}

cudaStream_t loneStream()
{
    cudaStream_t stream;
    cudaDeviceSynchronize();
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    return stream;
}

__global__ void touch(float *values) { values[GID] += 1; }

void roundBeforeTheLast()
{
    float *values = zeros<float>(64);
    const cudaStream_t streams[] = {loneStream(), loneStream()};
    for (int round = 0; round < 100; round++)
        touch<<<1, 32, 0, streams[round % 2]>>>(values + round % 2 * 32);
    cudaStreamSynchronize(streams[1]);
    cudaMemset(values, 0, 64 * sizeof(float)); // expect: stream-race
}

void halvesOfAMatrix(cublasHandle_t blas)
{
    float *a = zeros<float>(4096), *c = zeros<float>(4096), *d = zeros<float>(4096), one = 1, zero = 0;
    const cudaStream_t streams[] = {loneStream(), loneStream()};
    cublasCreate(&blas);
    for (int half = 0; half < 2; half++) {
        cublasSetStream(blas, streams[half]);
        cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, 32, 64, 64, &one, a, 64, a, 64, &zero, c + 32 * half, 64);
        cudaMemset2DAsync(d + 32 * half, 256, 0, 128, 64, streams[half]);
    }
    cudaMemset2DAsync(d, 256, 0, 128, 64, streams[1]); // expect: stream-race
}

void planOnAnotherStream()
{
    cufftComplex *signal = zeros<cufftComplex>(64);
    const cudaStream_t stream = loneStream();
    cufftHandle own, other;
    cufftPlan1d(&own, 64, CUFFT_C2C, 1);
    cufftPlan1d(&other, 64, CUFFT_C2C, 1);
    cufftSetStream(own, stream);
    touch<<<1, 128, 0, stream>>>((float *)signal);
    cufftExecC2C(own, signal, signal, CUFFT_FORWARD);
    cufftExecC2C(other, signal, signal, CUFFT_INVERSE); // expect: stream-race
}

long answerIsDropped()
{
    float *values;
    cudaMallocManaged(&values, 32 * sizeof(float));
    std::fill_n(values, 32, 0);
    touch<<<1, 32>>>(values);
    cudaStreamQuery(0);
    return std::count(values, values + 32, 1.0f); // expect: stream-race
}

__global__ void countWithTheHost(int *total) { atomicAdd_system(total, 1); }
void hostTakesPart()
{
    int *total, seen;
    cudaMallocManaged(&total, sizeof(int));
    *total = 0;
    countWithTheHost<<<1, 32>>>(total);
    do
        seen = *total;
    while (__sync_val_compare_and_swap(total, seen, seen + 1) != seen);
}
