// A library with no main: the slot of a warp is counted over the grid.
__global__ void warp_leaders(const float *in, float *out)
{
    __shared__ float leaders[4];
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (threadIdx.x % 32 == 0)
        leaders[i / 32] = in[i]; // expect: shared-block-index
    __syncthreads();
    if (threadIdx.x == 0)
        out[blockIdx.x] = leaders[0] + leaders[1] + leaders[2] + leaders[3];
}

cudaError_t sum_leaders(const float *in, float *out)
{
    warp_leaders<<<16, 128>>>(in, out);
    return cudaGetLastError();
}
