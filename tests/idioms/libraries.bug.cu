// What cuBLAS, cuBLASLt, cuRAND, cuFFT and NCCL refuse or overrun. Run on a GPU, this prints what each call returns.
#include <cstdio>
#include <cublasLt.h>
#include <cublas_v2.h>
#include <cuda_fp16.h>
#include <cufft.h>
#include <curand.h>
#include <nccl.h>
#include <vector>

#define TRY(call) printf("%d %d\n", __LINE__, int(call))

template <class T = float> static T *zeros(size_t count)
{
    T *pointer;
    cudaMalloc(&pointer, count * sizeof(T));
    cudaMemset(pointer, 0, count * sizeof(T));
    return pointer;
}

static cublasHandle_t blas;
static const float one = 1, zero = 0;
constexpr int M = 48, N = 32, K = 20;
constexpr cublasOperation_t AS_IS = CUBLAS_OP_N, TURNED = CUBLAS_OP_T;

void leadingDimensions()
{
    float *a = zeros(M * M), *b = zeros(M * M), *c = zeros(M * M);
    TRY(cublasSgemm(blas, AS_IS, AS_IS, M, N, K, &one, a, K, b, K, &zero, c, M)); // expect: api-argument
    TRY(cublasSgemm(blas, AS_IS, TURNED, M, N, K, &one, a, M, b, K, &zero, c, M)); // expect: api-argument
    TRY(cublasSgemm_64(blas, AS_IS, AS_IS, M, N, K, &one, a, M, b, K, &zero, c, N)); // expect: api-argument
    TRY(cublasSgemv(blas, TURNED, M, N, &one, a, N, b, 1, &zero, c, 1)); // expect: api-argument
    TRY(cublasSgemv(blas, AS_IS, M, N, &one, a, M, b, 0, &zero, c, 1));
    TRY(cublasSger(blas, M, N, &one, a, 1, b, 0, c, M)); // expect: api-argument
    TRY(cublasSgemm(blas, AS_IS, AS_IS, M, N, K - N, &one, a, M, b, K, &zero, c, M)); // expect: api-argument
    TRY(cublasSetMatrix(M, N, sizeof(float), a, M, c, N)); // expect: api-argument
    TRY(cublasSger(blas, M, N, &one, a, 1, b, 1, c, N)); // expect: api-argument
    TRY(cublasSsyrk(blas, CUBLAS_FILL_MODE_LOWER, AS_IS, M, K, &one, a, K, &zero, c, M)); // expect: api-argument
    TRY(cublasStrsm(blas, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, AS_IS, CUBLAS_DIAG_UNIT, M, N, &one, a, N, c, M)); // expect: api-argument
    TRY(cublasStrsv(blas, CUBLAS_FILL_MODE_LOWER, AS_IS, CUBLAS_DIAG_UNIT, M, a, N, c, 1)); // expect: api-argument
    TRY(cublasSsyr(blas, CUBLAS_FILL_MODE_LOWER, M, &one, a, 1, c, N)); // expect: api-argument
    TRY(cublasSsymv(blas, CUBLAS_FILL_MODE_LOWER, M, &one, a, N, b, 1, &zero, c, 1)); // expect: api-argument
    TRY(cublasSsymm(blas, CUBLAS_SIDE_RIGHT, CUBLAS_FILL_MODE_LOWER, N, M, &one, a, N, b, N, &zero, c, N)); // expect: api-argument
    TRY(cublasSger(blas, M, N, &one, a, 0, b, 1, c, M)); // expect: api-argument
    TRY(cublasStrsv(blas, CUBLAS_FILL_MODE_LOWER, AS_IS, CUBLAS_DIAG_UNIT, M, a, M, c, 0)); // expect: api-argument
    TRY(cublasSgbmv(blas, AS_IS, M, M, 1, 1, &one, a, 2, b, 1, &zero, c, 1)); // expect: api-argument
    TRY(cublasSgeam(blas, TURNED, AS_IS, N, M, &one, a, N, &zero, c, N, c, N)); // expect: api-argument
    TRY(cublasSdgmm(blas, CUBLAS_SIDE_LEFT, M, N, a, N, b, 1, c, M)); // expect: api-argument
    TRY(cublasSgemmStridedBatched(blas, AS_IS, AS_IS, M, N, K, &one, a, M, 0, b, K - 1, 0, &zero, c, M, 0, 1)); // expect: api-argument
}

