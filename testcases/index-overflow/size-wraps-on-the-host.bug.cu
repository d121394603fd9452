// 65536 * 65600 wraps to 4 Mi in unsigned arithmetic, so the allocation succeeds.
__global__ void first_column(char *board, size_t width)
{
    board[blockIdx.x * width] = 1; // also: global-bounds
}

int main()
{
    unsigned width = 65536, height = 65600;
    size_t bytes = width * height; // expect: index-overflow
    char *board;
    if (cudaMalloc(&board, bytes) != cudaSuccess) // also: index-overflow
        return 1;
    first_column<<<height, 1>>>(board, width);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
