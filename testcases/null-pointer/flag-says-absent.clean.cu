// One flag decides both whether the buffer exists and whether the kernel reads it.
#include <cstdlib>

__global__ void fill(float *out, const float *weights, bool is_weighted)
{
    out[threadIdx.x] = is_weighted ? weights[threadIdx.x] : 1;
}

int main()
{
    const bool is_weighted = getenv("WEIGHTED");
    float *out, *weights = nullptr;
    cudaMalloc(&out, 64 * sizeof(float));
    if (is_weighted) {
        cudaMalloc(&weights, 64 * sizeof(float));
        cudaMemset(weights, 0, 64 * sizeof(float));
    }
    fill<<<1, 64>>>(out, weights, is_weighted);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
