// blockIdx enters each index, and is taken out again or wrapped.
__global__ void rotate(int *data)
{
    __shared__ int tile[128];
    int first = blockIdx.x * blockDim.x, i = first + threadIdx.x;
    tile[i - first] = data[i];
    __syncthreads();
    data[i] = tile[(threadIdx.x + blockIdx.x) % 128] + tile[i & 127];
}

int main()
{
    int *data;
    cudaMalloc(&data, 40 * 128 * sizeof(int));
    cudaMemset(data, 0, 40 * 128 * sizeof(int));
    rotate<<<40, 128>>>(data);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
