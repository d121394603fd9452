// Fills what the program leaves unset with a pattern that the harness chooses.
#ifndef CUVET_KERNELS_PROBE_POISON_CUH
#define CUVET_KERNELS_PROBE_POISON_CUH

#include "probe_object.cuh"

#include <new>
#include <type_traits>

namespace cuvet
{

#ifdef __CUDACC__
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

// Stands for a read of a variable before its declaration has ended.
template <class T> CUVET_ANYWHERE T &poisoned(T &variable)
{
    poison(const_cast<typename std::remove_const<T>::type &>(variable));
    return variable;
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

} // namespace cuvet

#endif
