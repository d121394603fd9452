// One dynamic buffer holds keys and then counts, and the launch pays for the keys only.
__global__ void pair_up(float *out)
{
    extern __shared__ float buffer[];
    float *keys = buffer;
    int *counts = (int *)(keys + blockDim.x);
    keys[threadIdx.x] = threadIdx.x;
    counts[threadIdx.x] = 2; // expect: shared-bounds
    __syncthreads();
    out[threadIdx.x] = keys[0] * counts[blockDim.x - 1 - threadIdx.x]; // also: shared-bounds
}

int main()
{
    const int threads = 96;
    float *out;
    cudaMalloc(&out, threads * sizeof(float));
    pair_up<<<1, threads, threads * sizeof(float)>>>(out);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
