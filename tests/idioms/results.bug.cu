// A call that hands back its result through a pointer writes that memory.
#include <cstdio>

struct Job {
    char *name;
    size_t pitch;
    cudaStream_t stream;
    int count, processors, unset;
    cudaDeviceProp properties;
};

int main()
{
    Job *job, *on_device;
    float *rows;
    cudaMallocManaged(&job, sizeof(Job));
    cudaMallocManaged((void **)&job->name, 8);
    cudaMallocPitch((void **)&rows, &job->pitch, 64, 4);
    cudaStreamCreate(&job->stream);
    cudaGetDeviceCount(&job->count);
    cudaDeviceGetAttribute(&job->processors, cudaDevAttrMultiProcessorCount, 0);
    cudaGetDeviceProperties(&job->properties, 0);
    job->name[0] = 0;
    printf("%zu %d\n", job->pitch, job->stream != nullptr);
    printf("%d %d %d\n", job->count, job->processors, job->properties.warpSize);
    printf("%d\n", job->unset); // expect: global-uninit

    cudaMalloc(&on_device, sizeof(Job));
    cudaMalloc(&on_device->name, 64); // expect: memory-space
}
