// The repaired twin of count-in-sizeof.bug.cu.
__global__ void identity(float *matrix, int columns)
{
    matrix[blockIdx.x * columns + threadIdx.x] = blockIdx.x == threadIdx.x;
}

int main()
{
    int rows = 64, columns = 64;
    float *matrix;
    cudaMalloc(&matrix, rows * columns * sizeof(float));
    identity<<<rows, columns>>>(matrix, columns);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
