// The repaired twin of big-window.bug.cu.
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
    cudaFuncSetAttribute(mirror, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
    mirror<<<1, 256, bytes>>>(samples, count);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
