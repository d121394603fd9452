// The repaired twin of pointer-outlives-owner.bug.cu.
class Buffer {
  public:
    explicit Buffer(size_t count) { cudaMalloc(&data_, count * sizeof(int)); }
    Buffer(const Buffer &) = delete;
    ~Buffer() { cudaFree(data_); }
    int *data() const { return data_; }

  private:
    int *data_ = nullptr;
};

__global__ void iota(int *out)
{
    out[threadIdx.x] = threadIdx.x;
}

int main()
{
    Buffer buffer(64);
    int *out = buffer.data();
    iota<<<1, 64>>>(out);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
