// A library with no main: the last thread reads a neighbour that is not there.
__global__ void differences(const int *in, int *out, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        out[i] = in[i + 1] - in[i]; // expect: global-bounds
}

cudaError_t make_differences(int **result)
{
    const int count = 500;
    int *in;
    cudaMalloc(&in, count * sizeof(int));
    cudaMalloc(result, count * sizeof(int));
    cudaMemset(in, 0, count * sizeof(int));
    differences<<<2, 256>>>(in, *result, count);
    cudaError_t status = cudaGetLastError();
    cudaFree(in);
    return status;
}
