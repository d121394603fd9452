// The repaired twin of halo-tile.bug.cu.
constexpr int SIDE = 16;

__global__ void sharpen(const float *in, float *out, int width)
{
    __shared__ float tile[SIDE][SIDE + 2];
    int x = blockIdx.x * SIDE + threadIdx.x, y = threadIdx.y;
    for (int column = threadIdx.x; column < SIDE + 2; column += SIDE)
        tile[y][column] = in[y * (width + 2) + blockIdx.x * SIDE + column];
    __syncthreads();
    out[y * width + x] = 3 * tile[y][threadIdx.x + 1] - tile[y][threadIdx.x] - tile[y][threadIdx.x + 2];
}

int main()
{
    const int width = 4 * SIDE;
    float *in, *out;
    cudaMalloc(&in, (width + 2) * SIDE * sizeof(float));
    cudaMalloc(&out, width * SIDE * sizeof(float));
    cudaMemset(in, 0, (width + 2) * SIDE * sizeof(float));
    sharpen<<<width / SIDE, dim3(SIDE, SIDE)>>>(in, out, width);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
