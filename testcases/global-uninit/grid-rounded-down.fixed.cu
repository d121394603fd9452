// Three blocks write 768 of the 1000 elements, and the host adds up all of them.
__global__ void ramp(float *values, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        values[i] = i;
}

int main()
{
    const int n = 1000;
    float *values, results[n];
    cudaMalloc(&values, sizeof results);
    ramp<<<(n + 255) / 256, 256>>>(values, n);
    cudaMemcpy(results, values, sizeof results, cudaMemcpyDeviceToHost);
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += results[i];
    return sum != 499500;
}
