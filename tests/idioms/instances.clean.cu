// A switch on a constant names instances of a kernel that the program never launches.
const int THREADS = 256;

template <int WIDTH> __global__ void fold(float *out)
{
    __shared__ float sums[THREADS];
    sums[threadIdx.x] = 1;
    __syncthreads();
    if (threadIdx.x == 0)
        *out = sums[WIDTH - 1];
}

int main()
{
    float *out;
    cudaMalloc(&out, sizeof(float));
    switch (THREADS) {
    case 512:
        fold<512><<<1, THREADS>>>(out);
        break;
    case 256:
        fold<256><<<1, THREADS>>>(out);
    }
}
