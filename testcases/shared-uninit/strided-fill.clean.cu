// Fewer threads than slots fill them in a strided loop, and a partial tile is read only as far as it was written.
__global__ void gather(const int *in, int *out, int count)
{
    __shared__ int table[200], tile[64];
    for (int i = threadIdx.x; i < 200; i += blockDim.x)
        table[i] = i * i;
    if (threadIdx.x < count)
        tile[threadIdx.x] = in[threadIdx.x];
    __syncthreads();
    int sum = table[199 - threadIdx.x];
    for (int i = 0; i < count; i++)
        sum += tile[i];
    out[threadIdx.x] = sum;
}

int main()
{
    int *in, *out;
    cudaMalloc(&in, 40 * sizeof(int));
    cudaMalloc(&out, 64 * sizeof(int));
    cudaMemset(in, 0, 40 * sizeof(int));
    gather<<<1, 64>>>(in, out, 40);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
