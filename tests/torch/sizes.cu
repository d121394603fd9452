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

__global__ void clear_flat(float *x, int count)
{
    const int64_t i = blockIdx.x * 256L + threadIdx.x;
    if (i < count)
        x[i] = 0;
}

void count_in_an_int(torch::Tensor x)
{
    const int count = x.numel(); // expect: index-overflow
    if (x.numel())
        clear_flat<<<(count - 1) / 256 + 1, 256>>>(x.data_ptr<float>(), count);
}

__global__ void clear_groups(float *x, int group, int per_block)
{
    const int number = blockIdx.x * per_block + threadIdx.x / 16;
    x[number * group] = 0; // expect: index-overflow
}

void groups_of_a_given_size(torch::Tensor x, int64_t group)
{
    TORCH_CHECK(x.is_contiguous() && x.numel() > 0 && x.numel() % group == 0);
    const int groups = x.numel() / group, per_block = groups % 16 ? 1 : 16;
    clear_groups<<<groups / per_block, per_block * 16>>>(x.data_ptr<float>(), group, per_block);
}

__global__ void clear_states(void *states, const int *slots, uint32_t stride)
{
    static_cast<float *>(states)[slots[blockIdx.x] * stride] = 0; // expect: index-overflow
}

void untyped_rows_by_stride(torch::Tensor states, torch::Tensor slots)
{
    TORCH_CHECK(slots.numel() == 4);
    clear_states<<<4, 1>>>(states.data_ptr(), slots.data_ptr<int>(), states.stride(0));
}

__global__ void clear_spans(float *x, const int *starts, int stride)
{
    for (int row = starts[0]; row < starts[1]; row++)
        x[row * stride] = 0; // expect: index-overflow
}

void rows_between_offsets(torch::Tensor x, torch::Tensor starts)
{
    TORCH_CHECK(x.dim() == 2 && starts.numel() == 2);
    clear_spans<<<1, 1>>>(x.data_ptr<float>(), starts.data_ptr<int>(), x.size(1));
}

__global__ void idle()
{
}

void rows_fit_an_int(torch::Tensor x)
{
    const int rows = x.numel() / x.size(-1);
    if (x.numel())
        idle<<<rows, 1>>>();
}

void one_finding_for_an_empty_batch(torch::Tensor x)
{
    idle<<<x.size(0), 1>>>(); // expect: launch-config
    idle<<<x.size(0), 2>>>();
}
