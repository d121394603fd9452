// The elements became double and the allocation stayed with float.
struct Field {
    double *cells = nullptr;
    int count;
    explicit Field(int cell_count) : count(cell_count)
    {
        cudaMalloc((void **)&cells, count * sizeof(float)); // expect: sizeof-misuse
    }
    ~Field() { cudaFree(cells); }
};

__global__ void heat(double *cells, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        cells[i] = 20.0; // also: global-bounds
}

int main()
{
    Field field(3000);
    heat<<<(field.count + 255) / 256, 256>>>(field.cells, field.count);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
