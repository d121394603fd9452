// The tile is declared as floats, so it starts 4 bytes after the scalar.
__global__ void reverse(float4 *data)
{
    __shared__ float last;
    __shared__ float tile[128];
    float4 *wide = reinterpret_cast<float4 *>(tile);
    wide[threadIdx.x] = data[threadIdx.x]; // expect: misaligned-access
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
