// Two of every three threads take a slot from the cursor, and the queue has room for half of them.
__global__ void push(int *queue, int *tail, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n || i % 3 == 0)
        return;
    int slot = atomicAdd(tail, 1);
    queue[slot] = i; // expect: global-bounds
}

int main()
{
    const int n = 3000;
    int *queue, *tail;
    cudaMalloc(&queue, n / 2 * sizeof(int));
    cudaMalloc(&tail, sizeof(int));
    cudaMemset(tail, 0, sizeof(int));
    push<<<(n + 255) / 256, 256>>>(queue, tail, n);
    return cudaDeviceSynchronize() != cudaSuccess;
}
