// The repaired twin of row-major-leading-dimension.bug.cu.
#include <cublas_v2.h>

static float *zeros(int count)
{
    float *values;
    cudaMalloc(&values, count * sizeof(float));
    cudaMemset(values, 0, count * sizeof(float));
    return values;
}

int main()
{
    const int m = 96, n = 40, k = 24;
    const float one = 1, zero = 0;
    cublasHandle_t handle;
    cublasCreate(&handle);
    float *a = zeros(m * k), *b = zeros(k * n), *c = zeros(m * n);
    const int lda = m;
    cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, m, n, k, &one, a, lda, b, k, &zero, c, m);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
