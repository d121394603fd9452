// Probes for one memory access: its real address against the real objects.
#ifndef CUVET_KERNELS_PROBE_ACCESS_CUH
#define CUVET_KERNELS_PROBE_ACCESS_CUH

#include "probe_object.cuh"

#include <type_traits>

namespace cuvet
{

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

    template <class T> CUVET_ANYWHERE T *bounds(T *pointer)
    {
        if (reach())
            check_bounds(address_of(pointer), sizeof(T));
        return pointer;
    }

    // Not an observer: it keeps another finding's fault from ending the kernel.
    template <class T> CUVET_ANYWHERE T *diverted(T *pointer)
    {
#ifdef __CUDA_ARCH__
        Region region = {root_, root_bytes_, 0, DECLARED, false, false};
        const Address address = address_of(pointer);
        if (state() && sizeof(T) <= SPARE_BYTES && (root_bytes_ || region_at(root_ ? root_ : address, &region)) &&
            !region_holds(region, address, sizeof(T)))
            return (T *)state()->spare;
#endif
        return pointer;
    }

    template <int ALIGNMENT, class T> CUVET_ANYWHERE T *aligned(T *pointer)
    {
        if (reach() && address_of(pointer) % ALIGNMENT)
            fault(MISALIGNED, address_of(pointer), ALIGNMENT);
        return pointer;
    }

    // No memory that a kernel can use lies in the first 4 GiB.
    template <class T> CUVET_ANYWHERE T *not_null(T *pointer)
    {
        if (reach() && address_of(pointer) < 1ull << 32)
            fault(NULL_POINTER, address_of(pointer));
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
        if (base_ && pattern && step == (Address)(long long)(int)pattern * element_bytes)
            fault(POISONED_INDEX, (unsigned)pattern);
        if (pattern && (base_ == pattern || address == pattern))
            fault(POISONED_INDEX, pattern, true);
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

} // namespace cuvet

#endif
