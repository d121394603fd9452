// The kernel was compiled for 128 threads at most.
template <int THREADS> __global__ void __launch_bounds__(THREADS) fill(int *out)
{
    out[threadIdx.x] = 1;
}

int main()
{
    int *out;
    cudaMalloc(&out, 256 * sizeof(int));
    fill<128><<<1, 256>>>(out); // expect: launch-config
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
