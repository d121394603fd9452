// Each fault lies on a host path that contradicts itself, through values that no one in view has set.
struct Buffer {
    float *data;
    size_t count;
    bool isManaged;
};

__global__ void clear(float *out)
{
    out[threadIdx.x] = 0;
}

static void grow(Buffer &buffer, int wanted)
{
    if (wanted <= 0 || buffer.count >= wanted)
        return;
    buffer.count = wanted;
    buffer.isManaged = false;
    cudaMalloc(&buffer.data, buffer.count * sizeof(float));
}

// Memory that grow() allocates is never marked as managed.
void zero(Buffer &buffer, const int *sizes)
{
    if (sizes[0] > 0)
        grow(buffer, 3 * sizes[0]);
    if (buffer.isManaged)
        for (int i = 0; i < buffer.count; i++)
            buffer.data[i] = 0;
}

void disjointRanges(const unsigned *sizes)
{
    float *out, host[16];
    cudaMalloc(&out, sizeof host);
    if (sizes[0] + sizes[1] > 10 && sizes[0] < 3 && sizes[1] < 3) {
        clear<<<1, 64>>>(out);
        clear<<<1, 2048>>>(out);
        cudaMemcpy(host, out, 2 * sizeof host, cudaMemcpyDeviceToHost);
        cudaFree(out);
    }
    cudaFree(out);
}

void oddAndEven(const int *sizes)
{
    float *out;
    cudaMalloc(&out, 16 * sizeof(float));
    if (sizes[0] % 4 == 2 && sizes[0] % 2 == 1)
        out[0] = 1;
}
