// Probes for one memory access: its real address against the real objects.
#ifndef CUVET_KERNELS_PROBE_ACCESS_CUH
#define CUVET_KERNELS_PROBE_ACCESS_CUH

#include "probe_record.cuh"

#include <new>
#include <type_traits>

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

// For a kernel's entry, where every thread of the block passes. Static shared memory ends where the dynamic begins.
__device__ inline void poison_shared()
{
    if (State *all = state()) {
        Region dynamic = dynamic_shared();
        unsigned static_bytes = all->launch.static_shared_bytes;
        volatile unsigned char *bytes = (unsigned char *)(dynamic.base - static_bytes);
        for (unsigned i = thread_in_block(); i < static_bytes + dynamic.size_bytes; i += block_threads())
            bytes[i] = all->poison;
    }
    __syncthreads();
}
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

// `base` wraps each expression that is subscripted, if there are any. Then one of the observers takes the address that
// is accessed, and returns it.
class Access
{
  public:
    template <class T> CUVET_ANYWHERE T &&base(T &&value)
    {
        typedef typename std::remove_reference<T>::type Plain;
        note(value, std::extent<Plain>::value ? size_of(&value, 0) : 0);
        return static_cast<T &&>(value);
    }

    template <class T> CUVET_ANYWHERE T *reached(T *pointer)
    {
        reach();
        return pointer;
    }

    template <class T> CUVET_ANYWHERE T *bounds(T *pointer)
    {
        if (reach())
            check_bounds(address_of(pointer), sizeof(T));
        return pointer;
    }

    template <class T> CUVET_ANYWHERE T *lifetime(T *pointer)
    {
        Region region;
        if (!reach())
            return pointer;
        if (!region_at(address_of(pointer), &region))
            doubt(UNPLACED, address_of(pointer));
        else if (region.freed)
            fault(FREED, address_of(pointer) - region.base, region.size_bytes, region.space);
        return pointer;
    }

    template <class T> CUVET_ANYWHERE T *space(T *pointer)
    {
        if (reach())
            check_space(address_of(pointer));
        return pointer;
    }

    template <class T> CUVET_ANYWHERE T *position(T *pointer)
    {
        if (reach())
            check_position(address_of(pointer), sizeof(T));
        return pointer;
    }

#ifdef __CUDACC__
    template <class T> __device__ T *written(T *pointer)
    {
        State *all = reach();
        const volatile unsigned char *bytes = (const unsigned char *)address_of(pointer);
        bool poisoned = all && __isShared((const void *)bytes);
        for (size_t i = 0; poisoned && i < sizeof(T); i++)
            poisoned = bytes[i] == all->poison;
        if (poisoned)
            fault(POISONED_READ, sizeof(T), all->poison, index(address_of(pointer), sizeof(T)), base_ != 0);
        return pointer;
    }
#endif

  private:
    // In `tile[y][x]` the root is `tile` and the base `tile[y]`. A pointer has no bytes.
    Address root_ = 0, root_bytes_ = 0, base_ = 0, array_bytes_ = 0;

    // An `extern __shared__` array has no size.
    template <class T, size_t BYTES = sizeof(T)> CUVET_ANYWHERE static size_t size_of(T *, int)
    {
        return BYTES;
    }
    CUVET_ANYWHERE static size_t size_of(const volatile void *, long)
    {
        return 0;
    }
    template <class T> CUVET_ANYWHERE void note(T *pointer, size_t array_bytes)
    {
        base_ = address_of(pointer), array_bytes_ = array_bytes;
        if (!root_ || !array_bytes)
            root_ = base_, root_bytes_ = array_bytes;
    }
    template <class T> CUVET_ANYWHERE typename std::enable_if<std::is_class<T>::value>::type note(const T &, size_t)
    {
    }

    CUVET_ANYWHERE long long index(Address address, size_t element_bytes) const
    {
        return base_ ? (long long)(address - base_) / (long long)element_bytes : 0;
    }

