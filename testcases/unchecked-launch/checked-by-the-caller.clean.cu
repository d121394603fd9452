// The check is in a helper that the launcher's caller calls.
#include <cstdlib>

__global__ void fill(int *out)
{
    out[threadIdx.x] = 1;
}

static void start(int *out)
{
    fill<<<1, 64>>>(out);
}

static void require_no_error()
{
    if (cudaGetLastError() != cudaSuccess)
        exit(1);
}

int main()
{
    int *out;
    cudaMalloc(&out, 64 * sizeof(int));
    start(out);
    require_no_error();
    return 0;
}
