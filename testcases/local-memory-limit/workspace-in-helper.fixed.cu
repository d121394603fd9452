// The repaired twin of workspace-in-helper.bug.cu.
struct Workspace {
    double cells[700];
};

__device__ double pick(unsigned at)
{
    Workspace work;
    const unsigned count = sizeof work.cells / sizeof work.cells[0];
    for (unsigned i = 0; i < count; i++)
        work.cells[i] = i * 0.25;
    return work.cells[at % count];
}

__global__ void sample(double *out, unsigned seed)
{
    out[threadIdx.x] = pick(seed * threadIdx.x);
}

int main()
{
    double *out;
    cudaMalloc(&out, 32 * sizeof(double));
    sample<<<1, 32>>>(out, 977);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
