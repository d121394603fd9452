// The repaired twin of push-macro.bug.cu.
#define PUSH(value)               \
    do {                          \
        pending[depth] = (value); \
        depth++;                  \
    } while (0)

__global__ void descend(int *out, int levels)
{
    int pending[7], depth = 0;
    PUSH(threadIdx.x);
    for (int level = 0; level < levels; level++)
        PUSH(level);
    out[threadIdx.x] = pending[threadIdx.x % 6];
}

int main()
{
    int *out;
    cudaMalloc(&out, 32 * sizeof(int));
    descend<<<1, 32>>>(out, 6);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
