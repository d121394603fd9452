// One slot of padding for each 32 keeps the scan's indices off one bank, and just inside the array.
#define PADDED(i) ((i) + ((i) >> 5))

__global__ void spread(int *data)
{
    __shared__ int slots[PADDED(511) + 1];
    unsigned low = 2 * threadIdx.x, high = low + 1;
    slots[PADDED(low)] = data[low];
    slots[PADDED(high)] = data[high];
    __syncthreads();
    data[threadIdx.x] = slots[PADDED(511 - threadIdx.x)];
}

int main()
{
    int *data;
    cudaMalloc(&data, 512 * sizeof(int));
    cudaMemset(data, 0, 512 * sizeof(int));
    spread<<<1, 256>>>(data);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
