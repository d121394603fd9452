// Device functions that move memory on behalf of a group of threads.
namespace cuvet
{
namespace collectives
{

template <class Count> Size bytes_of(const Count &count)
{
    if constexpr (__is_class(Count))
        return count.value;
    else
        return count;
}

template <class Aligned> CUVET_MODEL("cuda::aligned_size_t::aligned_size_t") void align(Aligned &self, Size bytes)
{
    self.value = bytes;
}

// The size is in bytes. The copy may land at any time before the wait, so the target's contents are unknown.
template <class Group, class T, class Count>
CUVET_MODEL("cooperative_groups::memcpy_async")
void copy(const Group &, T *target, const T *source, const Count &bytes)
{
    __cuvet_read(source, bytes_of(bytes));
    __cuvet_write(target, bytes_of(bytes));
}

// The last argument is a barrier or a pipeline.
template <class Result, class T, class Count, class Signal>
CUVET_MODEL("cuda::memcpy_async")
Result copy_alone(T *target, const T *source, Count bytes, Signal &)
{
    collectives::copy(0, target, source, bytes);
    return static_cast<Result>(__cuvet_any());
}

template <class Result, class Group, class T, class Count, class Signal>
CUVET_MODEL("cuda::memcpy_async")
Result copy_together(const Group &, T *target, const T *source, Count bytes, Signal &signal)
{
    return copy_alone<Result>(target, source, bytes, signal);
}

CUVET_MODEL("__pipeline_memcpy_async")
inline void copy_and_pad(void *target, const void *source, Size bytes, Size zeros)
{
    if (zeros < bytes)
        __cuvet_read(source, bytes - zeros);
    __cuvet_write(target, bytes);
}

} // namespace collectives
} // namespace cuvet
