// __syncthreads() orders the threads of one block, and the mirrored element is another block's.
__global__ void mirror(int *out, int *staged, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    staged[i] = i;
    __syncthreads();
    out[i] = staged[n - 1 - i];
}

int main()
{
    const int n = 512;
    int *out, *staged;
    cudaMalloc(&out, n * sizeof(int));
    cudaMalloc(&staged, n * sizeof(int));
    mirror<<<1, n>>>(out, staged, n);
    return cudaDeviceSynchronize() != cudaSuccess;
}
