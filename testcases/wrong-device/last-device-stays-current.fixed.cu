// The repaired twin of last-device-stays-current.bug.cu.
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
    for (int device = 0; device < 2; device++) {
        cudaSetDevice(device);
        fill<<<1, 32>>>(parts[device]);
    }
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
