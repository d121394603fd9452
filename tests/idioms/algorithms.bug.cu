// Thrust and CUB, each call with a buffer that is one element short, and then with one that fits.
#include <cub/block/block_load.cuh>
#include <cub/block/block_store.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cuda/pipeline>
#include <cuda_pipeline.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/gather.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <vector>

static int *ints(int count)
{
    int *data;
    cudaMalloc(&data, count * sizeof(int));
    cudaMemset(data, 0, count * sizeof(int));
    return data;
}

struct Put {
    int *data;
    __device__ void operator()(int i) const { data[i] = i; } // expect: global-bounds
};

struct Twice {
    __device__ int operator()(int value) const { return 2 * value; }
};

void functor() { thrust::for_each_n(thrust::device, thrust::counting_iterator<int>(0), 1001, Put{ints(1000)}); }

void transformed()
{
    thrust::device_vector<int> in(1000), out(999);
    thrust::transform(in.begin(), in.end(), out.begin(), Twice()); // expect: global-bounds
}

void filled(cudaStream_t stream)
{
    int *data = ints(1000);
    thrust::fill(thrust::cuda::par.on(stream), data, data + 1001, 7); // expect: global-bounds
}

void copied()
{
    thrust::device_vector<int> in(1000);
    std::vector<int> out(999);
    thrust::copy(in.begin(), in.end(), out.begin()); // expect: copy-bounds
}

void sortedByKey()
{
    thrust::device_vector<int> keys(1000), values(999);
    thrust::sort_by_key(keys.begin(), keys.end(), values.begin()); // expect: global-bounds
}

int reducedOnTheHost()
{
    int *data = ints(1000);
    return thrust::reduce(data, data + 1000); // expect: memory-space
}

void scanned()
{
    int *in = ints(1000), *out = ints(999);
    void *scratch = nullptr;
    size_t bytes = 0;
    cub::DeviceScan::InclusiveSum(scratch, bytes, in, out, 1000);
    cudaMalloc(&scratch, bytes);
    cub::DeviceScan::InclusiveSum(scratch, bytes, in, out, 1000); // expect: global-bounds
}

int allFit(cudaStream_t stream)
{
    thrust::device_vector<int> keys(1000), values(1000), out(1000);
    thrust::sequence(keys.begin(), keys.end());
    thrust::gather(keys.begin(), keys.end(), values.begin(), out.begin());
    thrust::transform(keys.begin(), keys.end(), values.begin(), out.begin(), thrust::plus<int>());
    thrust::sort_by_key(keys.begin(), keys.end(), values.begin(), thrust::greater<int>());
    thrust::exclusive_scan(thrust::cuda::par.on(stream), out.begin(), out.end(), out.begin());
    std::vector<int> copy(1000);
    thrust::copy(out.begin(), out.end(), copy.begin());
    thrust::sort(copy.begin(), copy.end());
    return thrust::reduce(out.begin(), out.end());
}

__global__ void tiles(const int *in, int *out, int count)
{
    using Load = cub::BlockLoad<int, 128, 4, cub::BLOCK_LOAD_TRANSPOSE>;
    using Store = cub::BlockStore<int, 128, 4>;
    __shared__ Load::TempStorage room;
    int items[4];
    Load(room).Load(in + blockIdx.x * 512, items, count - blockIdx.x * 512, 0);
    Store().Store(out + blockIdx.x * 512, items); // expect: global-bounds
}

__global__ void staged(const int *in, const int *other, int *out)
{
    __shared__ int tile[64], second[64];
    auto pipe = cuda::make_pipeline();
    pipe.producer_acquire();
    cuda::memcpy_async(tile + threadIdx.x, in + threadIdx.x, cuda::aligned_size_t<4>(4), pipe); // expect: global-bounds
    pipe.producer_commit();
    pipe.consumer_wait();
    __pipeline_memcpy_async(second + threadIdx.x, other + 2 * threadIdx.x, 4); // expect: global-bounds
    __pipeline_commit();
    __pipeline_wait_prior(0);
    out[threadIdx.x] = tile[threadIdx.x] + second[threadIdx.x];
}

void runTiles() { tiles<<<2, 128>>>(ints(1000), ints(1000), 1000); }
void runStaged() { staged<<<1, 64>>>(ints(63), ints(64), ints(64)); }
