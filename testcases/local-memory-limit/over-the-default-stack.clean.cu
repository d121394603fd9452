// A frame far over the default stack of 1 KiB is fine: the driver grows the stack at the launch.
__global__ void shuffle(int *out, int step)
{
    int order[2048];
    for (int i = 0; i < 2048; i++)
        order[i] = i ^ threadIdx.x;
    out[threadIdx.x] = order[(threadIdx.x * step) % 2048];
}

int main()
{
    int *out;
    cudaMalloc(&out, 32 * sizeof(int));
    shuffle<<<1, 32>>>(out, 37);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
