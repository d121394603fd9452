// The path for odd rows leaves before the free.
#include <cstdlib>

__global__ void smooth_even_rows(float *rows)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    float *window = (float *)malloc(3 * sizeof(float)); // expect: device-heap-leak
    if (!window)
        return;
    window[0] = window[1] = window[2] = rows[row];
    if (row % 2) {
        return; // also: device-heap-leak
    }
    rows[row] = (window[0] + window[1] + window[2]) / 3;
    free(window);
}

int main()
{
    float *rows;
    cudaMalloc(&rows, 512 * sizeof(float));
    cudaMemset(rows, 0, 512 * sizeof(float));
    smooth_even_rows<<<4, 128>>>(rows);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
