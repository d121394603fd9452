// The copy into pinned memory returns at once, and the host looks at the result.
__global__ void count(int *values)
{
    values[threadIdx.x] = threadIdx.x;
}

int main()
{
    cudaStream_t stream;
    int *values, *results;
    cudaStreamCreate(&stream);
    cudaMalloc(&values, 64 * sizeof(int));
    cudaMallocHost(&results, 64 * sizeof(int));
    count<<<1, 64, 0, stream>>>(values);
    cudaMemcpyAsync(results, values, 64 * sizeof(int), cudaMemcpyDeviceToHost, stream);
    return results[63] != 63; // expect: stream-race
}
