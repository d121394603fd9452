// CUB's loads and stores of a block's tile, and its device-wide calls, over plain pointers.
namespace cuvet
{
namespace primitives
{

// A tile may pass through shared memory, between barriers.
template <class Load, class T, class Item, int N>
CUVET_MODEL("cub::BlockLoad::Load")
void load(Load &, T *tile, Item (&items)[N])
{
    __cuvet_read(tile, sizeof(T) * N * Load::BLOCK_THREADS);
    __cuvet_write(items, sizeof items);
    __cuvet_synchronise();
}

// With no default, the items past `valid` keep what they held.
template <class Load, class T, class Item, int N, class... Default>
CUVET_MODEL("cub::BlockLoad::Load")
void load(Load &, T *tile, Item (&items)[N], int valid, Default...)
{
    if (valid > 0)
        __cuvet_read(tile, sizeof(T) * (valid < N * Load::BLOCK_THREADS ? valid : N * Load::BLOCK_THREADS));
    __cuvet_write(items, sizeof items);
    __cuvet_synchronise();
}

template <class Store, class T, class Item, int N>
CUVET_MODEL("cub::BlockStore::Store")
void store(Store &, T *tile, Item (&)[N])
{
    __cuvet_synchronise();
    __cuvet_write(tile, sizeof(T) * N * Store::BLOCK_THREADS);
}

template <class Store, class T, class Item, int N>
CUVET_MODEL("cub::BlockStore::Store")
void store(Store &, T *tile, Item (&)[N], int valid)
{
    __cuvet_synchronise();
    if (valid > 0)
        __cuvet_write(tile, sizeof(T) * (valid < N * Store::BLOCK_THREADS ? valid : N * Store::BLOCK_THREADS));
}

// A call with no scratch memory only asks how much it needs.
inline bool has_scratch(void *scratch, Size &bytes, cudaStream_t stream)
{
    if (!scratch) {
        bytes = __cuvet_any();
        require(bytes >= 1 && bytes < sweeps::MOST_ELEMENTS);
        return false;
    }
    sweeps::launch(stream, 1, sweeps::writes(static_cast<char *>(scratch)));
    return true;
}

template <class In, class Out, class Count>
CUVET_MODEL("cub::DeviceReduce::Sum cub::DeviceReduce::Min cub::DeviceReduce::Max")
cudaError_t reduce(void *scratch, Size &bytes, In *in, Out *out, Count count, cudaStream_t stream)
{
    static_assert(__is_arithmetic(In), "it runs the user's operators");
    if (has_scratch(scratch, bytes, stream)) {
        sweeps::launch(stream, count, sweeps::reads(in));
        sweeps::launch(stream, 1, sweeps::writes(out));
    }
    return cudaSuccess;
}

template <class In, class Out> void pass_through(cudaStream_t stream, long count, In *in, Out *out)
{
    sweeps::launch(stream, count, sweeps::reads(in));
    sweeps::launch(stream, count, sweeps::writes(out));
}

template <class In, class Out, class Count>
CUVET_MODEL("cub::DeviceScan::InclusiveSum")
cudaError_t scan(void *scratch, Size &bytes, In *in, Out *out, Count count, cudaStream_t stream)
{
    static_assert(__is_arithmetic(In), "it runs the user's operators");
    if (has_scratch(scratch, bytes, stream))
        pass_through(stream, count, in, out);
    return cudaSuccess;
}

template <class In, class Out, class Count>
CUVET_MODEL("cub::DeviceScan::ExclusiveSum")
cudaError_t scan_exclusively(void *scratch, Size &bytes, In *in, Out *out, Count count, cudaStream_t stream)
{
    static_assert(__is_arithmetic(In), "it runs the user's operators");
    if (has_scratch(scratch, bytes, stream)) {
        sweeps::launch(stream, count, sweeps::reads_exclusively(in, out, count));
        sweeps::launch(stream, count, sweeps::writes(out));
    }
    return cudaSuccess;
}

template <class Key, class Count>
CUVET_MODEL("cub::DeviceRadixSort::SortKeys cub::DeviceRadixSort::SortKeysDescending")
cudaError_t sort(void *scratch, Size &bytes, const Key *in, Key *out, Count count, int, int, cudaStream_t stream)
{
    if (has_scratch(scratch, bytes, stream))
        pass_through(stream, count, in, out);
    return cudaSuccess;
}

template <class Key, class Value, class Count>
CUVET_MODEL("cub::DeviceRadixSort::SortPairs cub::DeviceRadixSort::SortPairsDescending")
cudaError_t sort_pairs(void *scratch, Size &bytes, const Key *keys_in, Key *keys_out, const Value *in, Value *out,
                       Count count, int, int, cudaStream_t stream)
{
    if (has_scratch(scratch, bytes, stream)) {
        pass_through(stream, count, keys_in, keys_out);
        pass_through(stream, count, in, out);
    }
    return cudaSuccess;
}

} // namespace primitives
} // namespace cuvet
