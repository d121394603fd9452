// Probes for one call on the host: what it is given, and what it returns.
#ifndef CUVET_KERNELS_PROBE_CALL_CUH
#define CUVET_KERNELS_PROBE_CALL_CUH

#include "probe_record.cuh"

#include <type_traits>

namespace cuvet
{

template <class Status> Status returned(Status status)
{
    reach();
    return status;
}

template <class Status> Status overlooked(Status status)
{
    if (status && std::is_same<Status, cudaError_t>::value)
        cudaGetLastError();
    return Status();
}

// The runtime returns a kernel's error from every later call, and that says nothing of this one.
template <class Status> Status accepted(Status status)
{
    const bool is_runtimes = std::is_same<Status, cudaError_t>::value;
    if (reach() && status) {
        if (cudaDeviceSynchronize() != cudaSuccess)
            doubt(FAILED_EARLIER, cudaDeviceSynchronize());
        else
            fault(REFUSED, status, is_runtimes);
    }
    return status;
}

template <class Pointer> CUVET_ANYWHERE Pointer not_null(Pointer pointer)
{
    if (reach() && !address_of(pointer))
        fault(NULL_POINTER, 0);
    return pointer;
}

template <class T> T *freed_by_host(T *pointer)
{
    Region region;
    if (reach() && host_region_at(address_of(pointer), &region) && region.space != HOST)
        fault(FREED_BY_HOST, address_of(pointer), region.space);
    return pointer;
}

} // namespace cuvet

#endif
