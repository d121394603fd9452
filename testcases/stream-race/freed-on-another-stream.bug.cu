// The pool may hand the buffer out again while the kernel still writes it.
__global__ void fill(int *scratch)
{
    scratch[threadIdx.x] = 1;
}

int main()
{
    cudaStream_t work, cleanup;
    cudaEvent_t done;
    int *scratch;
    cudaStreamCreate(&work);
    cudaStreamCreate(&cleanup);
    cudaEventCreate(&done);
    cudaMallocAsync(&scratch, 128 * sizeof(int), work);
    fill<<<1, 128, 0, work>>>(scratch);
    cudaEventRecord(done, work);
    cudaFreeAsync(scratch, cleanup); // expect: stream-race
    return cudaDeviceSynchronize() != cudaSuccess;
}
