// Faults that hold whatever the values are that the analysis has lost track of.
#include <algorithm>
#include <cstdlib>
#include <curand_kernel.h>

bool keepGoing(int round);

int scrambled(int seed)
{
    for (int round = 0; keepGoing(round); round++)
        seed = (seed * seed + 7) % 1021;
    return 64 + abs(seed);
}

__global__ void fill(float *out, int count)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        out[i] = 0; // expect: global-bounds
}

__global__ void afterVote(float *out)
{
    int i;
    if (__ballot_sync(~0u, out[0] > 0) == 5)
        out[i] = 0; // expect: uninit-index
}

__global__ void seed(curandState *states)
{
    curand_init(1, threadIdx.x, 0, &states[threadIdx.x]); // expect: global-bounds
}

// Two faults: the second fails in threads that the first spares.
__global__ void difference(const float *in, float *out)
{
    const int i = threadIdx.x;
    const float before = in[i - 1]; // expect: global-bounds
    out[i - 8] = before;            // expect: global-bounds
}

__global__ void cube(float *out, int side)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y, z = blockIdx.z;
    if (x < side)
        out[(z * side + y) * side + x + side] = 0; // expect: global-bounds
}

struct Share {
    float *values;
    int count;
};

void onEachDevice()
{
    Share shares[8];
    int devices;
    cudaGetDeviceCount(&devices);
    for (int i = 0; i < devices && i < 8; i++) {
        shares[i].count = 4096 / devices;
        cudaMalloc(&shares[i].values, shares[i].count);
    }
    for (int i = 0; i < devices && i < 8; i++)
        cudaMemset(shares[i].values, 0, shares[i].count * sizeof(float)); // expect: copy-bounds
}

// The size comes from many lost values, and the buffer gets half of it.
void upload(const float *host)
{
    const size_t count = scrambled(1) + scrambled(2) + scrambled(3) + scrambled(4) + scrambled(5) + scrambled(6) + scrambled(7);
    const unsigned bytes = std::min<size_t>(count, scrambled(8)) * sizeof(float);
    float *buffer;
    cudaMalloc(&buffer, bytes / 2);
    cudaMemcpy(buffer, host, bytes, cudaMemcpyHostToDevice); // expect: copy-bounds
}

void reserve(void **pool, size_t bytes)
{
    cudaMalloc(pool, sizeof(bytes)); // expect: sizeof-misuse
}

int main(int argc, char **argv)
{
    float *half, *in, *out, *volume;
    curandState *states;
    const int count = scrambled(3);
    cudaMalloc(&half, count * sizeof(float) / 2);
    fill<<<(count + 63) / 64, 64>>>(half, count);
    cudaMalloc(&in, 64 * sizeof(float));
    cudaMalloc(&out, 64 * sizeof(float));
    afterVote<<<1, 32>>>(out);
    difference<<<1, 64>>>(in, out);
    cudaMalloc(&states, 32 * sizeof(curandState));
    seed<<<1, 64>>>(states);
    onEachDevice();
    if (argc < 2)
        return 1;
    const int side = atoi(argv[1]);
    cudaMalloc(&volume, side * side * side * sizeof(float));
    cube<<<dim3((side + 31) / 32, side, side), 32>>>(volume, side);
}

// allow: global-uninit
