// The kernel is right, but it is given one buffer as both its input and its output.
__global__ void smooth(float *out, const float *in, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i + 1 >= n)
        return;
    float right = in[i + 1];
    out[i] = (in[i] + right) / 2; // expect: global-race
}

int main()
{
    const int n = 1000;
    float *field, *next;
    cudaMalloc(&field, n * sizeof(float));
    cudaMalloc(&next, n * sizeof(float));
    cudaMemset(field, 0, n * sizeof(float));
    smooth<<<4, 256>>>(field, field, n);
    return cudaDeviceSynchronize() != cudaSuccess;
}
