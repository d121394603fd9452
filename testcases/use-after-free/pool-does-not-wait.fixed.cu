// cudaFree waits for the device, but not for memory that came from a pool.
__global__ void fill(int *scratch)
{
    scratch[threadIdx.x] = 1;
}

int main()
{
    cudaStream_t stream;
    int *scratch;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaMallocAsync(&scratch, 64 * sizeof(int), stream);
    fill<<<1, 64, 0, stream>>>(scratch);
    cudaStreamSynchronize(stream);
    cudaFree(scratch);
    return cudaDeviceSynchronize() != cudaSuccess;
}
