// The default length fills whole blocks; most others do not.
#include <cstdlib>

__global__ void ramp(float *values, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    values[i] = (float)i / count; // expect: global-bounds
}

int main(int argc, char **argv)
{
    int count = argc > 1 ? atoi(argv[1]) : 4096;
    if (count < 1 || count > 1000000)
        return 2;
    float *values;
    cudaMalloc(&values, count * sizeof(float));
    ramp<<<(count + 127) / 128, 128>>>(values, count);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
