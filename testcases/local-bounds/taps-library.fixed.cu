// The repaired twin of taps-library.bug.cu.
template <int RADIUS> __global__ void widest_gap(float *out)
{
    float taps[2 * RADIUS + 1];
    for (int i = -RADIUS; i <= RADIUS; i++)
        taps[i + RADIUS] = i * (float)threadIdx.x;
    out[threadIdx.x] = taps[threadIdx.x % (2 * RADIUS)] - taps[0];
}

cudaError_t find_gaps(float *out)
{
    widest_gap<3><<<1, 32>>>(out);
    return cudaGetLastError();
}
