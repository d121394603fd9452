// The repaired twin of pitched-volume.bug.cu.
struct Image {
    char *base;
    size_t pitch;
    int width, height;
};

__global__ void shade(const Image *image)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= image->width || y >= image->height)
        return;
    float *row = (float *)(image->base + y * image->pitch);
    row[x] = 0.5f;
}

int main()
{
    Image image = {nullptr, 0, 100, 50}, *on_device;
    cudaMallocPitch((void **)&image.base, &image.pitch, image.width * sizeof(float), image.height);
    cudaMalloc(&on_device, sizeof image);
    cudaMemcpy(on_device, &image, sizeof image, cudaMemcpyHostToDevice);
    shade<<<dim3((image.width + 15) / 16, (image.height + 15) / 16), dim3(16, 16)>>>(on_device);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
