// Blocking streams and the legacy stream wait for each other, and each stream has its own half.
__global__ void add_one(int *half)
{
    half[threadIdx.x] += 1;
}

int main()
{
    cudaStream_t streams[2];
    int *values, results[256];
    cudaMalloc(&values, sizeof results);
    cudaMemset(values, 0, sizeof results);
    for (int i = 0; i < 2; i++) {
        cudaStreamCreate(&streams[i]);
        add_one<<<1, 128, 0, streams[i]>>>(values + 128 * i);
    }
    cudaMemcpy(results, values, sizeof results, cudaMemcpyDeviceToHost);
    return results[255] != 1;
}
