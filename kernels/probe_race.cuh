// Probes for races between the threads of a launch: who touched an address, and whether a barrier has come between.
#ifndef CUVET_KERNELS_PROBE_RACE_CUH
#define CUVET_KERNELS_PROBE_RACE_CUH

#include "probe_order.cuh"

namespace cuvet
{

#ifdef __CUDACC__
enum { WARP_LANES = 32 };

// Shared memory is watched in one block: the witness's, or the nearest that this launch has.
__device__ inline bool is_watched_block(const State *all)
{
    return all->watches_shared && blockIdx.x == min(all->watched_block[0], gridDim.x - 1) &&
           blockIdx.y == min(all->watched_block[1], gridDim.y - 1) &&
           blockIdx.z == min(all->watched_block[2], gridDim.z - 1);
}

// The thread's count of block-wide barriers, or null when it is not watched.
__device__ inline volatile unsigned *phase_of(const State *all)
{
    if (all->watches_shared)
        return is_watched_block(all) ? all->arrivals + thread_in_block() : nullptr;
    return thread_in_grid() < BARRIER_THREADS ? all->arrivals + thread_in_grid() : nullptr;
}

// A vector clock. For each lane of the thread's warp, it counts that lane's __syncwarp calls that precede the thread.
__device__ inline volatile unsigned *clock_of(const State *all, unsigned thread)
{
    return all->arrivals + MAX_BLOCK_THREADS + thread * WARP_LANES;
}

__device__ inline void count_barrier()
{
    if (volatile unsigned *phase = state() ? phase_of(state()) : nullptr)
        *phase = *phase + 1;
}

__device__ __noinline__ inline void join_clocks(const State *all, unsigned mask)
{
    const unsigned own = thread_in_block(), first = own - own % WARP_LANES;
    unsigned joined[WARP_LANES] = {};
    for (unsigned lane = 0; lane < WARP_LANES; lane++) {
        if (mask >> lane & 1)
            joined[lane] = clock_of(all, first + lane)[lane] + 1;
        for (unsigned other = 0; !(mask >> lane & 1) && other < WARP_LANES; other++)
            if (mask >> other & 1)
                joined[lane] = max(joined[lane], clock_of(all, first + other)[lane]);
    }
    __syncwarp(mask);
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        clock_of(all, own)[lane] = joined[lane];
    __syncwarp(mask);
}

__device__ inline void counted_syncwarp(unsigned mask = ~0u)
{
    State *all = state();
    if (all && !all->watches_shared && !all->has_warp_waits)
        all->has_warp_waits = true;
    __syncwarp(mask);
    if (all && is_watched_block(all))
        join_clocks(all, mask);
}

#define CUVET_COUNTED(Result, name, parameters, arguments) \
    __device__ inline Result counted##name parameters      \
    {                                                      \
        count_barrier();                                   \
        return name arguments;                             \
    }
CUVET_COUNTED(void, __syncthreads, (), ())
CUVET_COUNTED(void, __barrier_sync, (unsigned id), (id))
CUVET_COUNTED(int, __syncthreads_and, (int vote), (vote))
CUVET_COUNTED(int, __syncthreads_or, (int vote), (vote))
CUVET_COUNTED(int, __syncthreads_count, (int vote), (vote))
#undef CUVET_COUNTED

__device__ inline void report_race(bool may_be_ordered, Address block, Address thread)
{
    if (may_be_ordered)
        doubt(SHARED_ELEMENT, block, thread);
    else
        fault(UNORDERED, block, thread);
}

// An entry of the global shadow: the rest of the element's address, the barriers passed, and the thread plus one.
enum { SHADOW_SLOTS = HEAP_SLOTS / 2, THREAD_BITS = 23, PHASE_BITS = 15 };

__device__ inline void touch_global(State *all, int role, bool may_be_ordered, Address address, size_t element_bytes)
{
    const Address thread = thread_in_grid(), element = address / element_bytes, slot = element % SHADOW_SLOTS;
    if (!phase_of(all))
        return doubt(UNPLACED, address);
    const Address phase = *phase_of(all) % (1 << PHASE_BITS);
    const Address own = ((element / SHADOW_SLOTS << PHASE_BITS | phase) << THREAD_BITS) + thread + 1;
    Address other = atomicExch(&all->live[2 * slot + (role == LATER)], own);
    __threadfence();
    if (role != BOTH)
        other = atomicAdd(&all->live[2 * slot + (role != LATER)], 0ull);
    const Address rival = other % (1 << THREAD_BITS) - 1;
    if (!other || rival == thread || (own ^ other) >> (THREAD_BITS + PHASE_BITS))
        return;
    const bool same_block = rival / block_threads() == thread / block_threads();
    if (same_block && (own ^ other) >> THREAD_BITS)
        return;
    const bool same_warp = same_block && rival % block_threads() / WARP_LANES == thread_in_block() / WARP_LANES;
    report_race(may_be_ordered || (same_warp && *(volatile bool *)&all->has_warp_waits), rival / block_threads(),
                rival % block_threads());
}

// For each byte and each of the two places, the shared shadow has the last visit and the last by another thread. A
// visit is the barriers passed, the thread's own count of __syncwarp, and the thread plus one.
enum { VISITOR_BITS = 11, CLOCK_BITS = 26, VISITS_OF_BYTE = 4 };

__device__ inline unsigned visitor(Address visit)
{
    return visit % (1 << VISITOR_BITS) - 1;
}

__device__ inline bool is_unordered(const State *all, Address own, Address visit)
{
    const unsigned thread = visitor(own), rival = visitor(visit);
    if (!visit || rival == thread || (own ^ visit) >> (VISITOR_BITS + CLOCK_BITS))
        return false;
    return rival / WARP_LANES != thread / WARP_LANES ||
           clock_of(all, thread)[rival % WARP_LANES] <= (visit >> VISITOR_BITS) % (1 << CLOCK_BITS);
}

__device__ __noinline__ inline void touch_shared(State *all, int role, bool may_be_ordered, Address address, size_t size_bytes)
{
    const Address thread = thread_in_block(), from = __cvta_generic_to_shared((const void *)address);
    if (from + size_bytes > HEAP_SLOTS / VISITS_OF_BYTE)
        return doubt(UNPLACED, address);
    const Address clock = clock_of(all, thread)[thread % WARP_LANES] % (1 << CLOCK_BITS);
    const Address own = (((Address)*phase_of(all) << CLOCK_BITS | clock) << VISITOR_BITS) + thread + 1;
    for (Address byte = from; byte < from + size_bytes; byte++) {
        Address *visits = &all->live[byte * VISITS_OF_BYTE + 2 * (role == LATER)];
        const Address last = atomicExch(visits, own);
        if (last && visitor(last) != thread)
            atomicExch(visits + 1, last);
    }
    __threadfence();
    for (Address byte = from; byte < from + size_bytes; byte++) {
        const volatile Address *visits = &all->live[byte * VISITS_OF_BYTE + 2 * (role == EARLIER)];
        for (int i = 0; i < 2; i++) {
            const Address visit = visits[i];
            if (is_unordered(all, own, visit))
                return report_race(may_be_ordered, thread_in_grid() / block_threads(), visitor(visit));
        }
    }
}
#endif

// ROLE is 0 for two places that cannot race. MAY_BE_ORDERED says that a meeting may be harmless all the same, as when
// the program has waits or fences which the shadow does not count.
template <int ROLE, bool MAY_BE_ORDERED, class T> CUVET_ANYWHERE T *shadowed(T *pointer)
{
#ifdef __CUDA_ARCH__
    State *all = state();
    if (!all || (all->watches_shared && !is_watched_block(all)))
        return pointer;
    reach();
    const Address address = address_of(pointer);
    if (ROLE && all->watches_shared && __isShared((const void *)address))
        touch_shared(all, ROLE, MAY_BE_ORDERED, address, sizeof(T));
    if (ROLE && !all->watches_shared && __isGlobal((const void *)address))
        touch_global(all, ROLE, MAY_BE_ORDERED, address, sizeof(T));
#endif
    return pointer;
}

} // namespace cuvet

// Macros also reach the barriers in cooperative groups, CUB and other headers that no patch edits.
#if defined(__CUDACC__) && CUVET_COUNTS_BARRIERS
#define __syncthreads(...) cuvet::counted__syncthreads()
#define __barrier_sync(...) cuvet::counted__barrier_sync(__VA_ARGS__)
#define __syncthreads_and(...) cuvet::counted__syncthreads_and(__VA_ARGS__)
#define __syncthreads_or(...) cuvet::counted__syncthreads_or(__VA_ARGS__)
#define __syncthreads_count(...) cuvet::counted__syncthreads_count(__VA_ARGS__)
#define __syncwarp(...) cuvet::counted_syncwarp(__VA_ARGS__)
#endif

#endif
