// The loop's trip count differs between threads, and its body waits for the block.
#include <cooperative_groups.h>

namespace cg = cooperative_groups;

__global__ void accumulate(const float *in, float *out, int count)
{
    cg::thread_block block = cg::this_thread_block();
    float sum = 0;
    for (int i = threadIdx.x; i < count; i += blockDim.x) {
        sum += in[i];
        block.sync(); // expect: barrier-divergence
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
