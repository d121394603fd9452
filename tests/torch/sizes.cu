// Faults that need nothing but sizes that the checks accept.
#include <torch/extension.h>

template <class T> __global__ void unguarded(T *out)
{
    out[blockIdx.x * 128L + threadIdx.x] = 0; // expect: global-bounds
}

torch::Tensor tail(const torch::Tensor &x)
{
    auto out = x.new_empty({x.numel()});
    if (out.numel())
        AT_DISPATCH_ALL_TYPES(x.scalar_type(), "tail",
                              [&] { unguarded<<<(out.numel() + 127) / 128, 128>>>(out.data_ptr<scalar_t>()); });
    return out;
}

struct Rows {
    float *data;
    int stride, width;
};

__global__ void by_stride(Rows rows)
{
    const int row = blockIdx.x;
    for (int i = threadIdx.x; i < rows.width; i += blockDim.x)
        rows.data[(int64_t)(row * rows.stride) + i] = 0; // expect: index-overflow
}

void strided(torch::Tensor &x)
{
    TORCH_CHECK(x.dim() == 2 && x.size(0) > 0 && x.stride(1) == 1);
    by_stride<<<x.size(0), 128>>>({x.data_ptr<float>(), (int)x.stride(0), (int)x.size(1)});
}

__global__ void nothing()
{
}

void wide(torch::Tensor x)
{
    nothing<<<1, x.size(-1)>>>(); // expect: launch-config
}

void empty_batch(torch::Tensor x)
{
    nothing<<<x.size(0), 32>>>(); // expect: launch-config
}

__global__ void pairs(float *out, int64_t n)
{
    for (int64_t i = threadIdx.x; i < n; i += blockDim.x)
        out[i] = 0; // expect: global-bounds
}

torch::Tensor halved(torch::Tensor x)
{
    auto sizes = x.sizes().vec();
    sizes.back() /= 2;
    auto out = torch::empty(sizes, x.options());
    pairs<<<1, 64>>>(out.data_ptr<float>(), x.numel());
    return out;
}

__global__ void count(int *total)
{
    atomicAdd(total, 1); // expect: memory-space
}

torch::Tensor on_the_host(torch::Tensor x)
{
    auto total = torch::zeros({1}, torch::dtype(torch::kInt));
    count<<<1, 1>>>(total.data_ptr<int>());
    return total;
}

__global__ void paged(float *cache, const int *table, int page_elements)
{
    cache[table[blockIdx.x] * page_elements + (int)threadIdx.x] = 0; // expect: index-overflow
}

void from_a_table(torch::Tensor cache, torch::Tensor table)
{
    TORCH_CHECK(cache.dim() == 2 && cache.size(1) >= 32 && table.dim() == 1 && table.size(0) > 0);
    paged<<<table.size(0), 32>>>(cache.data_ptr<float>(), table.data_ptr<int>(), cache.size(1));
}

__global__ void counted(float *x, int64_t n)
{
    for (int i = threadIdx.x; i < n; i += blockDim.x) // expect: index-overflow
        x[i] = 0;
}

void narrow_counter(torch::Tensor x)
{
    counted<<<1, 256>>>(x.data_ptr<float>(), x.numel());
}
