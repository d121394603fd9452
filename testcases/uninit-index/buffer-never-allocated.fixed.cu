// The repaired twin of buffer-never-allocated.bug.cu.
int main()
{
    const float values[] = {1, 2, 3, 4};
    float *first, *second;
    cudaMalloc(&first, sizeof values);
    cudaMalloc(&second, sizeof values);
    cudaMemcpy(first, values, sizeof values, cudaMemcpyHostToDevice);
    cudaMemcpy(second, values, sizeof values, cudaMemcpyHostToDevice);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
