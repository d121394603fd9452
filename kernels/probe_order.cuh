// Probes for the order of work: whether it waits for a delayed stream, and whether a buffer was written before it.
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
