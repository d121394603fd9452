// The pointer is advanced past each part, and then freed.
int main()
{
    char *start;
    cudaMalloc(&start, 4 * 256);
    char *next = start;
    for (int part = 0; part < 3; part++, next += 256)
        cudaMemset(next, part, 256);
    char *whole = next;
    cudaFree(whole); // expect: api-argument
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
