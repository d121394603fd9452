// Each condition is the same for a whole block, and threads that have returned hold up nobody.
__global__ void settle(int *data, int count, bool twice)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (blockIdx.x % 2 == 0 || twice)
        __syncthreads();
    if (__syncthreads_or(i < count && data[i] != 0))
        __syncthreads();
    if (i >= count)
        return;
    __syncthreads();
    data[i] = 1;
}

int main()
{
    int *data;
    cudaMalloc(&data, 300 * sizeof(int));
    cudaMemset(data, 0, 300 * sizeof(int));
    settle<<<3, 128>>>(data, 300, false);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
