// The repaired twin of halo-never-loaded.bug.cu.
__device__ float slope(const float *tile, int at)
{
    return tile[at + 1] - tile[at];
}

__global__ void slopes(const float *in, float *out)
{
    extern __shared__ float tile[];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    tile[threadIdx.x] = in[i];
    if (threadIdx.x == 0)
        tile[blockDim.x] = in[i + blockDim.x];
    __syncthreads();
    out[i] = slope(tile, threadIdx.x);
}

int main()
{
    const int threads = 64, count = 4 * threads;
    float *in, *out;
    cudaMalloc(&in, (count + 1) * sizeof(float));
    cudaMalloc(&out, count * sizeof(float));
    cudaMemset(in, 0, (count + 1) * sizeof(float));
    slopes<<<4, threads, (threads + 1) * sizeof(float)>>>(in, out);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
