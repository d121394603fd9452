// Three kinds of host-visible memory that a kernel may use.
#include <vector>

__global__ void add(const int *first, const int *second, int *sum)
{
    sum[threadIdx.x] = first[threadIdx.x] + second[threadIdx.x];
}

int main()
{
    std::vector<int> plain(32, 1);
    int *registered, *pinned, *managed;
    cudaHostRegister(plain.data(), plain.size() * sizeof(int), cudaHostRegisterMapped);
    cudaHostGetDevicePointer(&registered, plain.data(), 0);
    cudaHostAlloc(&pinned, 32 * sizeof(int), cudaHostAllocDefault);
    cudaMallocManaged(&managed, 32 * sizeof(int));
    for (int i = 0; i < 32; i++)
        pinned[i] = i;
    add<<<1, 32>>>(registered, pinned, managed);
    bool failed = cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
    cudaHostUnregister(plain.data());
    return failed || managed[3] != 4;
}
