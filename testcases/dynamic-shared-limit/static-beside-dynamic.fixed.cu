// The repaired twin of static-beside-dynamic.bug.cu.
#define LAUNCH(kernel, threads, bytes, ...)             \
    do {                                                \
        kernel<<<1, threads, bytes>>>(__VA_ARGS__);     \
        if (cudaGetLastError() != cudaSuccess)          \
            return 1;                                   \
    } while (0)

__global__ void spread(int *out)
{
    __shared__ int heads[128];
    extern __shared__ int body[];
    heads[threadIdx.x] = body[threadIdx.x] = threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = heads[127 - threadIdx.x] + body[127 - threadIdx.x];
}

int main()
{
    int *out;
    cudaMalloc(&out, 128 * sizeof(int));
    LAUNCH(spread, 128, 47 * 1024, out);
    return cudaDeviceSynchronize() != cudaSuccess;
}
