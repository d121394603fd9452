// Calls that the runtime refuses, and some that it takes. Run on a GPU, this prints what each call returns.
#include <cooperative_groups.h>
#include <cstdio>
#include <cstdlib>

#define TRY(call) printf("%d %s\n", __LINE__, cudaGetErrorName(call))

template <class T> static T *on_device(size_t count)
{
    T *pointer;
    cudaMalloc(&pointer, count * sizeof(T));
    cudaMemset(pointer, 0, count * sizeof(T));
    return pointer;
}

static float image[16][100];
__constant__ float weights[8];
__device__ int counter;
__device__ float *devicePointer;
__managed__ int shared_counter;
static int plain;

void pitches()
{
    float *d;
    size_t pitch;
    cudaMallocPitch(&d, &pitch, sizeof image[0], 16);
    TRY(cudaMemcpy2D(d, pitch, image, 400, 400, 16, cudaMemcpyHostToDevice));
    TRY(cudaMemcpy2D(d, pitch / sizeof(float), image, 400, 400, 16, cudaMemcpyHostToDevice)); // expect: api-argument
    TRY(cudaMemcpy2DAsync(image, 100, d, pitch, 400, 16, cudaMemcpyDeviceToHost)); // expect: api-argument
    TRY(cudaMemcpy2D(d, sizeof(float), image, 400, sizeof(float), 16, cudaMemcpyHostToDevice));
    TRY(cudaMemset2D(d, 100, 0, 400, 16)); // expect: api-argument
    TRY(cudaMemset2D(d, pitch, 0, 400, 16));
    TRY(cudaMemset2D(d, 100, 0, 400, 1));
    TRY(cudaMemcpy2D(d, pitch, image, 100, 400, 1, cudaMemcpyHostToDevice)); // expect: api-argument
    TRY(cudaMemcpy2D(d, 0, image, 0, 400, 1, cudaMemcpyHostToDevice));
    cudaArray_t array;
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaMallocArray(&array, &format, 100, 16);
    TRY(cudaMemcpy2DToArray(array, 0, 0, image, 100, 400, 16, cudaMemcpyHostToDevice)); // expect: api-argument
    TRY(cudaMemcpy2DFromArray(image, 100, array, 0, 0, 400, 16, cudaMemcpyDeviceToHost)); // expect: api-argument
    TRY(cudaMemcpy2DToArray(array, 0, 0, image, 400, 400, 16, cudaMemcpyHostToDevice));
}

void volumes()
{
    cudaMemcpy3DParms copy = {};
    copy.extent = make_cudaExtent(400, 4, 4);
    copy.kind = cudaMemcpyHostToDevice;
    cudaMalloc3D(&copy.dstPtr, copy.extent);
    copy.srcPtr = make_cudaPitchedPtr(image, 400, 100, 4);
    TRY(cudaMemcpy3D(&copy));
    copy.srcPtr.pitch = 100;
    TRY(cudaMemcpy3D(&copy)); // expect: api-argument
}

template <class T> static cudaError_t upload(const T &symbol, const void *host)
{
    return cudaMemcpyToSymbol(symbol, host, sizeof(T));
}

