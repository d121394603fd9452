// A count that nothing in view limits does not make the host overwrite the member after an array.
__global__ void clear(float *a) { a[threadIdx.x] = 0; }
__global__ void clear_more(float *a) { a[threadIdx.x + 1] = 0; } // expect: global-bounds

struct Buffer {
    int is_managed;
    float *data;

    void allocate()
    {
        is_managed = 0;
        cudaMalloc(&data, 32 * sizeof(float));
    }

    void zero()
    {
        if (is_managed)
            data[0] = 0;
        else
            clear<<<1, 32>>>(data);
    }
};

struct Springs {
    int count, has_started[10];
    Buffer scratch;

    void step();
};

void Springs::step()
{
    for (int c = 0; c < count; c++) {
        scratch.allocate();
        has_started[c] = 1;
        scratch.zero();
        if (c == 9)
            clear_more<<<1, 32>>>(scratch.data);
    }
}
