// A library's kernel, as one thread for each element. Models of Thrust and CUB say what that thread does.
#ifdef __CUDA__
namespace cuvet
{
namespace sweeps
{

enum : long { THREADS = 256, MOST_ELEMENTS = 1L << 38 };

#pragma clang force_cuda_host_device end
template <class Body> __attribute__((global)) void algorithm(long count, Body body)
{
    const long i = static_cast<long>(blockIdx.x) * THREADS + threadIdx.x;
    if (i < count)
        body(i);
}

template <class Body> void launch(cudaStream_t stream, long count, Body body)
{
    if (count <= 0)
        return;
    require(count < MOST_ELEMENTS);
    algorithm<Body><<<(count + THREADS - 1) / THREADS, THREADS, 0, stream>>>(count, body);
    cudaGetLastError();
}
#pragma clang force_cuda_host_device begin

template <class T> struct Reads {
    const T *items;
    void operator()(long i) const
    {
        __cuvet_read(items + i, sizeof(T));
    }
};

// What it writes is unknown.
template <class T> struct Writes {
    T *items;
    void operator()(long i) const
    {
        __cuvet_write(items + i, sizeof(T));
    }
};

// An exclusive scan reads its last item, but makes no use of it. Programs add an unwritten one to get the total.
template <class In, class Out> struct ReadsExclusively {
    const In *items;
    Out *results;
    long count;
    void operator()(long i) const
    {
        if (i + 1 < count)
            __cuvet_read(items + i, sizeof(In));
        else
            results[i] = items[i];
    }
};

template <class In, class Out> ReadsExclusively<In, Out> reads_exclusively(const In *items, Out *results, long count)
{
    return {items, results, count};
}

template <class T> Reads<T> reads(const T *items)
{
    return {items};
}

template <class T> Writes<T> writes(T *items)
{
    return {items};
}

} // namespace sweeps
} // namespace cuvet
#endif
