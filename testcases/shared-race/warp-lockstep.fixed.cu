// The repaired twin of warp-lockstep.bug.cu.
__global__ void neighbour(int *out)
{
    __shared__ volatile int lanes[32];
    lanes[threadIdx.x] = threadIdx.x * 3;
    __syncwarp();
    out[threadIdx.x] = lanes[threadIdx.x ^ 1];
}

int main()
{
    int *out;
    cudaMalloc(&out, 32 * sizeof(int));
    neighbour<<<1, 32>>>(out);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
