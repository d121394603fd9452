// The wait's result is tested, but a launch that the device refuses shows only in cudaGetLastError.
__global__ void fill(int *out)
{
    out[threadIdx.x] = 1;
}

int main()
{
    int *out;
    cudaMalloc(&out, 64 * sizeof(int));
    fill<<<1, 64>>>(out); // expect: unchecked-launch
    if (cudaStreamSynchronize(0) != cudaSuccess)
        return 1;
    return cudaDeviceSynchronize() != cudaSuccess;
}
