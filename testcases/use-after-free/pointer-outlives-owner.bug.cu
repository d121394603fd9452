// The buffer's owner goes out of scope before the launch.
class Buffer {
  public:
    explicit Buffer(size_t count) { cudaMalloc(&data_, count * sizeof(int)); }
    Buffer(const Buffer &) = delete;
    ~Buffer() { cudaFree(data_); } // also: use-after-free
    int *data() const { return data_; }

  private:
    int *data_ = nullptr;
};

__global__ void iota(int *out)
{
    out[threadIdx.x] = threadIdx.x; // also: use-after-free
}

int main()
{
    int *out = Buffer(64).data();
    iota<<<1, 64>>>(out); // expect: use-after-free
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
