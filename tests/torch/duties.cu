// What the functions never mention is their callers' duty: no finding by default, and no proof either.
#include <torch/extension.h>

__global__ void copy(const float *in, float *out, int64_t n)
{
    for (int64_t i = threadIdx.x; i < n; i += blockDim.x)
        out[i] = in[i];
}

void unrelated(torch::Tensor in, torch::Tensor out)
{
    copy<<<1, 256>>>(in.data_ptr<float>(), out.data_ptr<float>(), in.numel());
}

__global__ void points(float *xyz, int64_t n)
{
    for (int64_t i = threadIdx.x; i < n; i += blockDim.x)
        xyz[3 * i + 2] = 0;
}

void three_each(torch::Tensor xyz)
{
    points<<<1, 256>>>(xyz.data_ptr<float>(), xyz.size(0));
}

__global__ void rotate(float *q, int64_t tokens, int64_t width, int64_t rotated)
{
    for (int64_t token = 0; token < tokens; token++)
        for (int64_t i = threadIdx.x; i < rotated; i += blockDim.x)
            q[token * width + i] = 0;
}

void narrower(torch::Tensor q, torch::Tensor angles)
{
    TORCH_CHECK(q.dim() == 2 && angles.dim() == 2);
    rotate<<<1, 256>>>(q.data_ptr<float>(), q.size(0), q.size(1), angles.size(1));
}

__global__ void halves(at::Half *x, int64_t n)
{
    for (int64_t i = threadIdx.x; i < n; i += blockDim.x)
        x[i] = 0;
}

void any_type(torch::Tensor x)
{
    TORCH_CHECK(x.is_cuda() && x.is_contiguous());
    halves<<<1, 256>>>(static_cast<at::Half *>(x.data_ptr()), x.numel());
}

__global__ void other_layout(float *x, int64_t stride)
{
    x[stride] = 0;
}

void only_when_strided(torch::Tensor x)
{
    if (x.dim() == 2 && x.stride(1) > 1)
        other_layout<<<1, 1>>>(x.data_ptr<float>(), x.stride(1));
}

__global__ void changed(float *x, int64_t n)
{
    x[n - 1] = 0;
}

void changed_in_place(torch::Tensor x)
{
    auto out = torch::empty({8}, torch::kCUDA), alias = out;
    alias.resize_({x.numel()});
    changed<<<1, 1>>>(out.data_ptr<float>(), 8);
}
