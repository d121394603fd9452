// A fault behind a survey of the devices that takes more steps than one entry may.
#include <cuda_runtime.h>

template <int Links> int reachable(int from, int to)
{
    return reachable<Links - 1>(from, to + 1) + reachable<Links - 1>(from + 1, to);
}

template <> int reachable<0>(int from, int to)
{
    int reaches = 0;
    cudaDeviceCanAccessPeer(&reaches, from, to);
    return reaches;
}

float *upload(const float *values, int *routes)
{
    *routes = reachable<24>(0, 0);
    float *copy;
    cudaMalloc(&copy, 100);
    cudaMemcpy(copy, values, 100 * sizeof(float), cudaMemcpyHostToDevice); // expect: copy-bounds
    return copy;
}