void symbols()
{
    int one = 1;
    float *d = on_device<float>(8);
    void *address;
    size_t bytes;
    TRY(cudaMemcpyToSymbol(counter, &one, sizeof one));
    TRY(cudaMemcpyToSymbol(weights, image, 16, 16));
    TRY(cudaMemcpyToSymbol(devicePointer, &d, sizeof d));
    TRY(cudaMemcpyToSymbol(shared_counter, &one, sizeof one));
    TRY(cudaMemcpyToSymbol((const void *)&counter, &one, sizeof one));
    TRY(cudaMemcpyToSymbol(weights, d, 32, 0, cudaMemcpyDeviceToDevice));
    TRY(cudaMemcpyToSymbol(weights[0], image, 4));
    TRY(cudaMemcpyToSymbol(weights[2], image, 4)); // expect: api-argument
    TRY(upload(weights, image));
    TRY(cudaMemcpyToSymbol(&counter, &one, sizeof one)); // expect: api-argument
    TRY(cudaMemcpyFromSymbol(&one, &counter, sizeof one)); // expect: api-argument
    TRY(cudaMemcpyToSymbol("weights", image, 32)); // expect: api-argument
    TRY(cudaMemcpyToSymbol(weights + 4, image, 16)); // expect: api-argument
    TRY(cudaMemcpyToSymbol(d, image, 8)); // expect: api-argument
    TRY(cudaMemcpyToSymbolAsync(plain, &one, sizeof one)); // expect: api-argument
    TRY(cudaGetSymbolAddress(&address, &weights)); // expect: api-argument
    TRY(cudaGetSymbolSize(&bytes, &weights)); // expect: api-argument
    TRY(cudaMemcpyToSymbol(counter, &one, sizeof one, 0, cudaMemcpyDeviceToHost)); // expect: api-argument
    TRY(cudaMemcpyToSymbol(counter, &one, sizeof one, 0, cudaMemcpyHostToHost)); // expect: api-argument
    TRY(cudaMemcpyFromSymbol(&one, counter, sizeof one, 0, cudaMemcpyHostToDevice)); // expect: api-argument
}

void frees()
{
    int *pinned, *managed, *pooled, *d = on_device<int>(64), *host = (int *)malloc(256);
    void *variable;
    cudaMallocHost(&pinned, 256);
    cudaMallocManaged(&managed, 256);
    cudaMallocAsync(&pooled, 256, 0);
    cudaGetSymbolAddress(&variable, counter);
    TRY(cudaFree(pinned)); // expect: api-argument
    TRY(cudaFreeAsync(pinned, 0)); // expect: api-argument
    TRY(cudaHostUnregister(d)); // expect: api-argument
    TRY(cudaFreeAsync(managed, 0)); // expect: api-argument
    TRY(cudaFreeHost(managed)); // expect: api-argument
    TRY(cudaFreeHost(host)); // expect: api-argument
    TRY(cudaFree(d + 1)); // expect: api-argument
    TRY(cudaFree(managed + 8)); // expect: api-argument
    TRY(cudaFreeHost(pinned + 8)); // expect: api-argument
    TRY(cudaFreeAsync(pooled + 8, 0)); // expect: api-argument
    TRY(cudaFree(variable)); // expect: api-argument
    TRY(cudaMemPrefetchAsync(d, 256, cudaMemLocation{cudaMemLocationTypeDevice, 0}, 0)); // expect: api-argument
    TRY(cudaMemAdvise(d, 256, cudaMemAdviseSetReadMostly, cudaMemLocation{cudaMemLocationTypeDevice, 0})); // expect: api-argument
    TRY(cudaHostRegister(pinned, 256, 0)); // expect: api-argument
    TRY(cudaHostRegister(d, 256, 0)); // expect: api-argument
    TRY(cudaHostUnregister(pinned)); // expect: api-argument
    TRY(cudaFree(nullptr));
    TRY(cudaFree(pooled));
    TRY(cudaFreeAsync(d, 0));
    TRY(cudaFree(managed));
    TRY(cudaFreeHost(pinned));
}

void registrations()
{
    char *host = (char *)malloc(1 << 16);
    void *mapped;
    TRY(cudaHostGetDevicePointer(&mapped, host, 0)); // expect: api-argument
    TRY(cudaHostUnregister(host)); // expect: api-argument
    TRY(cudaHostRegister(host, 1 << 16, 0));
    TRY(cudaHostRegister(host, 1 << 16, 0)); // expect: api-argument
    TRY(cudaHostGetDevicePointer(&mapped, host, 0));
    TRY(cudaHostUnregister(host));
    for (int round = 0; round < 100; round++)
        cudaHostRegister(host, 1 << 16, 0), cudaHostUnregister(host);
    TRY(cudaHostRegister(host, 1 << 16, 0));
}

