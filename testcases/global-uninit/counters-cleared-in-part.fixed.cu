// cudaMemset is given the number of counters, not of their bytes.
__global__ void tally(unsigned *counters, int bins)
{
    atomicAdd(&counters[(blockIdx.x * blockDim.x + threadIdx.x) % bins], 1);
}

int main()
{
    const int bins = 256;
    unsigned *counters;
    cudaMalloc(&counters, bins * sizeof(unsigned));
    cudaMemset(counters, 0, bins * sizeof(unsigned));
    tally<<<8, 128>>>(counters, bins);
    return cudaDeviceSynchronize() != cudaSuccess;
}
