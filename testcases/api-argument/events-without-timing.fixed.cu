// The repaired twin of events-without-timing.bug.cu.
int main()
{
    const unsigned flags = cudaEventDefault;
    cudaEvent_t start, stop;
    float milliseconds;
    cudaEventCreateWithFlags(&start, flags);
    cudaEventCreateWithFlags(&stop, flags);
    cudaEventRecord(start);
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    cudaEventElapsedTime(&milliseconds, start, stop);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
