// cuBLASLt: a layout says how far a matrix reaches. The tiled orders are left unknown.
namespace cuvet
{
namespace blas_lt
{

enum { TYPE, ORDER, ROWS, COLUMNS, LEADING, BATCH_COUNT, BATCH_STRIDE, PLANE_OFFSET, BATCH_MODE };
enum { BY_COLUMNS, BY_ROWS };
enum { INVALID_VALUE = 7 };

struct Layout {
    int type, order;
    long rows, columns, leading, count, stride;
};

template <class Handle> Layout &layout_at(Handle handle)
{
    return *static_cast<Layout *>(static_cast<void *>(handle));
}

template <class Status, class Handle, class Type, class Count, class Step>
CUVET_MODEL("cublasLtMatrixLayoutCreate")
Status create(Handle *handle, Type type, Count rows, Count columns, Step leading)
{
    *handle = static_cast<Handle>(
        static_cast<void *>(new_record(Layout{type, BY_COLUMNS, long(rows), long(columns), leading, 1, 0})));
    return Status();
}

template <class Status, class Handle, class Attribute>
CUVET_MODEL("cublasLtMatrixLayoutSetAttribute")
Status set(Handle handle, Attribute attribute, const void *value, Size)
{
    Layout &layout = layout_at(handle);
    const int which = attribute;
    if (which == TYPE || which == ORDER)
        (which == TYPE ? layout.type : layout.order) = *static_cast<const int *>(value);
    else if (which == BATCH_COUNT)
        layout.count = *static_cast<const int *>(value);
    else if (which == ROWS || which == COLUMNS)
        (which == ROWS ? layout.rows : layout.columns) = *static_cast<const long *>(value);
    else if (which == LEADING || which == BATCH_STRIDE)
        (which == LEADING ? layout.leading : layout.stride) = *static_cast<const long *>(value);
    else
        layout.order = -1;
    return Status();
}

template <class Status, class Context, class Product, class Handle, class Preference, class Result>
CUVET_MODEL("cublasLtMatmulAlgoGetHeuristic")
Status suggest(Context, Product, Handle, Handle, Handle, Handle, Preference, int wanted, Result *results, int *found)
{
    __cuvet_write(results, wanted * sizeof(Result));
    __cuvet_write(found, sizeof *found);
    return Status();
}

inline bool is_plain(const Layout &layout)
{
    return __cuvet_is_constant(layout.order) && (layout.order == BY_COLUMNS || layout.order == BY_ROWS);
}

// The elements that follow one another: a column's or a row's.
inline long line_length(const Layout &layout)
{
    return !is_plain(layout) ? 0 : layout.order == BY_ROWS ? layout.columns : layout.rows;
}

inline long bytes_of(const Layout &layout)
{
    if (!is_plain(layout))
        return __cuvet_any();
    const long length = line_length(layout), lines = layout.rows + layout.columns - length;
    return matrix_extent(length, lines, layout.leading, layout.count, layout.stride) * type_bytes(layout.type);
}

#define CUVET_LAYOUT(layout, name)                                                              \
    CUVET_DEMAND(                                                                               \
        layout_at(layout).leading >= line_length(layout_at(layout)), INVALID_VALUE,             \
        "is given a layout for " name " whose leading dimension is #, for lines of # elements", \
        layout_at(layout).leading, line_length(layout_at(layout)),                              \
        "a leading dimension is at least the rows of a column-major matrix, or the columns of a row-major one")

// An epilogue may write through pointers in the product's description.
template <class Status, class Context, class Product, class Handle, class Algorithm, class Stream>
CUVET_MODEL("cublasLtMatmul")
Status multiply(Context, Product product, const void *, const void *a, Handle a_layout, const void *b, Handle b_layout,
                const void *beta, const void *c, Handle c_layout, void *d, Handle d_layout, const Algorithm *,
                void *workspace, Size workspace_bytes, Stream)
{
    CUVET_LAYOUT(a_layout, "A");
    CUVET_LAYOUT(b_layout, "B");
    CUVET_LAYOUT(d_layout, "D");
    __cuvet_device_read(a, bytes_of(layout_at(a_layout)), "A");
    __cuvet_device_read(b, bytes_of(layout_at(b_layout)), "B");
    if (__cuvet_is_nonzero(beta, sizeof(float)))
        __cuvet_device_read(c, bytes_of(layout_at(c_layout)), "C");
    __cuvet_device_write(d, bytes_of(layout_at(d_layout)), "D");
    if (workspace)
        __cuvet_device_write(workspace, long(workspace_bytes), "the workspace");
    __cuvet_forget_beyond(product);
    return Status();
}

// The pointer that an attribute holds stays reachable from the description.
template <class Status, class Product, class Attribute>
CUVET_MODEL("cublasLtMatmulDescSetAttribute")
Status describe(Product product, Attribute attribute, const void *value, Size bytes)
{
    if (bytes == sizeof(void *))
        static_cast<void **>(static_cast<void *>(product))[attribute] = *static_cast<void *const *>(value);
    return Status();
}

} // namespace blas_lt
} // namespace cuvet
