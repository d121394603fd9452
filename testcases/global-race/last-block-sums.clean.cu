// Each block publishes its part behind a fence, and the one with the last ticket reads them all. Any may raise the flag.
__device__ unsigned tickets;

__global__ void add_parts(int *total, int *parts, int *any_odd)
{
    parts[blockIdx.x] = blockIdx.x;
    if (blockIdx.x % 2)
        *any_odd = 1;
    __threadfence();
    if (atomicAdd(&tickets, 1) != gridDim.x - 1)
        return;
    int sum = 0;
    for (int block = 0; block < gridDim.x; block++)
        sum += __ldcg(&parts[block]);
    *total = sum;
}

int main()
{
    int *total, *parts, *any_odd, sum = 0;
    cudaMalloc(&total, sizeof(int));
    cudaMalloc(&parts, 16 * sizeof(int));
    cudaMalloc(&any_odd, sizeof(int));
    add_parts<<<16, 1>>>(total, parts, any_odd);
    cudaMemcpy(&sum, total, sizeof sum, cudaMemcpyDeviceToHost);
    return sum != 120;
}
