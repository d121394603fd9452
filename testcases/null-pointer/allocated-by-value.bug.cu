// The helper allocates into its own copy of the pointer.
static void allocate(int *buffer, int count)
{
    cudaMalloc(&buffer, count * sizeof(int));
}

int main()
{
    const int values[] = {1, 2, 3, 4};
    int *buffer = nullptr;
    allocate(buffer, 4);
    cudaMemcpy(buffer, values, sizeof values, cudaMemcpyHostToDevice); // expect: null-pointer
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
