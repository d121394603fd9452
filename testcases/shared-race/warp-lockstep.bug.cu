// From sm_70 on, the threads of a warp need not move together.
__global__ void neighbour(int *out)
{
    __shared__ volatile int lanes[32];
    lanes[threadIdx.x] = threadIdx.x * 3; // also: shared-race
    out[threadIdx.x] = lanes[threadIdx.x ^ 1]; // expect: shared-race
}

int main()
{
    int *out;
    cudaMalloc(&out, 32 * sizeof(int));
    neighbour<<<1, 32>>>(out);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
