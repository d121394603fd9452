// The repaired twin of swapped-then-freed-twice.bug.cu.
__global__ void step(const float *from, float *to)
{
    to[threadIdx.x] = from[threadIdx.x] + 1;
}

int main()
{
    float *front, *back;
    cudaMalloc(&front, 32 * sizeof(float));
    cudaMalloc(&back, 32 * sizeof(float));
    cudaMemset(front, 0, 32 * sizeof(float));
    step<<<1, 32>>>(front, back);
    if (cudaGetLastError() != cudaSuccess)
        return 1;
    float *old = front;
    front = back;
    back = old;
    cudaFree(front);
    return cudaFree(back) != cudaSuccess;
}
