// The second device has enabled access to the first.
__global__ void fill(int *part)
{
    part[threadIdx.x] = 1;
}

int main()
{
    int count = 0, *parts[2];
    cudaGetDeviceCount(&count);
    if (count < 2)
        return 0;
    for (int device = 0; device < 2; device++) {
        cudaSetDevice(device);
        cudaMalloc(&parts[device], 32 * sizeof(int));
    }
    if (cudaDeviceEnablePeerAccess(0, 0) != cudaSuccess)
        return 0;
    fill<<<1, 32>>>(parts[0]);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
