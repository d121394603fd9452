// Rows are cleared four floats at a time, but only the first starts at a multiple of four.
__global__ void clear_rows(float *matrix, int stride)
{
    float4 *row = reinterpret_cast<float4 *>(matrix + blockIdx.x * stride);
    row[threadIdx.x] = make_float4(0, 0, 0, 0); // expect: misaligned-access
}

int main()
{
    const int rows = 6, columns = 130;
    const int stride = columns;
    float *matrix;
    cudaMalloc(&matrix, rows * stride * sizeof(float));
    clear_rows<<<rows, columns / 4>>>(matrix, stride);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
