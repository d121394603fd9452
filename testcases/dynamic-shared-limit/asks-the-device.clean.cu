// A large request goes ahead only where the device has the room.
__global__ void touch(int *out)
{
    extern __shared__ int slots[];
    slots[threadIdx.x] = 1;
    out[threadIdx.x] = slots[threadIdx.x];
}

int main()
{
    int *out, most = 0, bytes = 300000;
    cudaMalloc(&out, 32 * sizeof(int));
    cudaDeviceGetAttribute(&most, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0);
    if (bytes > most)
        bytes = most;
    cudaFuncSetAttribute(touch, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
    touch<<<1, 32, bytes>>>(out);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
