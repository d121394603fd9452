// Stands in for CUDA when an ordinary program runs on the CPU, and prints what each access met. No address is given out
// twice and blocks lie far apart, so an address names its block even when it is stale or out of bounds.
#ifndef CUVET_TESTS_ORACLE_RUNTIME_H
#define CUVET_TESTS_ORACLE_RUNTIME_H

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <iterator>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <thread>
#include <vector>

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define __host__
#define __device__
#define __global__

struct Block {
    size_t size_bytes, mapped_bytes; // the device reaches only what is mapped
    bool live, on_host;
};

static const size_t SLOT_BYTES = 1 << 20, MAX_BLOCKS = 4096;
static Block blocks[MAX_BLOCKS];
static std::atomic<size_t> block_count;
static int running;

static char *arena()
{
    static void *start = mmap(nullptr, SLOT_BYTES * MAX_BLOCKS, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return (char *)start;
}

static void *allocate(size_t size_bytes, bool on_host)
{
    size_t number = block_count++;
    if (number >= MAX_BLOCKS || size_bytes > SLOT_BYTES / 2)
        abort();
    blocks[number] = {size_bytes, on_host ? 0 : size_bytes, true, on_host};
    return arena() + number * SLOT_BYTES;
}

static Block &block_of(const void *address)
{
    size_t number = ((const char *)address - arena()) / SLOT_BYTES;
    if (number >= block_count)
        abort();
    return blocks[number];
}

static void release(void *address)
{
    if (!address)
        return;
    if (!block_of(address).live)
        printf("%d released_twice 0\n", running);
    block_of(address).live = false;
}

void *operator new(size_t size_bytes)
{
    return allocate(size_bytes, true);
}

void operator delete(void *address) noexcept
{
    release(address);
}

// It always moves the block, as the standard allows.
static void *reallocate(void *old, size_t size_bytes)
{
    void *moved = allocate(size_bytes, true);
    if (old)
        memcpy(moved, old, std::min(size_bytes, block_of(old).size_bytes));
    release(old);
    return moved;
}

#define calloc(count, size_bytes) allocate((count) * (size_bytes), true)
#define realloc reallocate
#define free release
#define cudaMallocManaged cudaMalloc
#define cudaFree release
#define cudaMemset memset
#define cudaDeviceSynchronize()
#define cudaHostRegister(address, size_bytes, flags) (block_of(address).mapped_bytes = (size_bytes))
#define cudaHostGetDevicePointer(result, address, flags) (*(result) = (address))

template <class T> static void cudaMalloc(T **result, size_t size_bytes)
{
    *result = (T *)allocate(size_bytes, false);
}

static void cudaHostUnregister(void *address)
{
    if (!block_of(address).mapped_bytes || !block_of(address).live)
        printf("%d released_twice 0\n", running);
    block_of(address).mapped_bytes = 0;
}

static void cudaDeviceReset()
{
    for (size_t number = 0; number < block_count; number++) {
        blocks[number].mapped_bytes = 0;
        blocks[number].live &= blocks[number].on_host;
    }
}

// An access is logged and not made, so a library's type needs only its size.
template <size_t BYTES> struct Bytes {
    char bytes[BYTES];
};
using __half = Bytes<2>;
using __half2 = Bytes<4>;
using __nv_bfloat162 = Bytes<4>;
using float4 = Bytes<16>;

namespace thrust
{
template <class T> using complex = Bytes<2 * sizeof(T)>;

template <class T> struct DeviceAllocator {
    using value_type = T;
    using is_always_equal = std::true_type;
    T *allocate(size_t count)
    {
        return (T *)::allocate(count * sizeof(T), false);
    }
    void deallocate(T *address, size_t)
    {
        release(address);
    }
};

template <class T> using device_vector = std::vector<T, DeviceAllocator<T>>;

template <class T> T *raw_pointer_cast(T *address)
{
    return address;
}
} // namespace thrust

static struct {
    unsigned x;
} threadIdx, blockIdx, blockDim;
static bool on_device;

static void note(const char *word, int site)
{
    static std::set<std::pair<const char *, int>> printed;
    if (printed.insert({word, site}).second)
        printf("%d %s %d\n", running, word, site);
}

static void touch(int site, const void *address, size_t size_bytes)
{
    const Block &block = block_of(address);
    size_t end = ((const char *)address - arena()) % SLOT_BYTES + size_bytes;
    note("reached", site);
    if (end > block.size_bytes)
        note("outside", site);
    if (!block.live || !block.mapped_bytes)
        note("dead", site);
    if (block.on_host && (!block.live || end > block.mapped_bytes))
        note("unmapped", site);
}

template <class T> static void launch(unsigned grid, unsigned block, void (*kernel)(T *, int), T *data, int count)
{
    on_device = true, blockDim.x = block;
    for (blockIdx.x = 0; blockIdx.x < grid; blockIdx.x++)
        for (threadIdx.x = 0; threadIdx.x < block; threadIdx.x++)
            kernel(data, count);
    on_device = false;
}

// Many programs share an executable, so a global's constructor waits until its own program runs.
static std::multimap<int, void (*)()> constructors;

template <class T> struct Deferred {
    explicit Deferred(int program)
    {
        constructors.emplace(program, [] { new T; });
    }
};

// In a process of its own, which says "done" unless it crashes.
static void run(int program, void (*entry)())
{
    fflush(stdout);
    if (fork()) {
        wait(nullptr);
        return;
    }
    running = program;
    for (const auto &[owner, construct] : constructors)
        if (owner == program)
            construct();
    entry();
    printf("%d done 0\n", program);
    exit(EXIT_SUCCESS);
}

#endif
