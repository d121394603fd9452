// The second buffer is declared with the first, and never allocated.
int main()
{
    const float values[] = {1, 2, 3, 4};
    float *first, *second;
    cudaMalloc(&first, sizeof values);
    cudaMemcpy(first, values, sizeof values, cudaMemcpyHostToDevice);
    cudaMemcpy(second, values, sizeof values, cudaMemcpyHostToDevice); // expect: uninit-index
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
