// Each block reverses its own stretch of the input, through a tile that is indexed as if it were the whole array.
constexpr int TILE = 256, BLOCKS = 8;

__global__ void reverse_tiles(const int *in, int *out)
{
    __shared__ int tile[TILE];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    tile[i] = in[i]; // expect: shared-block-index
    __syncthreads();
    out[i] = tile[TILE - 1 - threadIdx.x];
}

int main()
{
    int *in, *out;
    cudaMalloc(&in, BLOCKS * TILE * sizeof(int));
    cudaMalloc(&out, BLOCKS * TILE * sizeof(int));
    cudaMemset(in, 0, BLOCKS * TILE * sizeof(int));
    reverse_tiles<<<BLOCKS, TILE>>>(in, out);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
