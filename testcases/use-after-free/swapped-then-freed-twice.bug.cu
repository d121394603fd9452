// The swap loses one buffer, so both names end up at the other.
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
    front = back;
    back = front;
    cudaFree(front);
    return cudaFree(back) != cudaSuccess; // expect: use-after-free
}
