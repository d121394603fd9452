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

// The inner counter would wrap only after an outer one near the top of its type.
__global__ void triangle(const float *weights, float *sums, int count)
{
    for (int row = threadIdx.x; row < count; row += 8)
        for (int column = threadIdx.y; column <= row; column += 8)
            sums[row] += weights[column];
}

// Running totals cross the rank in one place, so one thread updates the result.
__global__ void findBucket(const int *totals, int rank, int *out)
{
    __shared__ int bucket;
    if (threadIdx.x == 0)
        bucket = 0;
    __syncthreads();
    if (totals[threadIdx.x] < rank && totals[threadIdx.x + 1] >= rank)
        bucket |= threadIdx.x << 8;
    __syncthreads();
    out[threadIdx.x] = bucket;
}

void launchFindBucket(const int *totals, int *out)
{
    findBucket<<<1, 64>>>(totals, 10, out);
}

// Each round frees a buffer of its own.
void manyBuffers(int count)
{
    float **buffers = (float **)malloc(count * sizeof(float *));
    for (int i = 0; i < count; i++)
        cudaMalloc(&buffers[i], 256);
    for (int i = 0; i < count; i++)
        cudaMemset(buffers[i], 0, 256);
    for (int i = 0; i < count; i++)
        cudaFree(buffers[i]);
}

void growingBuffers()
{
    float *buffers[200];
    for (int i = 0; i < 200; i++)
        cudaMalloc(&buffers[i], (i + 1) * sizeof(float));
    for (int i = 0; i < 200; i++)
        cudaMemset(buffers[i], 0, (i + 1) * sizeof(float));
    for (int i = 0; i < 200; i++)
        cudaFree(buffers[i]);
}

void *uploadCount(size_t count)
{
    void *copy;
    cudaMalloc(&copy, sizeof(count));
    cudaMemcpy(copy, &count, sizeof(count), cudaMemcpyHostToDevice);
    return copy;
}

// All tensors have the same rank.
void uploadDepths(const int *ranks, const float *depths, int count)
{
    float *buffer;
    if (ranks[0] == 3)
        cudaMalloc(&buffer, count * sizeof(float));
    for (int i = 0; i < count; i++)
        if (ranks[i] == 3)
            cudaMemcpy(buffer + i, depths + i, sizeof(float), cudaMemcpyHostToDevice);
}

__global__ void interior(float *out, int first, int last)
{
    const int i = first + blockIdx.x * blockDim.x + threadIdx.x;
    if (i < last)
        out[i] = 0;
}

// Only the smallest sample gets past the check, and one sample says nothing of five values that belong together.
void launchInterior(int head, int body, int tail, int first, int last)
{
    if (last - first != 77 || body - head != 5)
        return;
    float *out;
    cudaMalloc(&out, (head + body + tail) * sizeof(float));
    interior<<<1, 128>>>(out, first, last);
}

__global__ void last(float *out, int count)
{
    if (count > 0)
        out[count - 1] = 0;
}

__global__ void tile(int width, int height, int pitch)
{
    extern __shared__ char bytes[];
    for (int row = threadIdx.y; row < blockDim.y + height; row += blockDim.y)
        bytes[row * pitch + width] = 0;
}

// The size that would do is larger than the other values, but smaller than the largest sample.
void launchTile(int width, int height, int pitch, int sharedBytes)
{
    if (sharedBytes <= 48 * 1024 && pitch > 0)
        tile<<<1, dim3(1, 4), sharedBytes>>>(width, height, pitch);
}

struct Axis {
    int extent, stride;
};

// A lane with no axis leaves the stride unset, and multiplies it by zero.
__global__ void offsets(const Axis *axes, int count, float *out)
{
    Axis axis;
    axis.extent = 1;
    if (threadIdx.x < count)
        axis = axes[threadIdx.x];
    out[(int)blockIdx.x % axis.extent * axis.stride] = 0;
}

void launchOffsets(const Axis *axes, float *out)
{
    offsets<<<8, 32>>>(axes, 3, out);
}

// The table is set throughout.
int main(int, char **argv)
{
    int counts[2] = {16, 64};
    const int count = counts[atoi(argv[1])];
    float *out;
    cudaMalloc(&out, count * sizeof(float));
    last<<<1, 1>>>(out, count);
}

__global__ void window(float *out, int first)
{
    out[first + threadIdx.x] = 0;
}

// The callers that are right pass no round number.
void offsets(int channel, int other)
{
    float *out;
    cudaMalloc(&out, 64 * sizeof(float));
    window<<<1, 32>>>(out, channel - 100);
    window<<<1, 32>>>(out, 7 * channel - 3 * other - 54321);
}

__global__ void doubling(int *out, int limit)
{
    int powers[4];
    int count = 0;
    for (int power = 1, round = 0; round < 8 && power < limit; power += power * power, round++)
        powers[count++] = power;
    out[0] = count;
}

// Only a caller that is wrong gets to the fifth round, but the first is the same access.
void launchDoubling(int *out, int limit)
{
    doubling<<<1, 1>>>(out, limit);
}

// A file holds whole records.
void uploadFile(FILE *file, const char *contents)
{
    const long size = ftell(file);
    float3 *points;
    cudaMalloc(&points, size / sizeof(float3) * sizeof(float3));
    cudaMemcpy(points, contents, size, cudaMemcpyHostToDevice);
}

template <int Threads> __global__ void reduce(float *out)
{
    __shared__ float sums[Threads];
    const int thread = threadIdx.x;
    if (blockDim.x >= 512 && thread < 256)
        sums[thread] += sums[thread + 256];
    __syncthreads();
    if (thread + 256 < blockDim.x)
        out[thread] = sums[thread + 256];
}

template <int Most> __global__ void indices(int *out, int rank)
{
    int index[Most] = {};
    if (rank > 2)
        index[2] = 1;
    out[0] = index[0];
}

// Only callers that these instances are not for take the branches.
void launchGeneric(float *sums, int *out, int threads, int rank)
{
    reduce<256><<<1, threads>>>(sums);
    indices<2><<<1, 1>>>(out, rank);
}
