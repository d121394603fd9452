// The repaired twin of shallow-copy.bug.cu.
#include <cstdlib>

struct Particles {
    float *mass;
    int count;
};

__global__ void weigh(const Particles *particles, float *out)
{
    if (threadIdx.x < particles->count)
        out[threadIdx.x] = particles->mass[threadIdx.x] * 9.81f;
}

int main()
{
    Particles host = {nullptr, 64}, *device;
    cudaMallocHost(&host.mass, host.count * sizeof(float));
    for (int i = 0; i < host.count; i++)
        host.mass[i] = i;
    float *out;
    cudaMalloc(&out, host.count * sizeof(float));
    cudaMalloc(&device, sizeof host);
    cudaMemcpy(device, &host, sizeof host, cudaMemcpyHostToDevice);
    weigh<<<1, 64>>>(device, out);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
