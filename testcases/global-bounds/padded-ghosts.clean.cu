// No guard, and negative indices: the buffer is rounded up and has a ghost cell at each end.
__global__ void average(const float *in, float *out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = (in[i - 1] + in[i] + in[i + 1]) / 3;
}

int main()
{
    const int count = 1000, blocks = (count + 63) / 64, padded = blocks * 64;
    float *in, *out;
    cudaMallocAsync(&in, (padded + 2) * sizeof(float), 0);
    cudaMallocHost(&out, padded * sizeof(float));
    cudaMemsetAsync(in, 0, (padded + 2) * sizeof(float), 0);
    average<<<blocks, 64>>>(in + 1, out);
    cudaFreeAsync(in, 0);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
