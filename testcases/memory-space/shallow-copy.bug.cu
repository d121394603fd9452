// The struct is copied to the device, and the pointer inside it still leads to the host.
#include <cstdlib>

struct Particles {
    float *mass;
    int count;
};

__global__ void weigh(const Particles *particles, float *out)
{
    if (threadIdx.x < particles->count)
        out[threadIdx.x] = particles->mass[threadIdx.x] * 9.81f; // expect: memory-space
}

int main()
{
    Particles host = {nullptr, 64}, *device;
    host.mass = (float *)malloc(host.count * sizeof(float)); // also: memory-space
    for (int i = 0; i < host.count; i++)
        host.mass[i] = i;
    float *out;
    cudaMalloc(&out, host.count * sizeof(float));
    cudaMalloc(&device, sizeof host);
    cudaMemcpy(device, &host, sizeof host, cudaMemcpyHostToDevice); // also: memory-space
    weigh<<<1, 64>>>(device, out); // also: memory-space
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
