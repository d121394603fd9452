// Probes for races outside shared memory: who last touched an address, and whether work waits for a delayed stream.
#ifndef CUVET_KERNELS_PROBE_ORDER_CUH
#define CUVET_KERNELS_PROBE_ORDER_CUH

#include "probe_object.cuh"

namespace cuvet
{

// Which of a finding's two places this is. One place may be both.
enum Role { EARLIER = 1, LATER = 2, BOTH = EARLIER | LATER, LATER_ON_HOST = 4 };

// runtime_order.cu
void enter_place(int role);
void leave_place();
void observe_host_access(Address address, size_t size_bytes);

// Lives around a launch or a call.
struct Place {
    explicit Place(int role)
    {
        enter_place(role);
    }
    ~Place()
    {
        leave_place();
    }
};

template <class T> CUVET_ANYWHERE T *after_stream(T *pointer)
{
#ifndef __CUDA_ARCH__
    observe_host_access(address_of(pointer), sizeof(T));
#endif
    return pointer;
}

#ifdef __CUDACC__
__device__ inline void counted_barrier()
{
    if (state() && thread_in_grid() < BARRIER_THREADS)
        state()->arrivals[thread_in_grid()]++;
    __syncthreads();
}

// An entry of the shadow: the rest of the element's address, the barriers passed, and the thread plus one.
enum { SHADOW_SLOTS = HEAP_SLOTS / 2, THREAD_BITS = 23, PHASE_BITS = 15 };

__device__ inline void touch(State *all, int role, bool may_be_ordered, Address address, size_t element_bytes)
{
    const Address thread = thread_in_grid(), element = address / element_bytes, slot = element % SHADOW_SLOTS;
    if (thread >= BARRIER_THREADS)
        return doubt(UNPLACED, address);
    const Address phase = all->arrivals[thread] % (1 << PHASE_BITS);
    const Address own = ((element / SHADOW_SLOTS << PHASE_BITS | phase) << THREAD_BITS) + thread + 1;
    Address other = atomicExch(&all->live[2 * slot + (role == LATER)], own);
    __threadfence();
    if (role != BOTH)
        other = atomicAdd(&all->live[2 * slot + (role != LATER)], 0ull);
    const Address rival = other % (1 << THREAD_BITS) - 1;
    if (!other || rival == thread || (own ^ other) >> (THREAD_BITS + PHASE_BITS))
        return;
    if (rival / block_threads() == thread / block_threads() && (own ^ other) >> THREAD_BITS)
        return;
    if (may_be_ordered)
        doubt(SHARED_ELEMENT, rival / block_threads(), rival % block_threads());
    else
        fault(UNORDERED, rival / block_threads(), rival % block_threads());
}
#endif

// MAY_BE_ORDERED says that the program has waits or fences which the shadow does not count.
template <int ROLE, bool MAY_BE_ORDERED, class T> CUVET_ANYWHERE T *shadowed(T *pointer)
{
#ifdef __CUDA_ARCH__
    State *all = reach();
    if (all && ROLE && __isGlobal((const void *)address_of(pointer)))
        touch(all, ROLE, MAY_BE_ORDERED, address_of(pointer), sizeof(T));
#endif
    return pointer;
}

// Buffers start out poisoned.
template <class T> CUVET_ANYWHERE T *filled(T *pointer)
{
    const State *all = reach();
    const volatile unsigned char *bytes = (const unsigned char *)address_of(pointer);
    bool poisoned = all;
    for (size_t i = 0; poisoned && i < sizeof(T); i++)
        poisoned = bytes[i] == all->poison;
    if (poisoned)
        fault(POISONED_READ, sizeof(T), all->poison);
    return pointer;
}

} // namespace cuvet

#endif
