// WMMA: a tile of `lines` rows or columns, each `length` elements long and `stride` elements after the last.
namespace cuvet
{
namespace tiles
{

inline Size extent(Size lines, Size length, unsigned stride)
{
    return (lines - 1) * stride + length;
}

// Each row or column must start at a multiple of 16 bytes.
template <class T> void check_lines(const T *tile, unsigned stride)
{
    __cuvet_read(tile, 1, 16);
    __cuvet_read(tile + stride, 1, 16);
}

template <class Use, class Order, int M, int N, int K> Size operand_extent(unsigned stride)
{
    const bool is_left = __is_same(Use, nvcuda::wmma::matrix_a), by_rows = __is_same(Order, nvcuda::wmma::row_major);
    const Size rows = is_left ? M : K, columns = is_left ? K : N;
    return by_rows ? extent(rows, columns, stride) : extent(columns, rows, stride);
}

template <int M, int N, class Order> Size result_extent(unsigned stride, Order order)
{
    return order == nvcuda::wmma::mem_row_major ? extent(M, N, stride) : extent(N, M, stride);
}

// Elements smaller than a byte come through a void pointer, which has no size and so no model.
template <class Use, int M, int N, int K, class Element, class Order, class T>
CUVET_MODEL("nvcuda::wmma::load_matrix_sync")
void load(nvcuda::wmma::fragment<Use, M, N, K, Element, Order> &fragment, const T *source, unsigned stride)
{
    __cuvet_read(source, operand_extent<Use, Order, M, N, K>(stride) * sizeof(T));
    check_lines(source, stride);
    __cuvet_write(&fragment, sizeof fragment);
}

template <class Use, int M, int N, int K, class T, class Order>
CUVET_MODEL("nvcuda::wmma::load_matrix_sync")
void load(nvcuda::wmma::fragment<Use, M, N, K, T> &fragment, const T *source, unsigned stride, Order order)
{
    __cuvet_read(source, result_extent<M, N>(stride, order) * sizeof(T));
    check_lines(source, stride);
    __cuvet_write(&fragment, sizeof fragment);
}

template <class Use, int M, int N, int K, class T, class Order>
CUVET_MODEL("nvcuda::wmma::store_matrix_sync")
void store(T *target, const nvcuda::wmma::fragment<Use, M, N, K, T> &, unsigned stride, Order order)
{
    __cuvet_write(target, result_extent<M, N>(stride, order) * sizeof(T));
    check_lines(target, stride);
}

} // namespace tiles
} // namespace cuvet
