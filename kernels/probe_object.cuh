// The objects that a probe knows: announcing them, and finding the one at an address.
#ifndef CUVET_KERNELS_PROBE_OBJECT_CUH
#define CUVET_KERNELS_PROBE_OBJECT_CUH

#include "probe_record.cuh"

namespace cuvet
{

CUVET_ANYWHERE bool region_holds(const Region &region, Address address, Address size_bytes)
{
    return size_bytes <= region.size_bytes && address - region.base <= region.size_bytes - size_bytes;
}

CUVET_ANYWHERE bool region_is_near(const Region &region, Address address)
{
    return address - (region.base - region.guard_bytes) < region.size_bytes + 2 * region.guard_bytes;
}

#ifdef __CUDACC__
extern __shared__ char dynamic_start[];

__device__ inline Region dynamic_shared()
{
    unsigned size_bytes;
    asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(size_bytes));
    return Region{address_of(dynamic_start), size_bytes, 0, DYNAMIC_SHARED, false, false};
}

__device__ inline const Region *search(const Region *regions, int count, Address address)
{
    for (int low = 0, high = count; low < high;) {
        int middle = (low + high) / 2;
        if (region_is_near(regions[middle], address))
            return &regions[middle];
        if (address < regions[middle].base)
            high = middle;
        else
            low = middle + 1;
    }
    return nullptr;
}

// Stands in for a shared or local array. Such an array has the same address in every thread, so threads can share a
// slot.
template <class Array> struct alignas(alignof(Array) > 16 ? alignof(Array) : 16) Guarded {
    enum { GUARD_BYTES = 256 };
    char bytes[GUARD_BYTES + sizeof(Array) + GUARD_BYTES];

    __device__ Array &declare()
    {
        char *start = bytes + GUARD_BYTES;
        if (State *all = state())
            all->declared[thread_in_grid() % THREAD_SLOTS] =
                Region{address_of(start), sizeof(Array), GUARD_BYTES, DECLARED, false, false};
        return *reinterpret_cast<Array *>(start);
    }
    __device__ Array &declare(Array &initial)
    {
        memcpy(bytes + GUARD_BYTES, (const void *)&initial, sizeof(Array));
        return declare();
    }
};
#endif

CUVET_ANYWHERE bool region_at(Address address, Region *region)
{
#ifdef __CUDA_ARCH__
    const State *all = state();
    *region = all->declared[thread_in_grid() % THREAD_SLOTS];
    if (region_is_near(*region, address))
        return true;
    if (__isShared((void *)address)) {
        *region = dynamic_shared();
        return address >= region->base;
    }
    const Region *found = search(all->launch.regions, all->launch.region_count, address);
    if (found)
        *region = *found;
    return found;
#else
    return host_region_at(address, region);
#endif
}

// Follows the declaration of a host array, in a function or outside one.
class HostArray
{
  public:
    template <class T> explicit HostArray(T &array) : base_(&array)
    {
        add_host_array(base_, sizeof(T));
    }
    ~HostArray()
    {
        forget_host_array(base_);
    }

  private:
    const volatile void *base_;
};

// Wraps the pointer and the size given to a function that is not CUDA's, such as memcpy or free.
class Use
{
  public:
    CUVET_ANYWHERE Use(const char *call, int parts) : call_(call), missing_(parts)
    {
    }
    template <class T> CUVET_ANYWHERE T *pointer(T *pointer)
    {
        pointer_ = pointer;
        add_part();
        return pointer;
    }
    CUVET_ANYWHERE size_t size(size_t size_bytes)
    {
        size_bytes_ = size_bytes;
        add_part();
        return size_bytes;
    }

  private:
    const char *call_;
    int missing_;
    const volatile void *pointer_ = nullptr;
    size_t size_bytes_ = 1;

    CUVET_ANYWHERE void add_part()
    {
#ifndef __CUDA_ARCH__
        if (!--missing_)
            observe_host_use(call_, pointer_, size_bytes_);
#endif
    }
};

} // namespace cuvet

#endif
