// The repaired twin of ragged-loop.bug.cu.
#include <cooperative_groups.h>

namespace cg = cooperative_groups;

__global__ void accumulate(const float *in, float *out, int count)
{
    cg::thread_block block = cg::this_thread_block();
    float sum = 0;
    for (int first = 0; first < count; first += blockDim.x) {
        sum += first + threadIdx.x < count ? in[first + threadIdx.x] : 0;
        block.sync();
    }
    out[threadIdx.x] = sum;
}

int main()
{
    const int count = 320;
    float *in, *out;
    cudaMalloc(&in, count * sizeof(float));
    cudaMalloc(&out, 128 * sizeof(float));
    cudaMemset(in, 0, count * sizeof(float));
    accumulate<<<1, 128>>>(in, out, count);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
