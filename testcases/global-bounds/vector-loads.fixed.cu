// The repaired twin of vector-loads.bug.cu.
#include <memory>

struct DeviceFree {
    void operator()(float *pointer) const { cudaFree(pointer); }
};

__global__ void zero(float *values, int count)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count / 4; i += gridDim.x * blockDim.x)
        reinterpret_cast<float4 *>(values)[i] = make_float4(0, 0, 0, 0);
}

int main()
{
    const int count = 8000;
    float *raw;
    cudaMalloc(&raw, count * sizeof(float));
    std::unique_ptr<float, DeviceFree> values(raw);
    zero<<<4, 128>>>(values.get(), count);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
