// How a probe, on either side, tells the runtime what it saw.
#ifndef CUVET_KERNELS_PROBE_RECORD_CUH
#define CUVET_KERNELS_PROBE_RECORD_CUH

#include "probe_state.cuh"

namespace cuvet
{

#ifdef __CUDACC__
static __device__ State *device_state;
static const bool unit_added = add_unit(&device_state);

__device__ inline unsigned block_threads()
{
    return blockDim.x * blockDim.y * blockDim.z;
}

__device__ inline unsigned thread_in_block()
{
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

__device__ inline Address thread_in_grid()
{
    Address block = ((Address)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    return block * block_threads() + thread_in_block();
}
#endif

// Null in a kernel that was not launched through the CUDA runtime.
CUVET_ANYWHERE State *state()
{
#ifdef __CUDA_ARCH__
    return device_state;
#else
    return host_state();
#endif
}

// An optimiser may assume that an access is in bounds, and drop a test of its address.
CUVET_ANYWHERE Address address_of(const volatile void *pointer)
{
    Address address = (Address)pointer;
#ifdef __CUDA_ARCH__
    asm volatile("" : "+l"(address));
#else
    asm volatile("" : "+r"(address));
#endif
    return address;
}

CUVET_ANYWHERE bool claim(int *flag)
{
#ifdef __CUDA_ARCH__
    return !*(volatile int *)flag && !atomicExch(flag, 1);
#else
    return !__atomic_exchange_n(flag, 1, __ATOMIC_SEQ_CST);
#endif
}

// Notes that the finding's place ran. Gives the state, or null when there is none.
CUVET_ANYWHERE State *reach()
{
    State *all = state();
    if (all && claim(&all->reached)) {
        all->mailbox->reached = 1;
#ifdef __CUDA_ARCH__
        __threadfence_system();
#else
        deliver();
#endif
    }
    return all;
}

CUVET_ANYWHERE void record(int *claimed, Sighting *sighting, Event event, long long first, long long second,
                           long long third, long long fourth)
{
    if (!claim(claimed))
        return;
    sighting->values[0] = first, sighting->values[1] = second;
    sighting->values[2] = third, sighting->values[3] = fourth;
#ifdef __CUDA_ARCH__
    sighting->on_device = true;
    sighting->block[0] = blockIdx.x, sighting->block[1] = blockIdx.y, sighting->block[2] = blockIdx.z;
    sighting->thread[0] = threadIdx.x, sighting->thread[1] = threadIdx.y, sighting->thread[2] = threadIdx.z;
    __threadfence_system();
    sighting->event = event;
    __threadfence_system();
    atomicExch(claimed, 2);
#else
    sighting->event = event;
    deliver();
#endif
}

CUVET_ANYWHERE void fault(Event event, long long first, long long second = 0, long long third = 0, long long fourth = 0)
{
    State *all = state();
    record(&all->fault_claimed, &all->mailbox->fault, event, first, second, third, fourth);
#if __CUDA_ARCH__ >= 700
    // The faulty step may kill the kernel, so nobody takes it before the record is out. Under lockstep this could hang.
    while (*(volatile int *)&all->fault_claimed != 2)
        __nanosleep(1000);
#endif
}

// The place ran, but the probe cannot tell whether all was well.
CUVET_ANYWHERE void doubt(Event event, long long first, long long second = 0)
{
    State *all = state();
    record(&all->doubt_claimed, &all->mailbox->doubt, event, first, second, 0, 0);
}

// Lives around a call on the host.
struct Site {
    CUVET_ANYWHERE Site()
    {
#ifndef __CUDA_ARCH__
        arm(1);
#endif
    }
    CUVET_ANYWHERE ~Site()
    {
#ifndef __CUDA_ARCH__
        arm(-1);
#endif
    }
};

} // namespace cuvet

#endif
