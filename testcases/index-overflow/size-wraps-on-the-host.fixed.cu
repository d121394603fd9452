// The repaired twin of size-wraps-on-the-host.bug.cu.
__global__ void first_column(char *board, size_t width)
{
    board[blockIdx.x * width] = 1;
}

int main()
{
    unsigned width = 65536, height = 65600;
    size_t bytes = static_cast<size_t>(width) * height;
    char *board;
    if (cudaMalloc(&board, bytes) != cudaSuccess)
        return 1;
    first_column<<<height, 1>>>(board, width);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
