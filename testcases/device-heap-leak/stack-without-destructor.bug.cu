// The class allocates in its constructor and never frees.
class Stack {
  public:
    __device__ explicit Stack(int capacity) : items(new int[capacity]) {} // expect: device-heap-leak
    __device__ bool ready() const { return items != nullptr; }
    __device__ void push(int item) { items[count++] = item; }
    __device__ int pop() { return items[--count]; }

  private:
    int *items;
    int count = 0;
};

__global__ void swap_pairs(int2 *pairs)
{
    Stack stack(2); // also: device-heap-leak
    if (!stack.ready())
        return;
    stack.push(pairs[threadIdx.x].x);
    stack.push(pairs[threadIdx.x].y);
    pairs[threadIdx.x].x = stack.pop();
    pairs[threadIdx.x].y = stack.pop();
}

int main()
{
    int2 *pairs;
    cudaMallocManaged(&pairs, 96 * sizeof(int2));
    swap_pairs<<<1, 96>>>(pairs);
    return cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess;
}
