// 64 KiB of dynamic shared memory is more than a kernel gets without asking.
__global__ void mirror(double *samples, int count)
{
    extern __shared__ double window[];
    for (int i = threadIdx.x; i < count; i += blockDim.x)
        window[i] = samples[i];
    __syncthreads();
    for (int i = threadIdx.x; i < count; i += blockDim.x)
        samples[i] = window[count - 1 - i];
}

int main()
{
    const int count = 8192;
    const size_t bytes = count * sizeof(double);
    double *samples;
    cudaMalloc(&samples, bytes);
    cudaMemset(samples, 0, bytes);
    mirror<<<1, 256, bytes>>>(samples, count); // expect: dynamic-shared-limit
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
