// Accesses that a library's type or function makes for the program. Each buffer is one element short.
#include <cuda/atomic>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>
#include <thrust/complex.h>

template <typename T> static T *buffer(int count)
{
    T *data;
    cudaMalloc(&data, count * sizeof(T));
    cudaMemset(data, 0, count * sizeof(T));
    return data;
}

__global__ void pairs(__half2 *data)
{
    data[threadIdx.x] = __floats2half2_rn(1, 2); // expect: global-bounds
}

__global__ void brains(const __nv_bfloat162 *data, float *out)
{
    out[threadIdx.x] = __low2float(data[threadIdx.x]); // expect: global-bounds
}

__global__ void rotate(thrust::complex<double> *data)
{
    data[threadIdx.x] *= thrust::complex<double>(0, 1); // expect: global-bounds
}

__global__ void angles(float *sines, float *cosines)
{
    sincosf(threadIdx.x, sines + threadIdx.x, cosines + threadIdx.x); // expect: global-bounds
}

__global__ void tally(int *counts)
{
    cuda::atomic_ref<int, cuda::thread_scope_device>(counts[threadIdx.x]).fetch_add(1); // expect: global-bounds
}

__global__ void streamed(float *data)
{
    asm volatile("st.global.cs.f32 [%0], %1;" ::"l"(data + threadIdx.x), "f"(1.0f)); // expect: global-bounds
}

__global__ void tile(float *out)
{
    using namespace nvcuda::wmma;
    fragment<accumulator, 16, 16, 16, float> sum;
    fill_fragment(sum, 0);
    store_matrix_sync(out, sum, 16, mem_row_major); // expect: global-bounds
}

void runPairs() { pairs<<<1, 32>>>(buffer<__half2>(31)); }
void runBrains() { brains<<<1, 32>>>(buffer<__nv_bfloat162>(31), buffer<float>(32)); }
void runRotate() { rotate<<<1, 32>>>(buffer<thrust::complex<double>>(31)); }
void runAngles() { angles<<<1, 32>>>(buffer<float>(32), buffer<float>(31)); }
void runTally() { tally<<<1, 32>>>(buffer<int>(31)); }
void runStreamed() { streamed<<<1, 32>>>(buffer<float>(31)); }
void runTile() { tile<<<1, 32>>>(buffer<float>(255)); }
