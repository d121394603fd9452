// Kernels that use another device's memory, and counts that wrap on their way to a kernel.
#include <cstddef>
#include <vector>

static float *zeros(size_t count)
{
    float *pointer;
    cudaMalloc(&pointer, count * sizeof(float));
    cudaMemset(pointer, 0, count * sizeof(float));
    return pointer;
}

__global__ void twice(float *x) { x[threadIdx.x] *= 2; }

void allocatedBeforeTheSwitch()
{
    cudaSetDevice(0);
    float *x = zeros(32);
    cudaSetDevice(1);
    twice<<<1, 32>>>(x); // expect: wrong-device
}

void lastDeviceStaysCurrent()
{
    float *parts[2];
    for (int device = 0; device < 2; device++) {
        cudaSetDevice(device);
        parts[device] = zeros(32);
    }
    for (int device = 0; device < 2; device++)
        twice<<<1, 32>>>(parts[device]); // expect: wrong-device
}

void eachOnItsOwn(int count)
{
    std::vector<float *> parts(count);
    for (int device = 0; device < count; device++) {
        cudaSetDevice(device);
        parts[device] = zeros(32);
    }
    for (int device = 0; device < count; device++) {
        cudaSetDevice(device);
        twice<<<1, 32>>>(parts[device]);
    }
}

void managedAndCopied()
{
    float *managed;
    cudaSetDevice(0);
    cudaMallocManaged(&managed, 128);
    float *first = zeros(32);
    cudaSetDevice(1);
    float *second = zeros(32);
    cudaMemcpyPeer(second, 1, first, 0, 128);
    cudaMemcpy(managed, first, 128, cudaMemcpyDefault);
    twice<<<1, 32>>>(second);
    twice<<<1, 32>>>(managed);
}

struct OnDevice {
    int before;
    explicit OnDevice(int device) { cudaGetDevice(&before), cudaSetDevice(device); }
    ~OnDevice() { cudaSetDevice(before); }
};
void restored()
{
    cudaSetDevice(0);
    float *x = zeros(32);
    {
        OnDevice guard(1);
        twice<<<1, 32>>>(zeros(32));
    }
    twice<<<1, 32>>>(x);
}

void peerAccessOneWay()
{
    cudaSetDevice(1);
    float *second = zeros(32);
    cudaSetDevice(0);
    float *first = zeros(32);
    cudaDeviceEnablePeerAccess(1, 0);
    twice<<<1, 32>>>(second);
    cudaSetDevice(1);
    twice<<<1, 32>>>(first); // expect: wrong-device
}

__global__ void narrowCounter(char *bytes, size_t count)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) // expect: index-overflow
        bytes[i] = 1;
}
__global__ void counterNearTheTop(char *bytes, int count)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) // expect: index-overflow
        bytes[i] = 1;
}
__global__ void unsignedCounter(char *bytes, size_t count)
{
    for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) // expect: index-overflow
        bytes[i] = 1;
}
__global__ void signedBound(char *bytes, long long count)
{
    const int stride = gridDim.x * blockDim.x;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += stride) // expect: index-overflow
        bytes[i] = 1;
}
__global__ void narrowCount(char *bytes, int count)
{
    for (long i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        bytes[i] = 1;
}
__global__ void seeded(char *bytes, unsigned seed) { bytes[threadIdx.x] = char(seed); }

static void clearAll(char *bytes, unsigned count) { cudaMemset(bytes, 0, count); }

void largeCounts()
{
    const size_t count = size_t(5) << 30;
    char *bytes;
    cudaMalloc(&bytes, count);
    narrowCounter<<<1024, 256>>>(bytes, count);
    counterNearTheTop<<<1024, 256>>>(bytes, 2147483600);
    unsignedCounter<<<1024, 256>>>(bytes, count);
    signedBound<<<1024, 256>>>(bytes, count);
    size_t most = count - 4096;
    narrowCount<<<1024, 256>>>(bytes, most); // expect: index-overflow
    size_t three = size_t(3) << 30;
    narrowCount<<<1024, 256>>>(bytes, three); // expect: index-overflow
    narrowCount<<<1024, 256>>>(bytes, count); // expect: index-overflow
    clearAll(bytes, most); // expect: index-overflow
    unsigned long long seed = 0x2545f4914f6cdd1dull;
    seeded<<<1, 32>>>(bytes, seed);
}

int main()
{
    int count;
    cudaGetDeviceCount(&count);
    largeCounts();
    if (count < 2)
        return 0;
    allocatedBeforeTheSwitch(), lastDeviceStaysCurrent(), managedAndCopied(), restored();
    peerAccessOneWay(), eachOnItsOwn(count);
}
