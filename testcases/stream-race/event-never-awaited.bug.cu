// One stream produces what another consumes. The event is recorded, but nobody waits for it.
__global__ void produce(int *items)
{
    items[threadIdx.x] = threadIdx.x;
}

__global__ void consume(int *sums, const int *items)
{
    sums[threadIdx.x] = items[threadIdx.x] + 1;
}

int main()
{
    cudaStream_t producer, consumer;
    cudaEvent_t ready;
    int *items, *sums;
    cudaStreamCreate(&producer);
    cudaStreamCreate(&consumer);
    cudaEventCreate(&ready);
    cudaMalloc(&items, 256 * sizeof(int));
    cudaMalloc(&sums, 256 * sizeof(int));
    produce<<<1, 256, 0, producer>>>(items);
    cudaEventRecord(ready, producer);
    consume<<<1, 256, 0, consumer>>>(sums, items); // expect: stream-race
    return cudaDeviceSynchronize() != cudaSuccess;
}
