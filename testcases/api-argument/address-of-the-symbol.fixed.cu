// The repaired twin of address-of-the-symbol.bug.cu.
__constant__ float gain;

int main()
{
    const float two = 2;
    cudaMemcpyToSymbol(gain, &two, sizeof two);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
