// The repaired twin of host-reads-result.bug.cu.
__global__ void answer(int *result)
{
    *result = 42;
}

int main()
{
    int *result;
    cudaMallocManaged(&result, sizeof(int));
    answer<<<1, 1>>>(result);
    if (cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess)
        return 1;
    return result[0] != 42;
}
