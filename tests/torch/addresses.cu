// Misaligned rows and views, absent tensors, and a last warp that is not whole.
#include <torch/extension.h>

static void check_matrix(const torch::Tensor &x)
{
    TORCH_CHECK(x.is_cuda() && x.is_contiguous() && x.dim() == 2 && x.scalar_type() == at::kFloat);
    TORCH_CHECK(x.size(0) > 0 && x.size(0) < 4096 && x.size(1) > 7 && x.size(1) < 4096);
}

__global__ void any_rows(float *x, int width)
{
    *reinterpret_cast<float4 *>(x + blockIdx.x * width) = float4{}; // expect: misaligned-access
}

void any_width(torch::Tensor x)
{
    check_matrix(x);
    any_rows<<<x.size(0), 1>>>(x.data_ptr<float>(), x.size(1));
}

__global__ void whole_rows(float *x, int width)
{
    *reinterpret_cast<float4 *>(x + blockIdx.x * width) = float4{};
}

void checked_width(torch::Tensor x)
{
    check_matrix(x);
    TORCH_CHECK(x.size(1) % 4 == 0);
    whole_rows<<<x.size(0), 1>>>(x.data_ptr<float>(), x.size(1));
}

__global__ void in_view(float4 *x)
{
    *x = float4{}; // expect: misaligned-access
}

torch::Tensor after_the_first(torch::Tensor x)
{
    check_matrix(x);
    auto out = torch::zeros({x.size(1)}, x.options());
    in_view<<<1, 1>>>(reinterpret_cast<float4 *>(out.slice(0, 1).data_ptr<float>()));
    return out;
}

__global__ void biased(float *x, const float *bias)
{
    *x = *bias; // expect: null-pointer
}

void absent_bias(torch::Tensor x, std::optional<torch::Tensor> bias)
{
    check_matrix(x);
    biased<<<1, 1>>>(x.data_ptr<float>(), bias.has_value() ? bias->data_ptr<float>() : nullptr);
}

__global__ void maybe_biased(float *x, const float *bias, bool has_bias)
{
    *x = has_bias ? *bias : 0;
}

void flag_follows_the_tensor(torch::Tensor x, std::optional<torch::Tensor> bias)
{
    check_matrix(x);
    maybe_biased<<<1, 1>>>(x.data_ptr<float>(), bias ? bias->data_ptr<float>() : nullptr, bias.has_value());
}

void flag_is_the_callers(torch::Tensor x, std::optional<torch::Tensor> bias, bool has_bias)
{
    check_matrix(x);
    maybe_biased<<<1, 1>>>(x.data_ptr<float>(), bias ? bias->data_ptr<float>() : nullptr, has_bias);
}

__global__ void row_sums(float *out, const float *x, int width)
{
    if (threadIdx.x >= width)
        return;
    float sum = x[blockIdx.x * width + threadIdx.x];
    for (int distance = 16; distance; distance /= 2)
        sum += __shfl_down_sync(0xffffffff, sum, distance); // expect: warp-mask
    if (threadIdx.x == 0)
        out[blockIdx.x] = sum;
}

torch::Tensor narrow_rows(torch::Tensor x)
{
    check_matrix(x);
    auto out = torch::empty({x.size(0)}, x.options());
    row_sums<<<x.size(0), 32>>>(out.data_ptr<float>(), x.data_ptr<float>(), x.size(1));
    return out;
}
