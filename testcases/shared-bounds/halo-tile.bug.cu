// The tile has room for one halo column, and two are loaded.
constexpr int SIDE = 16;

__global__ void sharpen(const float *in, float *out, int width)
{
    __shared__ float tile[SIDE][SIDE + 1];
    int x = blockIdx.x * SIDE + threadIdx.x, y = threadIdx.y;
    for (int column = threadIdx.x; column < SIDE + 2; column += SIDE)
        tile[y][column] = in[y * (width + 2) + blockIdx.x * SIDE + column]; // expect: shared-bounds
    __syncthreads();
    out[y * width + x] = 3 * tile[y][threadIdx.x + 1] - tile[y][threadIdx.x] - tile[y][threadIdx.x + 2]; // also: shared-bounds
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
