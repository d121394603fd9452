// The repaired twin of copy-after-free-async.bug.cu.
__global__ void count_up(int *out)
{
    out[threadIdx.x] = threadIdx.x;
}

int main()
{
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    int *device, *host;
    cudaMallocHost(&host, 64 * sizeof(int));
    cudaMallocAsync(&device, 64 * sizeof(int), stream);
    count_up<<<1, 64, 0, stream>>>(device);
    cudaMemcpyAsync(host, device, 64 * sizeof(int), cudaMemcpyDeviceToHost, stream);
    cudaFreeAsync(device, stream);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
