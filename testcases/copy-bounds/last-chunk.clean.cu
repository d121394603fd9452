// The chunks do not divide the total, and the last is cut short.
#include <algorithm>
#include <vector>

int main()
{
    const size_t total = 10000, chunk = 4096;
    std::vector<short> host(total);
    short *device;
    cudaMalloc(&device, total * sizeof(short));
    for (size_t done = 0; done < total; done += chunk)
        cudaMemcpy(device + done, host.data() + done, std::min(chunk, total - done) * sizeof(short),
                   cudaMemcpyHostToDevice);
    return cudaGetLastError() != cudaSuccess;
}
