// The repaired twin of other-instantiation.bug.cu.
template <class T> __global__ void stage(T *out)
{
    extern __shared__ unsigned char raw[];
    T *slots = reinterpret_cast<T *>(raw);
    slots[threadIdx.x] = threadIdx.x;
    out[threadIdx.x] = slots[threadIdx.x];
}

int main()
{
    const int bytes = 60000;
    float *out;
    cudaMalloc(&out, 64 * sizeof(float));
    cudaFuncSetAttribute(stage<float>, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
    cudaLaunchConfig_t config = {};
    config.gridDim = 1;
    config.blockDim = 64;
    config.dynamicSmemBytes = bytes;
    if (cudaLaunchKernelEx(&config, stage<float>, out) != cudaSuccess)
        return 1;
    return cudaDeviceSynchronize() != cudaSuccess;
}
