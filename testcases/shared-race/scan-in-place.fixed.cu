// The repaired twin of scan-in-place.bug.cu.
__global__ void scan(int *data)
{
    __shared__ int sums[128];
    unsigned t = threadIdx.x;
    sums[t] = data[t];
    __syncthreads();
    for (unsigned gap = 1; gap < 128; gap *= 2) {
        int before = t >= gap ? sums[t - gap] : 0;
        __syncthreads();
        sums[t] += before;
        __syncthreads();
    }
    data[t] = sums[t];
}

int main()
{
    int *data;
    cudaMalloc(&data, 128 * sizeof(int));
    cudaMemset(data, 1, 128 * sizeof(int));
    scan<<<1, 128>>>(data);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
