// The whole buffer is copied, but only the part that was written is used.
__global__ void fill(int *items)
{
    items[threadIdx.x] = 7;
}

int main()
{
    const int capacity = 256, count = 100;
    int *items, results[capacity];
    cudaMalloc(&items, sizeof results);
    fill<<<1, count>>>(items);
    cudaMemcpy(results, items, sizeof results, cudaMemcpyDeviceToHost);
    for (int i = 0; i < count; i++)
        if (results[i] != 7)
            return 1;
    return 0;
}
