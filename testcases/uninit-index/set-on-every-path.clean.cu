// The index is set by a helper or by each case, and used only when it was.
__device__ bool find(const int *keys, int key, int *slot)
{
    for (int i = 0; i < 8; i++) {
        if (keys[i] == key) {
            *slot = i;
            return true;
        }
    }
    return false;
}

__global__ void look_up(const int *keys, int *hits)
{
    int slot, side;
    switch (threadIdx.x % 2) {
    case 0: side = 0; break;
    default: side = 8;
    }
    if (find(keys, threadIdx.x, &slot))
        atomicAdd(&hits[side + slot], 1);
}

int main()
{
    int *keys, *hits;
    cudaMalloc(&keys, 8 * sizeof(int));
    cudaMalloc(&hits, 16 * sizeof(int));
    cudaMemset(keys, 0, 8 * sizeof(int));
    cudaMemset(hits, 0, 16 * sizeof(int));
    look_up<<<1, 32>>>(keys, hits);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
