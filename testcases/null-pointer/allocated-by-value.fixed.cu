// The repaired twin of allocated-by-value.bug.cu.
static void allocate(int *&buffer, int count)
{
    cudaMalloc(&buffer, count * sizeof(int));
}

int main()
{
    const int values[] = {1, 2, 3, 4};
    int *buffer = nullptr;
    allocate(buffer, 4);
    cudaMemcpy(buffer, values, sizeof values, cudaMemcpyHostToDevice);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
