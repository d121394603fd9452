// With one device the second is never reached, and with two they are peers.
__global__ void copy(float *to, const float *from) { to[threadIdx.x] = from[threadIdx.x]; }

int main()
{
    int count;
    cudaGetDeviceCount(&count);
    float *first, *second;
    cudaMalloc(&first, 128);
    cudaMemset(first, 0, 128);
    if (cudaSetDevice(1) != cudaSuccess)
        return 1;
    if (count > 1)
        cudaDeviceEnablePeerAccess(0, 0);
    cudaMalloc(&second, 128);
    copy<<<1, 32>>>(second, first);
}
