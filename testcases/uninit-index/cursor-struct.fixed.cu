// The repaired twin of cursor-struct.bug.cu.
struct Cursor {
    int row, column;
    __device__ Cursor() : row(blockIdx.x), column(0) {}
};

__device__ float *cell(float *table, const Cursor &at)
{
    return table + at.row * 64 + at.column;
}

__global__ void mark_rows(float *table)
{
    Cursor at;
    *cell(table, at) = 1.0f;
}

int main()
{
    float *table;
    cudaMalloc(&table, 64 * 64 * sizeof(float));
    mark_rows<<<64, 1>>>(table);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
