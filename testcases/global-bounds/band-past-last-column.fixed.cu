// The host builds a banded matrix row by row, and its last row names a column that does not exist.
__global__ void multiply(float *y, const int *starts, const int *columns, const float *x)
{
    float sum = 0;
    for (int k = starts[threadIdx.x]; k < starts[threadIdx.x + 1]; k++)
        sum += x[columns[k]];
    y[threadIdx.x] = sum;
}

int main()
{
    const int n = 300;
    int starts[n + 1], columns[3 * n], count = 0;
    for (int row = 0; row < n; row++) {
        starts[row] = count;
        for (int column = row - 1; column <= row + 1; column++)
            if (column >= 0 && column < n)
                columns[count++] = column;
    }
    starts[n] = count;
    int *device_starts, *device_columns;
    float *x, *y;
    cudaMalloc(&device_starts, sizeof starts);
    cudaMalloc(&device_columns, count * sizeof(int));
    cudaMalloc(&x, n * sizeof(float));
    cudaMalloc(&y, n * sizeof(float));
    cudaMemcpy(device_starts, starts, sizeof starts, cudaMemcpyHostToDevice);
    cudaMemcpy(device_columns, columns, count * sizeof(int), cudaMemcpyHostToDevice);
    cudaMemset(x, 0, n * sizeof(float));
    multiply<<<1, n>>>(y, device_starts, device_columns, x);
    return cudaDeviceSynchronize() != cudaSuccess;
}
