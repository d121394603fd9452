// Launchers and copies whose sizes come from code that is not in view. Some caller makes each of them right.
#include <cstdio>
#include <cstdlib>

struct Machine {
    int lanes;
};
const Machine &machine();
int status();

template <int Threads> __global__ void partialSums(float *out)
{
    extern __shared__ float sums[];
    if (Threads > 32 && threadIdx.x < 32)
        sums[threadIdx.x] = 0;
    out[threadIdx.x] = 1;
}

// Round numbers reach the second launch only with a width of 1, but so does a width of 32 with 64 columns.
void launchByWidth(float *out, int columns)
{
    const int lanes = machine().lanes;
    const int threads = lanes == 1 ? 64 : columns == 2 * lanes ? 2 * lanes : lanes;
    if (threads == 64)
        partialSums<64><<<1, 64, lanes * sizeof(float)>>>(out);
}

size_t total(const size_t *parts, int count)
{
    size_t sum = 0;
    for (int i = 0; i < count; i++)
        sum += parts[i] * parts[i];
    return sum;
}

// The two totals are equal, which the analysis cannot tell, and the loop runs only for a very large one.
char *uploadInChunks(const size_t *parts, int count, const char *chunk)
{
    const size_t chunkBytes = 32 << 20;
    char *buffer;
    cudaMalloc(&buffer, total(parts, count));
    if (total(parts, count) > chunkBytes)
        cudaMemcpy(buffer, chunk, chunkBytes, cudaMemcpyHostToDevice);
    return buffer;
}

// Only one status, and no round number, gives the buffer its size.
void clearAfterSuccess(int count)
{
    float *buffer;
    cudaMalloc(&buffer, status() == 200 ? count * sizeof(float) : 0);
    cudaMemset(buffer, 0, count * sizeof(float));
}

__global__ void stripes(float *out)
{
    out[blockIdx.x * blockDim.x + threadIdx.x] = 0;
}

// The caller keeps to multiples of 48.
void launchStripes(int count)
{
    float *out;
    cudaMalloc(&out, count * sizeof(float));
    stripes<<<(count + 47) / 48, 48>>>(out);
}
