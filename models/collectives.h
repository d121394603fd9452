// Device functions that move memory on behalf of a group of threads.
namespace cuvet
{
namespace collectives
{

// The size is in bytes. The copy may land at any time before the wait, so the target's contents are unknown.
template <class Group, class T, class Count>
CUVET_MODEL("cooperative_groups::memcpy_async")
void copy(const Group &, T *target, const T *source, const Count &bytes)
{
    __cuvet_read(source, bytes);
    __cuvet_write(target, bytes);
}

} // namespace collectives
} // namespace cuvet
