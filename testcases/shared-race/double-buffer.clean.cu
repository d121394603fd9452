// One barrier a round is enough with two buffers. Atomics, and many writes of one value, do not race.
__global__ void diffuse(int *data)
{
    __shared__ int buffers[2][64], total, seen;
    unsigned t = threadIdx.x;
    buffers[0][t] = data[t];
    if (t == 0)
        total = seen = 0;
    __syncthreads();
    for (int round = 0; round < 6; round++) {
        buffers[(round + 1) & 1][t] = buffers[round & 1][(t + 1) % 64] + buffers[round & 1][t];
        __syncthreads();
    }
    atomicAdd(&total, buffers[0][t]);
    if (buffers[0][t] > 0)
        seen = 1;
    __syncthreads();
    data[t] = total + seen;
}

int main()
{
    int *data;
    cudaMalloc(&data, 64 * sizeof(int));
    cudaMemset(data, 0, 64 * sizeof(int));
    diffuse<<<1, 64>>>(data);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
