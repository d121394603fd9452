// The stack's depth depends on the data, and each push checks for room.
__global__ void keep_rising(const int *values, int *out)
{
    int stack[4], depth = 0;
    stack[0] = 0;
    for (int i = 0; i < 32; i++)
        if (values[i] > (int)threadIdx.x && depth < 4)
            stack[depth++] = values[i];
    out[threadIdx.x] = stack[depth > 0 ? depth - 1 : 0];
}

int main()
{
    int *values, *out;
    cudaMalloc(&values, 32 * sizeof(int));
    cudaMalloc(&out, 32 * sizeof(int));
    cudaMemset(values, 1, 32 * sizeof(int));
    keep_rising<<<1, 32>>>(values, out);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
