// The repaired twin of over-launch-bounds.bug.cu.
template <int THREADS> __global__ void __launch_bounds__(THREADS) fill(int *out)
{
    out[threadIdx.x] = 1;
}

int main()
{
    int *out;
    cudaMalloc(&out, 256 * sizeof(int));
    fill<256><<<1, 256>>>(out);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
