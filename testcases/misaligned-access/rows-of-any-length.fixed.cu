// The repaired twin of rows-of-any-length.bug.cu.
__global__ void clear_rows(float *matrix, int stride)
{
    float4 *row = reinterpret_cast<float4 *>(matrix + blockIdx.x * stride);
    row[threadIdx.x] = make_float4(0, 0, 0, 0);
}

int main()
{
    const int rows = 6, columns = 130;
    const int stride = (columns + 3) / 4 * 4;
    float *matrix;
    cudaMalloc(&matrix, rows * stride * sizeof(float));
    clear_rows<<<rows, columns / 4>>>(matrix, stride);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
