// The repaired twin of staging-helper.bug.cu.
template <class T> struct Stage {
    T *slots;
    __device__ void put(unsigned slot, T value) { slots[slot] = value; }
};

template <class T, int ROWS> __global__ void column_pairs(const T *in, T *out, int width)
{
    __shared__ T rows[ROWS * 32];
    Stage<T> stage{rows};
    unsigned y = blockIdx.y * ROWS + threadIdx.y;
    stage.put(threadIdx.y * 32 + threadIdx.x, in[y * width + threadIdx.x]);
    __syncthreads();
    out[y * width + threadIdx.x] = rows[(threadIdx.y ^ 1) * 32 + threadIdx.x];
}

int main()
{
    const int width = 32, height = 64;
    double *in, *out;
    cudaMallocManaged(&in, width * height * sizeof *in);
    cudaMallocManaged(&out, width * height * sizeof *out);
    cudaMemset(in, 0, width * height * sizeof *in);
    column_pairs<double, 4><<<dim3(1, height / 4), dim3(32, 4)>>>(in, out, width);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
