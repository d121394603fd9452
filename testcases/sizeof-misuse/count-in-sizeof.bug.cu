// sizeof(rows * columns) is the size of an int.
__global__ void identity(float *matrix, int columns)
{
    matrix[blockIdx.x * columns + threadIdx.x] = blockIdx.x == threadIdx.x; // also: global-bounds
}

int main()
{
    int rows = 64, columns = 64;
    float *matrix;
    cudaMalloc(&matrix, sizeof(rows * columns)); // expect: sizeof-misuse
    identity<<<rows, columns>>>(matrix, columns);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
