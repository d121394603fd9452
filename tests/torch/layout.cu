// Kernels that take a tensor as contiguous, or as one element type.
#include <torch/extension.h>

__global__ void shift(const float *in, float *out, int64_t rows, int64_t width)
{
    for (int64_t i = threadIdx.x; i < rows * width; i += blockDim.x)
        out[i] = in[i] + i % width; // expect: tensor-layout
}

torch::Tensor like_the_original(torch::Tensor x)
{
    TORCH_CHECK(x.is_cuda() && x.dim() == 2);
    auto dense = x.contiguous(), out = torch::empty_like(x);
    shift<<<1, 256>>>(dense.data_ptr<float>(), out.data_ptr<float>(), x.size(0), x.size(1));
    return out;
}

__global__ void gather(const float *in, float *out, int64_t n)
{
    for (int64_t i = threadIdx.x; i < n; i += blockDim.x)
        out[i] = in[i]; // expect: tensor-layout
}

torch::Tensor own_transpose(torch::Tensor x)
{
    TORCH_CHECK(x.is_cuda() && x.is_contiguous() && x.dim() == 2);
    auto turned = x.transpose(0, 1), out = torch::empty(turned.sizes(), x.options());
    gather<<<1, 256>>>(turned.data_ptr<float>(), out.data_ptr<float>(), x.numel());
    return out;
}

__global__ void clear(float *x, int64_t n)
{
    for (int64_t i = threadIdx.x; i < n; i += blockDim.x)
        x[i] = 0; // expect: tensor-layout
}

void either_type(torch::Tensor x)
{
    TORCH_CHECK(x.is_cuda() && x.is_contiguous());
    TORCH_CHECK(x.dtype() == torch::kFloat || x.dtype() == torch::kHalf);
    clear<<<1, 256>>>(static_cast<float *>(x.data_ptr()), x.numel());
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m)
{
    m.def("like_the_original", &like_the_original);
    m.def("own_transpose", &own_transpose);
    m.def("either_type", [](torch::Tensor x) { either_type(x); });
}
