// sizeof of a std::vector is that of its three pointers.
#include <vector>

__global__ void square(float *values)
{
    values[threadIdx.x] *= values[threadIdx.x];
}

static void upload(float *device, const std::vector<float> &host)
{
    cudaMemcpy(device, host.data(), sizeof(host), cudaMemcpyHostToDevice); // expect: sizeof-misuse
}

int main()
{
    std::vector<float> host(200, 3.0f);
    float *device;
    cudaMalloc(&device, host.size() * sizeof(float));
    upload(device, host);
    square<<<1, 200>>>(device);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
