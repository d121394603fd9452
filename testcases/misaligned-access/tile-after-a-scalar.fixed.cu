// The repaired twin of tile-after-a-scalar.bug.cu.
__global__ void reverse(float4 *data)
{
    __shared__ float last;
    __shared__ alignas(16) float tile[128];
    float4 *wide = reinterpret_cast<float4 *>(tile);
    wide[threadIdx.x] = data[threadIdx.x];
    if (threadIdx.x == 0)
        last = data[0].w;
    __syncthreads();
    data[threadIdx.x].x = tile[127 - threadIdx.x] + last;
}

int main()
{
    float4 *data;
    cudaMalloc(&data, 32 * sizeof(float4));
    cudaMemset(data, 0, 32 * sizeof(float4));
    reverse<<<1, 32>>>(data);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
