// The repaired twin of digits-helper.bug.cu.
__device__ void split(unsigned value, int count, unsigned char *digits)
{
    for (int i = 0; i < count; i++, value /= 10)
        digits[i] = value % 10;
}

__global__ void digit_of(unsigned char *out, int count)
{
    unsigned char digits[10];
    split(threadIdx.x * 2654435761u, count, digits);
    out[threadIdx.x] = digits[threadIdx.x % 8];
}

int main()
{
    unsigned char *out;
    cudaMalloc(&out, 64);
    digit_of<<<1, 64>>>(out, 10);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
