// Asynchronous copies by device code. Sizes are in bytes. A copy may land at any time before the wait, so the target's
// contents are unknown.
namespace cuvet
{
namespace async_copy
{

template <class Count> struct Promised {
    static constexpr unsigned alignment = 0;
};
template <template <Size> class Aligned, Size ALIGNMENT> struct Promised<Aligned<ALIGNMENT>> {
    static constexpr unsigned alignment = ALIGNMENT < 16 ? ALIGNMENT : 16;
};

inline Size bytes_of(Size count)
{
    return count;
}

template <template <Size> class Aligned, Size ALIGNMENT> Size bytes_of(const Aligned<ALIGNMENT> &count)
{
    return count.value;
}

template <class Result, class T, class Count, class Completion>
CUVET_MODEL("cuda::memcpy_async")
Result copy(T *target, const T *source, Count count, Completion &)
{
    __cuvet_read(source, bytes_of(count), Promised<Count>::alignment);
    __cuvet_write(target, bytes_of(count), Promised<Count>::alignment);
    return Result(__cuvet_any() & 1);
}

template <class Result, class Group, class T, class Count, class Completion>
CUVET_MODEL("cuda::memcpy_async")
Result copy(const Group &, T *target, const T *source, Count count, Completion &completion)
{
    return copy<Result>(target, source, count, completion);
}

// The last `zeros` bytes are not read.
template <class Count>
CUVET_MODEL("__pipeline_memcpy_async")
void copy(void *target, const void *source, Count bytes, Count zeros)
{
    __cuvet_read(source, bytes - zeros, zeros < bytes ? bytes : 0);
    __cuvet_write(target, bytes, bytes);
}

} // namespace async_copy
} // namespace cuvet