    CUVET_ANYWHERE void check_bounds(Address address, size_t size_bytes) const
    {
        Region region = {root_, root_bytes_, 0, DECLARED, false, false}, other;
        if (!root_bytes_ && !(root_ && region_at(root_, &region)) && !region_at(address, &region))
            doubt(UNPLACED, address), region = Region{address, size_bytes, 0, DECLARED, false, false};
        if (array_bytes_ && region_holds(region, address, size_bytes))
            region = Region{base_, array_bytes_, 0, DECLARED, false, false};
        if (region_holds(region, address, size_bytes) || (state()->watched_only && !region.watched))
            return;
        // A pointer may be biased far out of its own buffer, and back by its index.
        if (region.space <= GLOBAL && region_at(address, &other) && region_holds(other, address, size_bytes))
            return doubt(UNPLACED, address);
        fault(OVERRUN, address - region.base, size_bytes, region.size_bytes, region.space);
    }

    CUVET_ANYWHERE static void check_space(Address address)
    {
#ifdef __CUDA_ARCH__
        const State *all = state();
        Region region;
        if (!__isGlobal((void *)address) || region_at(address, &region))
            return;
        if (!search(all->launch.host_ranges, all->launch.host_range_count, address))
            doubt(UNPLACED, address);
        else if (all->pageable_access)
            doubt(HOST_MEMORY, address, true);
        else
            fault(HOST_MEMORY, address);
#else
        if (is_device_memory(address))
            fault(DEVICE_MEMORY, address);
#endif
    }

    // The offset in the object, since addresses differ from run to run.
    CUVET_ANYWHERE long long offset(Address address) const
    {
        Region region;
        if (root_bytes_)
            return address - root_;
#ifdef __CUDA_ARCH__
        if (__isShared((void *)address))
            return __cvta_generic_to_shared((void *)address);
        if (__isLocal((void *)address))
            return __cvta_generic_to_local((void *)address);
#endif
        if ((root_ && region_at(root_, &region)) || region_at(address, &region))
            return address - region.base;
        return (1ll << 62) + index(address, 1);
    }

    CUVET_ANYWHERE void check_position(Address address, size_t element_bytes) const
    {
        State *all = state();
        long long at = offset(address);
        Address pattern = 0x0101010101010101ull * all->poison, step = address - base_;
        if (base_ && pattern && (step == (unsigned)pattern * (Address)element_bytes || step == pattern * element_bytes))
            fault(POISONED_INDEX, step == pattern * element_bytes ? pattern : (unsigned)pattern);
        if (all->have_range && (at < all->lowest_allowed || at > all->highest_allowed))
            fault(MOVED_ACCESS, at);
        Address mixed = (Address)at * 0x9E3779B97F4A7C15ull;
        mixed ^= mixed >> 29;
        Totals *totals = &all->totals;
#ifdef __CUDA_ARCH__
        atomicMin(&totals->lowest, at);
        atomicMax(&totals->highest, at);
        atomicAdd(&totals->checksum, mixed);
#else
        totals->lowest = at < totals->lowest ? at : totals->lowest;
        totals->highest = at > totals->highest ? at : totals->highest;
        totals->checksum += mixed;
#endif
    }
};

template <class T> CUVET_ANYWHERE void construct_again(T *variable, std::false_type)
{
    ::new ((void *)variable) T;
}
template <class T> CUVET_ANYWHERE void construct_again(T *, std::true_type)
{
}

// Follows a declaration without an initialiser. What a default constructor sets is set again.
template <class T> CUVET_ANYWHERE void poison(T &variable)
{
    static_assert(std::is_trivially_destructible<T>::value, "the variable cannot be constructed twice");
    const State *all = state();
    for (size_t i = 0; all && i < sizeof(T); i++)
        ((volatile unsigned char *)&variable)[i] = all->poison;
    construct_again(&variable, std::is_trivially_default_constructible<T>());
}

// An initialiser that does the same, for the head of a `for`.
struct Poison {
    template <class T> CUVET_ANYWHERE operator T() const
    {
        T value;
        poison(value);
        return value;
    }
};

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
