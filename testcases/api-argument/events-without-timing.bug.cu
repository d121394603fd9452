// The events were made only to order work.
int main()
{
    const unsigned flags = cudaEventDisableTiming;
    cudaEvent_t start, stop;
    float milliseconds;
    cudaEventCreateWithFlags(&start, flags);
    cudaEventCreateWithFlags(&stop, flags);
    cudaEventRecord(start);
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    cudaEventElapsedTime(&milliseconds, start, stop); // expect: api-argument
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
