// The extents of asynchronous copies, matrix loads and a cluster's shared memory.
#include <cooperative_groups.h>
#include <cstdint>
#include <cuda/barrier>

template <class T> static T *zeros(size_t count)
{
    T *pointer;
    cudaMalloc(&pointer, count * sizeof(T));
    cudaMemset(pointer, 0, count * sizeof(T));
    return pointer;
}

__device__ uint32_t in_shared(const void *pointer)
{
    uint32_t address;
    asm("{ .reg .u64 wide; cvta.to.shared.u64 wide, %1; cvt.u32.u64 %0, wide; }" : "=r"(address) : "l"(pointer));
    return address;
}

__global__ void pastTheSource(const float *in)
{
    __shared__ alignas(16) float tile[128];
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(in_shared(tile) + threadIdx.x * 16), // expect: global-bounds
                 "l"(in + threadIdx.x * 4), "n"(16));
    asm volatile("cp.async.wait_all;");
}
void copyPastTheSource() { pastTheSource<<<1, 32>>>(zeros<float>(100)); }

__global__ void fillsWithZeros(const float *in, int count)
{
    __shared__ alignas(16) float tile[128];
    const bool is_inside = threadIdx.x * 4 < count;
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(in_shared(tile + threadIdx.x * 4)),
                 "l"(in + threadIdx.x * 4), "r"(is_inside ? 16 : 0));
    asm volatile("{\n .reg .pred p;\n setp.ne.b32 p, %0, 0;\n @p cp.async.cg.shared.global [%1], [%2], 16;\n}" ::"r"(
                     int(is_inside)),
                 "r"(in_shared(tile + threadIdx.x * 4)), "l"(in + threadIdx.x * 4));
    asm volatile("cp.async.wait_all;");
}
void copyIsGuarded() { fillsWithZeros<<<1, 32>>>(zeros<float>(100), 100); }

__global__ void bulk(const char *in, int bytes)
{
    __shared__ alignas(16) char stage[1024];
    __shared__ uint64_t arrived;
    asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(in_shared(&arrived)));
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" // expect: shared-bounds
                 :: "r"(in_shared(stage)), "l"(in), "r"(bytes), "r"(in_shared(&arrived)) : "memory");
}
void bulkTooLarge() { bulk<<<1, 1>>>(zeros<char>(4096), 4096); }

__global__ void fourMatrices(uint32_t *out)
{
    __shared__ alignas(16) uint16_t tile[16][8];
    uint32_t a, b, c, d;
    tile[threadIdx.x / 2][threadIdx.x % 2] = 0;
    __syncwarp();
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0, %1}, [%2];"
                 : "=r"(a), "=r"(b) : "r"(in_shared(tile) + threadIdx.x * 16));
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];" // expect: shared-bounds
                 : "=r"(a), "=r"(b), "=r"(c), "=r"(d) : "r"(in_shared(tile) + threadIdx.x * 16));
    out[threadIdx.x] = a + b + c + d;
}
void rowsOfAllLanes() { fourMatrices<<<1, 32>>>(zeros<uint32_t>(32)); }

__global__ void __cluster_dims__(2, 1, 1) neighbour(int *out)
{
    __shared__ int counts[32];
    auto cluster = cooperative_groups::this_cluster();
    counts[threadIdx.x] = 0;
    cluster.sync();
    int *others = cluster.map_shared_rank(counts, blockIdx.x ^ 1);
    others[threadIdx.x] = 1;
    cluster.sync();
    out[blockIdx.x * 32 + threadIdx.x] = others[threadIdx.x + 1]; // expect: shared-bounds
    cluster.sync();
}
void anotherBlocksArray() { neighbour<<<2, 32>>>(zeros<int>(64)); }

__global__ void promised(const float *in, int skipped)
{
    __shared__ alignas(16) float tile[64];
    __shared__ alignas(8) char room[sizeof(cuda::barrier<cuda::thread_scope_block>)];
    auto &done = *reinterpret_cast<cuda::barrier<cuda::thread_scope_block> *>(room);
    init(&done, 1);
    cuda::memcpy_async(tile, in + skipped, cuda::aligned_size_t<16>(sizeof tile), done); // expect: misaligned-access
    done.arrive_and_wait();
}
void brokenPromise() { promised<<<1, 1>>>(zeros<float>(128), 1); }

int main()
{
    copyPastTheSource(), copyIsGuarded(), bulkTooLarge(), rowsOfAllLanes(), anotherBlocksArray(), brokenPromise();
}
