// The repaired twin of adjacency-lists.bug.cu.
__global__ void make_lists(int **lists, int capacity)
{
    int node = blockIdx.x * blockDim.x + threadIdx.x;
    lists[node] = new int[capacity];
}

__global__ void drop_lists(int **lists)
{
    delete[] lists[blockIdx.x * blockDim.x + threadIdx.x];
}

int main()
{
    const int nodes = 4096;
    cudaDeviceSetLimit(cudaLimitMallocHeapSize, 128 << 20);
    int **lists;
    cudaMalloc(&lists, nodes * sizeof(int *));
    make_lists<<<nodes / 128, 128>>>(lists, 1024);
    drop_lists<<<nodes / 128, 128>>>(lists);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
