// The constructor sets one member and forgets the other.
struct Cursor {
    int row, column;
    __device__ Cursor() : row(blockIdx.x) {}
};

__device__ float *cell(float *table, const Cursor &at)
{
    return table + at.row * 64 + at.column; // also: uninit-index
}

__global__ void mark_rows(float *table)
{
    Cursor at; // also: uninit-index
    *cell(table, at) = 1.0f; // expect: uninit-index
}

int main()
{
    float *table;
    cudaMalloc(&table, 64 * 64 * sizeof(float));
    mark_rows<<<64, 1>>>(table);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