__global__ void addOne(float *x) { x[threadIdx.x] += 1; }
void unwrittenResultIsNoSecondFault()
{
    float *c;
    cudaMalloc(&c, M * N * sizeof(float));
    TRY(cublasSgemm(blas, AS_IS, AS_IS, M, N, K, &one, zeros(M * K), K, zeros(K * N), K, &zero, c, M)); // expect: api-argument
    addOne<<<1, 32>>>(c);
}

void exactFits()
{
    float *a = zeros(M * K), *b = zeros(K * N), *c = zeros(M * N), result;
    TRY(cublasSgemm(blas, AS_IS, AS_IS, N, M, K, &one, b, N, a, K, &zero, c, N));
    TRY(cublasSgemm(blas, TURNED, TURNED, M, N, K, &one, a, K, b, N, &one, c, M));
    TRY(cublasSgemm(blas, AS_IS, AS_IS, M - 8, N, K, &one, a + 8, M, b, K, &zero, c + 8, M));
    TRY(cublasSgemv(blas, TURNED, M, K, &one, a, M, zeros(M), 1, &zero, zeros(K), 1));
    TRY(cublasSdot(blas, K, a + M - 1, M, b, -1, &result));
    TRY(cublasSgeam(blas, TURNED, AS_IS, K, M, &one, a, M, &zero, nullptr, K, zeros(K * M), K));
    TRY(cublasSgemmStridedBatched(blas, AS_IS, AS_IS, M, N, K, &one, a, M, 0, zeros(3 * K * N), K, K * N, &zero,
                                  zeros(3 * M * N), M, M * N, 3));
    TRY(cublasSgemm(blas, AS_IS, AS_IS, M, 0, K, &one, a, M, nullptr, K, &zero, nullptr, M));
}

void transposedVector()
{
    TRY(cublasSgemv(blas, TURNED, N, M, &one, zeros(M * N), N, zeros(N), 1, &zero, zeros(N), 1)); // expect: global-bounds
}

void stepTooLong() { TRY(cublasSaxpy(blas, 100, &one, zeros(100), 2, zeros(100), 1)); } // expect: global-bounds

void countInBytes()
{
    double norm;
    TRY(cublasDnrm2(blas, 100 * sizeof(double), zeros<double>(100), 1, &norm)); // expect: global-bounds
}

void wrongElementType()
{
    __half *a = zeros<__half>(M * K), *b = zeros<__half>(K * N), *c = zeros<__half>(M * N);
    TRY(cublasGemmEx(blas, AS_IS, AS_IS, M, N, K, &one, a, CUDA_R_16F, M, b, CUDA_R_16F, K, &zero, c, CUDA_R_32F, M, // expect: global-bounds
                     CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
}

void strideOfAnotherMatrix()
{
    TRY(cublasSgemmStridedBatched(blas, AS_IS, AS_IS, M, N, K, &one, zeros(4 * M * K), M, M * N, zeros(4 * K * N), K, // expect: global-bounds
                                  K * N, &zero, zeros(4 * M * N), M, M * N, 4));
}

static float **listOf(int count, size_t elements)
{
    std::vector<float *> host(count);
    float *all = zeros(count * elements), **list;
    for (int i = 0; i < count; i++)
        host[i] = all + i * elements;
    cudaMalloc(&list, count * sizeof(float *));
    cudaMemcpy(list, host.data(), count * sizeof(float *), cudaMemcpyHostToDevice);
    return list;
}

void batchFits()
{
    TRY(cublasSgemmBatched(blas, AS_IS, AS_IS, M, N, K, &one, listOf(5, M * K), M, listOf(5, K * N), K, &zero,
                           listOf(5, M * N), M, 5));
}

void batchTooSmall()
{
    TRY(cublasSgemmBatched(blas, AS_IS, AS_IS, M, N, K, &one, listOf(5, M * K), M, listOf(5, K * N), K, &zero, // expect: global-bounds
                           listOf(5, M * K), M, 5));
}

void listOnTheHost()
{
    float *a[] = {zeros(M * K)};
    TRY(cublasSgemmBatched(blas, AS_IS, AS_IS, M, N, K, &one, a, M, listOf(1, K * N), K, &zero, listOf(1, M * N), M, 1)); // expect: memory-space
}

void scalarOnTheDevice() { TRY(cublasSscal(blas, 100, zeros(1), zeros(100), 1)); } // expect: memory-space

void devicePointerMode()
{
    cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE);
    TRY(cublasSscal(blas, 100, zeros(1), zeros(100), 1));
    cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_HOST);
}

