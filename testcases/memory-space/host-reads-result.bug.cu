// The host looks at the result where the kernel left it.
__global__ void answer(int *result)
{
    *result = 42;
}

int main()
{
    int *result;
    cudaMalloc(&result, sizeof(int));
    answer<<<1, 1>>>(result);
    if (cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess)
        return 1;
    return result[0] != 42; // expect: memory-space
}
