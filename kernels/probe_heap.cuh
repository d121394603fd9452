// Probes for `malloc` and `new`: the null that they return, and the blocks that are never freed.
#ifndef CUVET_KERNELS_PROBE_HEAP_CUH
#define CUVET_KERNELS_PROBE_HEAP_CUH

#include "probe_record.cuh"

#include <stdlib.h>

namespace cuvet
{

// What an allocation is observed for.
enum Heap { HEAP_EXTENT, HEAP_FAILURE, HEAP_LIFETIME };

#ifdef __CUDACC__
// Blocks are 16 bytes apart at least. One that finds its slot taken is not counted, so counts err downwards.
__device__ inline Address *live_slot(const State *all, Address address)
{
    return &all->live[address / 16 % HEAP_SLOTS];
}
#endif

template <class T> CUVET_ANYWHERE T *allocated(Heap purpose, T *block, size_t size_bytes = 0)
{
#ifdef __CUDA_ARCH__
    State *all = purpose == HEAP_EXTENT ? state() : reach();
    if (!all)
        return block;
    Address address = address_of(block);
    Totals *totals = &all->totals;
    if (purpose == HEAP_EXTENT) {
        if (address && thread_in_grid() < THREAD_SLOTS)
            all->declared[thread_in_grid()] = Region{address, size_bytes, 0, HEAP, false, true};
    } else if (address) {
        atomicAdd((Address *)&totals->allocations, 1);
        atomicMax(&totals->allocation_bytes, (long long)size_bytes);
        if (!atomicCAS(live_slot(all, address), 0, address))
            atomicMax(&totals->most_live, (long long)atomicAdd((Address *)&totals->live, 1) + 1);
    } else if (purpose == HEAP_FAILURE) {
        fault(NULL_ALLOCATION, size_bytes, *(volatile long long *)&totals->allocations);
    }
#endif
    return block;
}

template <Heap PURPOSE> CUVET_ANYWHERE void *allocate(size_t size_bytes)
{
    Site site;
    return allocated(PURPOSE, malloc(size_bytes), size_bytes);
}

// Wraps what is given to each `free` and `delete`.
template <class T> CUVET_ANYWHERE T *released(T *block)
{
#ifdef __CUDA_ARCH__
    // `new[]` may put a count of up to 16 bytes before the elements.
    State *all = state();
    Address address = address_of(block);
    for (Address start = address & ~15ull; all && start && start + 16 >= address; start -= 16) {
        if (atomicCAS(live_slot(all, start), start, 0) == start) {
            atomicAdd((Address *)&all->totals.live, ~0ull);
            break;
        }
    }
#endif
    return block;
}

template <Heap PURPOSE> struct New {
};

} // namespace cuvet

// `new S` runs its constructor without a test for null, so the probe has to sit inside it.
template <cuvet::Heap PURPOSE> CUVET_ANYWHERE void *operator new(size_t size_bytes, cuvet::New<PURPOSE>) noexcept
{
    return cuvet::allocate<PURPOSE>(size_bytes);
}

template <cuvet::Heap PURPOSE> CUVET_ANYWHERE void *operator new[](size_t size_bytes, cuvet::New<PURPOSE>) noexcept
{
    return cuvet::allocate<PURPOSE>(size_bytes);
}

#endif