void flags()
{
    cudaStream_t stream;
    cudaEvent_t event;
    cudaEventCreate(&event);
    TRY(cudaStreamCreateWithFlags(&stream, cudaEventDisableTiming)); // expect: api-argument
    TRY(cudaStreamCreateWithPriority(&stream, -1, cudaStreamNonBlocking)); // expect: api-argument
    TRY(cudaStreamWaitEvent(0, event, cudaEventInterprocess)); // expect: api-argument
    TRY(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -1));
}

void fallback()
{
    int *pinned;
    cudaMallocHost(&pinned, 256);
    if (cudaFree(pinned) != cudaSuccess)
        TRY(cudaFreeHost(pinned));
}

void events()
{
    cudaEvent_t start, stop, ordering, idle;
    float ms;
    cudaEventCreate(&start);
    cudaEventCreateWithFlags(&stop, cudaEventBlockingSync);
    cudaEventCreate(&ordering, cudaEventDisableTiming);
    cudaEventCreate(&idle);
    cudaEventRecord(start), cudaEventRecord(stop), cudaEventRecord(ordering);
    cudaDeviceSynchronize();
    TRY(cudaEventElapsedTime(&ms, start, stop));
    TRY(cudaEventElapsedTime(&ms, start, ordering)); // expect: api-argument
    TRY(cudaEventElapsedTime(&ms, idle, stop)); // expect: api-argument
    TRY(cudaEventCreateWithFlags(&idle, cudaEventInterprocess)); // expect: api-argument
}

void eventsOfALoop()
{
    cudaEvent_t marks[4];
    float ms;
    for (cudaEvent_t &mark : marks)
        cudaEventCreateWithFlags(&mark, cudaEventDisableTiming);
    for (int i = 0; i < 4; i++)
        cudaEventRecord(marks[i]);
    cudaDeviceSynchronize();
    for (int i = 1; i < 4; i++)
        TRY(cudaEventElapsedTime(&ms, marks[i - 1], marks[i])); // expect: api-argument
}

void timingIsOptional()
{
    cudaEvent_t event;
    float ms;
    cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
    cudaEventRecord(event);
    if (cudaEventElapsedTime(&ms, event, event) != cudaSuccess)
        (void)cudaGetLastError();
}

__global__ void step(int *x) { x[blockIdx.x] = 1; }
__global__ void together() { cooperative_groups::this_grid().sync(); }

static cudaError_t launch_in_clusters(unsigned blocks)
{
    cudaLaunchAttribute attribute = {};
    attribute.id = cudaLaunchAttributeClusterDimension;
    attribute.val.clusterDim = {4, 1, 1};
    cudaLaunchConfig_t config = {};
    config.gridDim = blocks;
    config.blockDim = 1;
    config.attrs = &attribute;
    config.numAttrs = 1;
    return cudaLaunchKernelEx(&config, step, on_device<int>(blocks)); // expect: launch-config
}

void launches()
{
    TRY(launch_in_clusters(10));
    int processors, each;
    cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0);
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, together, 256, 0);
    TRY(cudaLaunchCooperativeKernel((void *)together, processors * each, 256, nullptr));
    TRY(cudaLaunchCooperativeKernel((void *)together, 64, 256, nullptr));
    TRY(cudaLaunchCooperativeKernel((void *)together, processors * each + 1, 256, nullptr)); // expect: launch-config
    TRY(cudaLaunchCooperativeKernel((void *)together, processors * 4, 1024, nullptr)); // expect: launch-config
    TRY(cudaLaunchCooperativeKernel((void *)together, (1 << 22) / 256, 256, nullptr)); // expect: launch-config
    if (cudaLaunchCooperativeKernel((void *)together, 8192, 256, nullptr) == cudaErrorCooperativeLaunchTooLarge)
        TRY(cudaLaunchCooperativeKernel((void *)together, 8, 256, nullptr));
    if (4096 <= processors * each)
        TRY(cudaLaunchCooperativeKernel((void *)together, 4096, 256, nullptr));
}

int main()
{
    pitches(), volumes(), symbols(), frees(), registrations(), flags(), fallback(), events(), eventsOfALoop(), timingIsOptional(), launches();
}
