// The repaired twin of block-wider-than-tile.bug.cu.
#define SLOT(index) slots[index]

__global__ void shift(int *data)
{
    __shared__ int slots[128];
    SLOT(threadIdx.x) = data[threadIdx.x];
    __syncthreads();
    data[threadIdx.x] = slots[(threadIdx.x + 1) % 128];
}

int main()
{
    int *data;
    cudaMalloc(&data, 160 * sizeof(int));
    cudaMemset(data, 0, 160 * sizeof(int));
    void *arguments[] = {&data};
    if (cudaLaunchKernel((const void *)shift, dim3(1), dim3(128), arguments, 0, nullptr) != cudaSuccess)
        return 1;
    return cudaDeviceSynchronize() != cudaSuccess;
}
