// The runtime is given a host pointer that holds the symbol's address.
__constant__ float gain;

int main()
{
    const float two = 2;
    cudaMemcpyToSymbol(&gain, &two, sizeof two); // expect: api-argument
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
