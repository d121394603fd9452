// The first thread of each block adds its block's part to one total.
__global__ void add_parts(float *total, const float *parts)
{
    if (threadIdx.x == 0)
        total[0] += parts[blockIdx.x]; // expect: global-race
}

int main()
{
    float *total, *parts;
    cudaMalloc(&total, sizeof(float));
    cudaMalloc(&parts, 64 * sizeof(float));
    cudaMemset(total, 0, sizeof(float));
    cudaMemset(parts, 0, 64 * sizeof(float));
    add_parts<<<64, 32>>>(total, parts);
    return cudaDeviceSynchronize() != cudaSuccess;
}
