// Builds a table on the device whose rows are an allocation of their own.
struct Table {
    int count;
    float *rows;
};

__global__ void clear(Table *table) { table->rows[threadIdx.x] = 0; }

int main()
{
    Table *table;
    cudaMalloc(&table, sizeof(Table));
    cudaMalloc(&table->rows, 32 * sizeof(float)); // expect: memory-space
    clear<<<1, 32>>>(table);
    return cudaDeviceSynchronize() != cudaSuccess;
}
