// The upload of a chunk reuses the buffer of the chunk before the last, whose kernel may still be running.
__global__ void add_up(float *total, const float *chunk)
{
    atomicAdd(total, chunk[threadIdx.x]);
}

int main()
{
    const int size = 512, chunks = 40;
    cudaStream_t copies, work;
    cudaEvent_t uploaded[2], used[2];
    float *input, *buffers, *total;
    cudaStreamCreate(&copies);
    cudaStreamCreate(&work);
    for (int i = 0; i < 2; i++) {
        cudaEventCreate(&uploaded[i]);
        cudaEventCreate(&used[i]);
    }
    cudaMallocHost(&input, chunks * size * sizeof(float));
    cudaMalloc(&buffers, 2 * size * sizeof(float));
    cudaMalloc(&total, sizeof(float));
    cudaMemset(total, 0, sizeof(float));
    for (int i = 0; i < chunks * size; i++)
        input[i] = 1;
    for (int c = 0; c < chunks; c++) {
        float *buffer = buffers + c % 2 * size;
        cudaMemcpyAsync(buffer, input + c * size, size * sizeof(float), cudaMemcpyDefault, copies); // expect: stream-race
        cudaEventRecord(uploaded[c % 2], copies);
        cudaStreamWaitEvent(work, uploaded[c % 2]);
        add_up<<<1, size, 0, work>>>(total, buffer);
        cudaEventRecord(used[c % 2], work);
    }
    return cudaDeviceSynchronize() != cudaSuccess;
}
