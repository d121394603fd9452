__global__ void fill(int *out);
__global__ void mark(int *out);
__global__ void idle() {}
int main()
{
    int *small, *padded;
    cudaMalloc(&small, 32 * sizeof(int));
    cudaMalloc(&padded, 64 * sizeof(int));
    fill<<<1, 64>>>(small);
    mark<<<1, 64>>>(padded);
    idle<<<1, 4096>>>(); /* cuvet-ignore(launch-config, unchecked-launch): the refusal is wanted */
    idle<<<1, 2048>>>();
    cudaFree(small);
    cudaFree(padded);
    return cudaGetLastError();
}
