// The weights are optional for the launcher, but not for the kernel.
__global__ void fill(float *out, const float *weights)
{
    float weight = 1;
    if (out)
        weight = weights[threadIdx.x]; // expect: null-pointer
    out[threadIdx.x] = weight;
}

static void run(float *out, const float *weights = nullptr)
{
    fill<<<1, 64>>>(out, weights);
}

int main()
{
    float *out, *weights;
    cudaMalloc(&out, 64 * sizeof(float));
    cudaMalloc(&weights, 64 * sizeof(float));
    cudaMemset(weights, 0, 64 * sizeof(float));
    run(out, weights);
    run(out);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