struct Product {
    cublasLtHandle_t handle;
    cublasLtMatmulDesc_t description;
    cublasLtMatrixLayout_t a, b, c;
    Product(int lda, int batches)
    {
        cublasLtCreate(&handle);
        cublasLtMatmulDescCreate(&description, CUBLAS_COMPUTE_32F, CUDA_R_32F);
        a = layout(M, K, lda, batches), b = layout(K, N, K, batches), c = layout(M, N, M, batches);
    }
    static cublasLtMatrixLayout_t layout(int rows, int columns, int leading, int batches)
    {
        cublasLtMatrixLayout_t made;
        const int64_t stride = int64_t(leading) * columns;
        cublasLtMatrixLayoutCreate(&made, CUDA_R_32F, rows, columns, leading);
        cublasLtMatrixLayoutSetAttribute(made, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &batches, sizeof batches);
        cublasLtMatrixLayoutSetAttribute(made, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, &stride, sizeof stride);
        return made;
    }
};
#define MULTIPLY(p, A, B, D) \
    cublasLtMatmul(p.handle, p.description, &one, A, p.a, B, p.b, &zero, nullptr, p.c, D, p.c, nullptr, nullptr, 0, 0)

void layoutsFit()
{
    Product p(M, 2);
    TRY(MULTIPLY(p, zeros(2 * M * K), zeros(2 * K * N), zeros(2 * M * N)));
}

void layoutRefused()
{
    Product p(K, 1);
    TRY(MULTIPLY(p, zeros(M * K), zeros(K * N), zeros(M * N))); // expect: api-argument
}

void layoutTooLarge()
{
    Product p(M, 2);
    TRY(MULTIPLY(p, zeros(2 * M * K), zeros(K * N), zeros(2 * M * N))); // expect: global-bounds
}

void randomNumbers()
{
    curandGenerator_t generator, for_host;
    float host[10];
    curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
    curandCreateGeneratorHost(&for_host, CURAND_RNG_PSEUDO_DEFAULT);
    curandSetPseudoRandomGeneratorSeed(generator, 1);
    TRY(curandGenerateUniform(generator, zeros(101), 101));
    TRY(curandGenerateUniform(for_host, host, 10));
    TRY(curandGenerateNormal(generator, zeros(101), 101, 0, 1)); // expect: api-argument
    TRY(curandGenerateUniform(generator, zeros(100), 100 * sizeof(float))); // expect: global-bounds
}

void transformsFit()
{
    cufftHandle plan;
    int sides[] = {8, 16}, room[] = {8, 18}, half[] = {8, 9};
    cufftPlan2d(&plan, 8, 16, CUFFT_R2C);
    TRY(cufftExecR2C(plan, zeros(8 * 16), zeros<cufftComplex>(8 * 9)));
    cufftPlanMany(&plan, 2, sides, half, 1, 8 * 9, room, 1, 8 * 18, CUFFT_C2R, 3);
    TRY(cufftExecC2R(plan, zeros<cufftComplex>(3 * 8 * 9), zeros(3 * 8 * 18)));
}

void spectrumOneShort()
{
    cufftHandle plan;
    cufftPlan1d(&plan, 256, CUFFT_R2C, 4);
    TRY(cufftExecR2C(plan, zeros(4 * 256), zeros<cufftComplex>(4 * 128))); // expect: global-bounds
}

void collectives()
{
    ncclComm_t communicator;
    ncclCommInitAll(&communicator, 1, nullptr);
    TRY(ncclAllGather(zeros(64), zeros(64), 64, ncclFloat, communicator, 0));
    TRY(ncclAllReduce(zeros(64), zeros(64), 64, ncclDouble, ncclSum, communicator, 0)); // expect: global-bounds
}

int main()
{
    cublasCreate(&blas);
    leadingDimensions(), exactFits(), transposedVector(), stepTooLong(), countInBytes(), wrongElementType();
    strideOfAnotherMatrix(), batchFits(), batchTooSmall(), listOnTheHost(), scalarOnTheDevice(), devicePointerMode();
    layoutsFit(), layoutRefused(), layoutTooLarge(), randomNumbers(), transformsFit(), spectrumOneShort();
    collectives(), unwrittenResultIsNoSecondFault();
}
