// A library with no main: a radius of 3 has seven taps.
template <int RADIUS> __global__ void widest_gap(float *out)
{
    float taps[2 * RADIUS];
    for (int i = -RADIUS; i <= RADIUS; i++)
        taps[i + RADIUS] = i * (float)threadIdx.x; // expect: local-bounds
    out[threadIdx.x] = taps[threadIdx.x % (2 * RADIUS)] - taps[0];
}

cudaError_t find_gaps(float *out)
{
    widest_gap<3><<<1, 32>>>(out);
    return cudaGetLastError();
}
