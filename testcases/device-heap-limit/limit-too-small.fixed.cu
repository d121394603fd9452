// The repaired twin of limit-too-small.bug.cu.
struct Node {
    double weights[256];
    __device__ Node() { weights[0] = 1; }
};

__device__ Node *grow()
{
    return new Node;
}

__global__ void plant(Node **forest, int count)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        forest[i] = grow();
}

__global__ void fell(Node **forest, int count)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        delete forest[i];
}

int main()
{
    const int count = 16384;
    cudaDeviceSetLimit(cudaLimitMallocHeapSize, count * 4 * sizeof(Node));
    Node **forest;
    cudaMalloc(&forest, count * sizeof(Node *));
    plant<<<16, 256>>>(forest, count);
    fell<<<16, 256>>>(forest, count);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
