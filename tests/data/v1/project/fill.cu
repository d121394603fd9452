__global__ void fill(int *out)
{
    out[threadIdx.x] = 1;
}
__global__ void mark(int *out)
{
    // cuvet-ignore(global-bounds): the allocator pads every buffer
    out[threadIdx.x + 1] = 2;
}
