// The repaired twin of pitch-in-elements.bug.cu.
int main()
{
    static float image[20][50];
    float *copy;
    size_t pitch;
    cudaMallocPitch(&copy, &pitch, sizeof image[0], 20);
    const size_t host_pitch = sizeof image[0];
    cudaMemcpy2D(copy, pitch, image, host_pitch, sizeof image[0], 20, cudaMemcpyHostToDevice);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
