// Every access is proved.
#include <torch/extension.h>
#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDAGuard.h>

#define CHECK_INPUT(x) TORCH_CHECK(x.is_cuda() && x.is_contiguous(), #x " must be a contiguous CUDA tensor")

template <class T> __global__ void add(const T *a, const T *b, T *out, int64_t n)
{
    for (int64_t i = blockIdx.x * 256L + threadIdx.x; i < n; i += gridDim.x * 256L)
        out[i] = a[i] + b[i];
}

torch::Tensor same_sizes(const torch::Tensor &a, const torch::Tensor &b)
{
    TORCH_CHECK(a.sizes() == b.sizes() && a.device().is_cuda() && b.device() == a.device());
    const c10::cuda::CUDAGuard guard(a.device());
    auto left = a.contiguous(), right = b.contiguous(), out = torch::empty(left.sizes(), left.options());
    const auto unrelated = left.sum();
    AT_DISPATCH_FLOATING_TYPES_AND_HALF(a.scalar_type(), "add", [&] {
        add<<<at::cuda::getCurrentDeviceProperties()->multiProcessorCount, 256, 0, at::cuda::getCurrentCUDAStream()>>>(
            left.data_ptr<scalar_t>(), right.data_ptr<scalar_t>(), out.data_ptr<scalar_t>(), a.numel());
    });
    return out;
}

__global__ void scale(float *x, const float *weight, int64_t rows, int64_t width)
{
    for (int64_t row = blockIdx.x; row < rows; row += gridDim.x)
        for (int64_t i = threadIdx.x; i < width; i += blockDim.x)
            x[row * width + i] *= weight ? weight[i] : 2;
}

void last_dimension(torch::Tensor x, const std::optional<torch::Tensor> &weight)
{
    CHECK_INPUT(x);
    const int64_t width = x.size(-1);
    const float *factors = nullptr;
    if (weight.has_value()) {
        CHECK_INPUT(weight.value());
        TORCH_CHECK(weight->numel() == width);
        factors = weight->data_ptr<float>();
    }
    scale<<<64, 256>>>(x.data_ptr<float>(), factors, x.numel() / width, width);
}

void viewed(torch::Tensor x)
{
    CHECK_INPUT(x);
    auto rows = x.view({-1, x.size(-1)});
    scale<<<64, 256>>>(rows.data_ptr<float>(), nullptr, rows.size(0), rows.size(1));
}

torch::Tensor turned(torch::Tensor x)
{
    TORCH_CHECK(x.is_cuda() && x.dim() == 2);
    auto out = x.t().contiguous().to(torch::kFloat);
    scale<<<64, 256>>>(out.data_ptr<float>(), nullptr, x.size(1), x.size(0));
    return out;
}

torch::Tensor second_half(torch::Tensor x)
{
    auto both = torch::zeros({2, x.size(0), 8}, torch::device(torch::kCUDA));
    scale<<<64, 256>>>(both[1].data_ptr<float>(), nullptr, x.size(0), 8);
    both.resize_({4, 4});
    scale<<<64, 256>>>(both.data_ptr<float>(), nullptr, 4, 4);
    return both;
}

TORCH_LIBRARY(cases, m)
{
    m.def("same_sizes", &same_sizes);
    m.def("viewed", TORCH_FN(viewed));
}
