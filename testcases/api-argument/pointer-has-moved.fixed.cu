// The repaired twin of pointer-has-moved.bug.cu.
int main()
{
    char *start;
    cudaMalloc(&start, 4 * 256);
    char *next = start;
    for (int part = 0; part < 3; part++, next += 256)
        cudaMemset(next, part, 256);
    char *whole = start;
    cudaFree(whole);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
