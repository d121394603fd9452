// The repaired twin of row-major-macro.bug.cu.
#define AT(row, column, width) ((row) * (width) + (column))

__global__ void mark_diagonal(unsigned char *matrix, long long side)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < side)
        matrix[AT(i, i, side)] = 1;
}

int main()
{
    const int side = 48000;
    unsigned char *matrix;
    if (cudaMalloc(&matrix, (size_t)side * side) != cudaSuccess)
        return 1;
    mark_diagonal<<<(side + 255) / 256, 256>>>(matrix, side);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
