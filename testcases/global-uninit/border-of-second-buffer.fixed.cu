// The steps write only the inside, so after the first swap the border is that of a buffer which never got one.
__global__ void relax(float *next, const float *now, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < 1 || i >= n - 1)
        return;
    float left = now[i - 1];
    next[i] = (left + now[i]) / 2;
}

int main()
{
    const int n = 1000;
    float *now, *next;
    cudaMalloc(&now, n * sizeof(float));
    cudaMalloc(&next, n * sizeof(float));
    cudaMemset(now, 0, n * sizeof(float));
    cudaMemset(next, 0, n * sizeof(float));
    for (int step = 0; step < 100; step++) {
        relax<<<4, 256>>>(next, now, n);
        float *old = now;
        now = next;
        next = old;
    }
    return cudaDeviceSynchronize() != cudaSuccess;
}
