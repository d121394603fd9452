#include <torch/types.h>

__global__ void fill_kernel(float *x)
{
    x[threadIdx.x] = 1;
}

void fill_cuda(torch::Tensor x)
{
    fill_kernel<<<1, x.size(0)>>>(x.data_ptr<float>());
}
