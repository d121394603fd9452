// Memory that ends in some other way than by cudaFree.
#include <cstdlib>
#include <memory>
#include <vector>

__global__ void afterReset(int *data) { data[threadIdx.x] = 0; }
__global__ void afterOwner(int *data) { data[threadIdx.x] = 0; }
__global__ void afterUnregister(int *data) { data[threadIdx.x] = 0; } // expect: memory-space
__global__ void pastRegistered(int *data) { data[threadIdx.x] = 0; }  // expect: memory-space
__global__ void replayed(int *data) { data[threadIdx.x] = 0; }
__global__ void sharedLonger(int *data) { data[threadIdx.x] = 0; }

void reset()
{
    int *data;
    cudaMalloc(&data, 128);
    cudaDeviceReset();
    afterReset<<<1, 32>>>(data); // expect: use-after-free
}

void lastOwner()
{
    int *data;
    cudaMalloc(&data, 128);
    {
        std::shared_ptr<int> owner(data, [](int *p) { cudaFree(p); });
    }
    afterOwner<<<1, 32>>>(data); // expect: use-after-free
}

void otherOwner()
{
    int *data;
    cudaMalloc(&data, 128);
    std::shared_ptr<int> kept;
    {
        std::shared_ptr<int> owner(data, [](int *p) { cudaFree(p); });
        kept = owner;
    }
    sharedLonger<<<1, 32>>>(data);
}

void unregistered()
{
    int *data = (int *)malloc(128);
    cudaHostRegister(data, 128, cudaHostRegisterDefault);
    cudaHostUnregister(data);
    afterUnregister<<<1, 32>>>(data);
}

void registeredInPart()
{
    int *data = (int *)malloc(1 << 20);
    cudaHostRegister(data, 4096, cudaHostRegisterDefault);
    pastRegistered<<<1, 32>>>(data + 100000);
}

void graphOutlivesBuffer(cudaStream_t stream)
{
    int *data;
    cudaMalloc(&data, 128);
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    replayed<<<1, 32, 0, stream>>>(data); // expect: use-after-free
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&ready, graph);
    cudaFree(data);
    cudaGraphLaunch(ready, stream);
}

__global__ void inGraph(int *data)
{
    data[threadIdx.x] = 0;
}

void graphOwnsBuffer(cudaStream_t stream)
{
    int *data;
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    cudaMallocAsync(&data, 128, stream);
    inGraph<<<1, 32, 0, stream>>>(data);
    cudaFreeAsync(data, stream);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&ready, graph);
    cudaGraphLaunch(ready, stream);
    cudaGraphLaunch(ready, stream);
    cudaMemsetAsync(data, 0, 128, stream); // expect: use-after-free
}
