// Here a pointer's size is meant: a table of pointers, and one pointer copied to a symbol.
__device__ float *current;

__global__ void clear(float **table)
{
    table[blockIdx.x][threadIdx.x] = current[threadIdx.x];
}

int main()
{
    float *rows[4], **table, *zeros;
    int count = 32, *device_count;
    for (int i = 0; i < 4; i++)
        cudaMalloc(&rows[i], count * sizeof(float));
    cudaMalloc(&zeros, count * sizeof *zeros);
    cudaMemset(zeros, 0, count * sizeof *zeros);
    cudaMalloc(&table, 4 * sizeof(rows[0]));
    cudaMemcpy(table, rows, sizeof(rows), cudaMemcpyHostToDevice);
    cudaMemcpyToSymbol(current, &zeros, sizeof(zeros));
    cudaMalloc(&device_count, sizeof(count));
    cudaMemcpy(device_count, &count, sizeof(count), cudaMemcpyHostToDevice);
    clear<<<4, count>>>(table);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
