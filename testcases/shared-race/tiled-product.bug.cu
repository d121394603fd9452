// A fast thread loads the next tile while a slow one still reads this one.
constexpr int TILE = 16;

__global__ void multiply(const float *left, const float *right, float *product, int side)
{
    __shared__ float a[TILE][TILE], b[TILE][TILE];
    int row = blockIdx.y * TILE + threadIdx.y, column = blockIdx.x * TILE + threadIdx.x;
    float sum = 0;
    for (int first = 0; first < side; first += TILE) {
        a[threadIdx.y][threadIdx.x] = left[row * side + first + threadIdx.x]; // expect: shared-race
        b[threadIdx.y][threadIdx.x] = right[(first + threadIdx.y) * side + column]; // also: shared-race
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            sum += a[threadIdx.y][k] * b[k][threadIdx.x]; // also: shared-race
    }
    product[row * side + column] = sum;
}

int main()
{
    const int side = 2 * TILE;
    float *matrices;
    cudaMalloc(&matrices, 3 * side * side * sizeof(float));
    cudaMemset(matrices, 0, 3 * side * side * sizeof(float));
    multiply<<<dim3(2, 2), dim3(TILE, TILE)>>>(matrices, matrices + side * side, matrices + 2 * side * side, side);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
