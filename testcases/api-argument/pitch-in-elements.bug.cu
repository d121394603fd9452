// The host's pitch is given in floats, not in bytes.
int main()
{
    static float image[20][50];
    float *copy;
    size_t pitch;
    cudaMallocPitch(&copy, &pitch, sizeof image[0], 20);
    const size_t host_pitch = 50;
    cudaMemcpy2D(copy, pitch, image, host_pitch, sizeof image[0], 20, cudaMemcpyHostToDevice); // expect: api-argument
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
