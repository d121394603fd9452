// cuBLAS: the arguments that it refuses, and the extents that sizes, transposes, strides and batches imply. Matrices
// are column-major. A model also stands for the function's _64 form.
namespace cuvet
{
namespace blas
{

enum { INVALID_VALUE = 7, NOT_TRANSPOSED = 0, ON_THE_LEFT = 0, SCALARS_ON_HOST = 0 };

#define CUVET_LEADING(leading, rows)                                                                     \
    CUVET_DEMAND((leading) >= (rows), INVALID_VALUE,                                                     \
                 "is given " #leading " = #, but that matrix has # rows as it is stored", leading, rows, \
                 "cuBLAS is column-major: a leading dimension is at least the rows before any transpose")
#define CUVET_STEP(step)                                                     \
    CUVET_DEMAND((step) != 0, INVALID_VALUE, "is given " #step " = 0", 0, 0, \
                 "give 1 for elements that follow one another")

struct Context {
    int pointer_mode;
    void *stream; // engine/api/work.c looks for it here
};

template <class Handle> Context &context_of(Handle handle)
{
    return *static_cast<Context *>(static_cast<void *>(handle));
}

template <class Status, class Handle> CUVET_MODEL("cublasCreate_v2") Status create(Handle *handle)
{
    *handle = static_cast<Handle>(static_cast<void *>(new_record(Context{SCALARS_ON_HOST, nullptr})));
    return Status();
}

template <class Status, class Handle, class Mode>
CUVET_MODEL("cublasSetPointerMode_v2")
Status set_pointer_mode(Handle handle, Mode mode)
{
    context_of(handle).pointer_mode = mode;
    return Status();
}

template <class Status, class Handle, class Stream>
CUVET_MODEL("cublasSetStream_v2")
Status set_stream(Handle handle, Stream stream)
{
    context_of(handle).stream = stream;
    return Status();
}

template <class Status, class... Arguments>
CUVET_MODEL("cublasDestroy_v2 cublasSetMathMode cublasSetAtomicsMode")
Status keep_context(Arguments...)
{
    return Status();
}

template <class Handle> void use_scalar(Handle handle, const void *scalar, const char *name)
{
    const int mode = context_of(handle).pointer_mode;
    if (__cuvet_is_constant(mode))
        mode == SCALARS_ON_HOST ? __cuvet_host_read(scalar, 1, name) : __cuvet_device_read(scalar, 1, name);
}

// With a factor of zero, an operand is not read, and need not exist.
inline void use_scaled(const void *factor, long factor_bytes, const void *operand, long bytes, const char *name)
{
    if (__cuvet_is_nonzero(factor, factor_bytes))
        __cuvet_device_read(operand, bytes, name);
}

inline void use_result(const void *beta, long beta_bytes, void *result, long bytes, const char *name)
{
    use_scaled(beta, beta_bytes, result, bytes, name);
    __cuvet_device_write(result, bytes, name);
}

inline void update(void *operand, long bytes, const char *name)
{
    __cuvet_device_read(operand, bytes, name);
    __cuvet_device_write(operand, bytes, name);
}

template <class T> long vector_bytes(const T *, long count, long step)
{
    return vector_extent(count, step) * long(sizeof(T));
}

template <class T> long matrix_bytes(const T *, long rows, long columns, long leading)
{
    return matrix_extent(rows, columns, leading) * long(sizeof(T));
}

template <class T> long packed_bytes(const T *, long n)
{
    return n > 0 ? n * (n + 1) / 2 * long(sizeof(T)) : 0;
}

// ---- Copies ----

template <class Status, class Int, class... Stream>
CUVET_MODEL("cublasSetVector cublasSetVectorAsync cublasGetVector cublasGetVectorAsync")
Status copy_vector(Int n, Int element_bytes, const void *x, Int incx, void *y, Int incy, Stream...)
{
    __cuvet_either_read(x, vector_extent(n, incx) * element_bytes, "x");
    __cuvet_either_write(y, vector_extent(n, incy) * element_bytes, "y");
    return Status();
}

template <class Status, class Int, class... Stream>
CUVET_MODEL("cublasSetMatrix cublasSetMatrixAsync cublasGetMatrix cublasGetMatrixAsync")
Status copy_matrix(Int rows, Int columns, Int element_bytes, const void *a, Int lda, void *b, Int ldb, Stream...)
{
    CUVET_LEADING(lda, columns > 1 ? rows : 0);
    CUVET_LEADING(ldb, columns > 1 ? rows : 0);
    __cuvet_either_read(a, matrix_extent(rows, columns, lda) * element_bytes, "A");
    __cuvet_either_write(b, matrix_extent(rows, columns, ldb) * element_bytes, "B");
    return Status();
}

// ---- Level 1 ----

// These do nothing unless the step is positive.
template <class Status, class Handle, class Int, class T, class Result>
CUVET_MODEL("cublasSnrm2_v2 cublasDnrm2_v2 cublasSasum_v2 cublasDasum_v2 cublasScnrm2_v2 cublasDznrm2_v2 "
            "cublasScasum_v2 cublasDzasum_v2 cublasIsamax_v2 cublasIdamax_v2 cublasIcamax_v2 cublasIzamax_v2 "
            "cublasIsamin_v2 cublasIdamin_v2 cublasIcamin_v2 cublasIzamin_v2")
Status reduce(Handle, Int n, const T *x, Int incx, Result *result)
{
    __cuvet_device_read(x, incx > 0 ? vector_bytes(x, n, incx) : 0, "x");
    __cuvet_either_write(result, sizeof(Result), "the result");
    return Status();
}

template <class Status, class Handle, class Int, class Type>
CUVET_MODEL("cublasNrm2Ex cublasAsumEx")
Status reduce(Handle, Int n, const void *x, Type x_type, Int incx, void *result, Type result_type, Type)
{
    __cuvet_device_read(x, incx > 0 ? vector_extent(n, incx) * type_bytes(x_type) : 0, "x");
    __cuvet_either_write(result, type_bytes(result_type), "the result");
    return Status();
}

template <class Status, class Handle, class Int, class T>
CUVET_MODEL("cublasSdot_v2 cublasDdot_v2 cublasCdotu_v2 cublasCdotc_v2 cublasZdotu_v2 cublasZdotc_v2")
Status dot(Handle, Int n, const T *x, Int incx, const T *y, Int incy, T *result)
{
    __cuvet_device_read(x, vector_bytes(x, n, incx), "x");
    __cuvet_device_read(y, vector_bytes(y, n, incy), "y");
    __cuvet_either_write(result, sizeof(T), "the result");
    return Status();
}

template <class Status, class Handle, class Int, class Type>
CUVET_MODEL("cublasDotEx cublasDotcEx")
Status dot(Handle, Int n, const void *x, Type x_type, Int incx, const void *y, Type y_type, Int incy, void *result,
           Type result_type, Type)
{
    __cuvet_device_read(x, vector_extent(n, incx) * type_bytes(x_type), "x");
    __cuvet_device_read(y, vector_extent(n, incy) * type_bytes(y_type), "y");
    __cuvet_either_write(result, type_bytes(result_type), "the result");
    return Status();
}

// Scaling by zero is a way to clear a vector.
template <class Status, class Handle, class Int, class Scalar, class T>
CUVET_MODEL("cublasSscal_v2 cublasDscal_v2 cublasCscal_v2 cublasZscal_v2 cublasCsscal_v2 cublasZdscal_v2")
Status scale(Handle handle, Int n, const Scalar *alpha, T *x, Int incx)
{
    use_scalar(handle, alpha, "alpha");
    use_result(alpha, sizeof(Scalar), x, incx > 0 ? vector_bytes(x, n, incx) : 0, "x");
    return Status();
}

template <class Status, class Handle, class Int, class Type>
CUVET_MODEL("cublasScalEx")
Status scale(Handle handle, Int n, const void *alpha, Type alpha_type, void *x, Type x_type, Int incx, Type)
{
    use_scalar(handle, alpha, "alpha");
    use_result(alpha, type_bytes(alpha_type), x, incx > 0 ? vector_extent(n, incx) * type_bytes(x_type) : 0, "x");
    return Status();
}

template <class Status, class Handle, class Int, class T>
CUVET_MODEL("cublasSaxpy_v2 cublasDaxpy_v2 cublasCaxpy_v2 cublasZaxpy_v2")
Status add(Handle handle, Int n, const T *alpha, const T *x, Int incx, T *y, Int incy)
{
    use_scalar(handle, alpha, "alpha");
    __cuvet_device_read(x, vector_bytes(x, n, incx), "x");
    update(y, vector_bytes(y, n, incy), "y");
    return Status();
}

template <class Status, class Handle, class Int, class Type>
CUVET_MODEL("cublasAxpyEx")
Status add(Handle handle, Int n, const void *alpha, Type, const void *x, Type x_type, Int incx, void *y, Type y_type,
           Int incy, Type)
{
    use_scalar(handle, alpha, "alpha");
    __cuvet_device_read(x, vector_extent(n, incx) * type_bytes(x_type), "x");
    update(y, vector_extent(n, incy) * type_bytes(y_type), "y");
    return Status();
}

template <class Status, class Handle, class Int, class T>
CUVET_MODEL("cublasScopy_v2 cublasDcopy_v2 cublasCcopy_v2 cublasZcopy_v2")
Status copy(Handle, Int n, const T *x, Int incx, T *y, Int incy)
{
    __cuvet_device_read(x, vector_bytes(x, n, incx), "x");
    __cuvet_device_write(y, vector_bytes(y, n, incy), "y");
    return Status();
}

template <class Status, class Handle, class Int, class T, class... Parameters>
CUVET_MODEL("cublasSswap_v2 cublasDswap_v2 cublasCswap_v2 cublasZswap_v2 cublasSrot_v2 cublasDrot_v2 "
            "cublasCrot_v2 cublasZrot_v2 cublasCsrot_v2 cublasZdrot_v2 cublasSrotm_v2 cublasDrotm_v2")
Status mix(Handle, Int n, T *x, Int incx, T *y, Int incy, Parameters...)
{
    __cuvet_device_write(x, vector_bytes(x, n, incx), "x");
    __cuvet_device_write(y, vector_bytes(y, n, incy), "y");
    return Status();
}

// ---- Level 2 ----

template <class Status, class Handle, class Op, class Int, class Scalar, class T, class Out>
CUVET_MODEL("cublasSgemvStridedBatched cublasDgemvStridedBatched cublasCgemvStridedBatched "
            "cublasZgemvStridedBatched")
Status times_vectors(Handle handle, Op trans, Int m, Int n, const Scalar *alpha, const T *a, Int lda,
                     long long stride_a, const T *x, Int incx, long long stride_x, const Scalar *beta, Out *y, Int incy,
                     long long stride_y, Int count)
{
    CUVET_LEADING(lda, m);
    const long inputs = trans == NOT_TRANSPOSED ? n : m, outputs = trans == NOT_TRANSPOSED ? m : n;
    const long batches = m > 0 && n > 0 ? count : 0, bytes = sizeof(T);
    use_scalar(handle, alpha, "alpha");
    use_scalar(handle, beta, "beta");
    __cuvet_device_read(a, matrix_extent(m, n, lda, batches, stride_a) * bytes, "A");
    __cuvet_device_read(x, matrix_extent(1, inputs, incx < 0 ? -incx : incx, batches, stride_x) * bytes, "x");
    use_result(beta, sizeof(Scalar), y,
               matrix_extent(1, outputs, incy < 0 ? -incy : incy, batches, stride_y) * long(sizeof(Out)), "y");
    return Status();
}

template <class Status, class Handle, class Op, class Int, class T>
CUVET_MODEL("cublasSgemv_v2 cublasDgemv_v2 cublasCgemv_v2 cublasZgemv_v2")
Status times_vector(Handle handle, Op trans, Int m, Int n, const T *alpha, const T *a, Int lda, const T *x, Int incx,
                    const T *beta, T *y, Int incy)
{
    return times_vectors<Status>(handle, trans, m, n, alpha, a, lda, 0, x, incx, 0, beta, y, incy, 0, Int(1));
}

template <class Status, class Handle, class Fill, class Int, class T>
CUVET_MODEL("cublasSsymv_v2 cublasDsymv_v2 cublasCsymv_v2 cublasZsymv_v2 cublasChemv_v2 cublasZhemv_v2")
Status symmetric_times_vector(Handle handle, Fill, Int n, const T *alpha, const T *a, Int lda, const T *x, Int incx,
                              const T *beta, T *y, Int incy)
{
    return times_vectors<Status>(handle, int(NOT_TRANSPOSED), n, n, alpha, a, lda, 0, x, incx, 0, beta, y, incy, 0,
                                 Int(1));
}

// The corners of a band's storage are not read, so only its vectors have a sure extent.
template <class Status, class Handle, class Op, class Int, class T>
CUVET_MODEL("cublasSgbmv_v2 cublasDgbmv_v2 cublasCgbmv_v2 cublasZgbmv_v2")
Status band_times_vector(Handle, Op trans, Int m, Int n, Int kl, Int ku, const T *, const T *, Int lda, const T *x,
                         Int incx, const T *beta, T *y, Int incy)
{
    CUVET_LEADING(lda, kl + ku + 1);
    __cuvet_device_read(x, vector_bytes(x, trans == NOT_TRANSPOSED ? n : m, incx), "x");
    use_result(beta, sizeof(T), y, vector_bytes(y, trans == NOT_TRANSPOSED ? m : n, incy), "y");
    return Status();
}

template <class Status, class Handle, class Fill, class Int, class T>
CUVET_MODEL("cublasSspmv_v2 cublasDspmv_v2 cublasChpmv_v2 cublasZhpmv_v2")
Status
    packed_times_vector(Handle, Fill, Int n, const T *, const T *a, const T *x, Int incx, const T *beta, T *y, Int incy)
{
    __cuvet_device_read(a, packed_bytes(a, n), "AP");
    __cuvet_device_read(x, vector_bytes(x, n, incx), "x");
    use_result(beta, sizeof(T), y, vector_bytes(y, n, incy), "y");
    return Status();
}

template <class Status, class Handle, class Fill, class Op, class Diagonal, class Int, class T>
CUVET_MODEL("cublasStrmv_v2 cublasDtrmv_v2 cublasCtrmv_v2 cublasZtrmv_v2 cublasStrsv_v2 cublasDtrsv_v2 "
            "cublasCtrsv_v2 cublasZtrsv_v2")
Status triangle_on_vector(Handle, Fill, Op, Diagonal, Int n, const T *a, Int lda, T *x, Int incx)
{
    CUVET_LEADING(lda, n);
    CUVET_STEP(incx);
    __cuvet_device_read(a, matrix_bytes(a, n, n, lda), "A");
    update(x, vector_bytes(x, n, incx), "x");
    return Status();
}

template <class Status, class Handle, class Fill, class Op, class Diagonal, class Int, class T>
CUVET_MODEL("cublasStpmv_v2 cublasDtpmv_v2 cublasCtpmv_v2 cublasZtpmv_v2 cublasStpsv_v2 cublasDtpsv_v2 "
            "cublasCtpsv_v2 cublasZtpsv_v2")
Status triangle_on_vector(Handle, Fill, Op, Diagonal, Int n, const T *a, T *x, Int incx)
{
    __cuvet_device_read(a, packed_bytes(a, n), "AP");
    update(x, vector_bytes(x, n, incx), "x");
    return Status();
}

template <class Status, class Handle, class Int, class T>
CUVET_MODEL("cublasSger_v2 cublasDger_v2 cublasCgeru_v2 cublasCgerc_v2 cublasZgeru_v2 cublasZgerc_v2")
Status add_outer(Handle handle, Int m, Int n, const T *alpha, const T *x, Int incx, const T *y, Int incy, T *a, Int lda)
{
    CUVET_LEADING(lda, m);
    CUVET_STEP(incx);
    CUVET_STEP(incy);
    use_scalar(handle, alpha, "alpha");
    __cuvet_device_read(x, vector_bytes(x, m, incx), "x");
    __cuvet_device_read(y, vector_bytes(y, n, incy), "y");
    update(a, matrix_bytes(a, m, n, lda), "A");
    return Status();
}

template <class Status, class Handle, class Fill, class Int, class T>
CUVET_MODEL("cublasSsyr2_v2 cublasDsyr2_v2 cublasCsyr2_v2 cublasZsyr2_v2 cublasCher2_v2 cublasZher2_v2")
Status add_outers(Handle handle, Fill, Int n, const T *alpha, const T *x, Int incx, const T *y, Int incy, T *a, Int lda)
{
    return add_outer<Status>(handle, n, n, alpha, x, incx, y, incy, a, lda);
}

template <class Status, class Handle, class Fill, class Int, class Scalar, class T>
CUVET_MODEL("cublasSsyr_v2 cublasDsyr_v2 cublasCsyr_v2 cublasZsyr_v2 cublasCher_v2 cublasZher_v2")
Status add_square(Handle, Fill, Int n, const Scalar *, const T *x, Int incx, T *a, Int lda)
{
    CUVET_LEADING(lda, n);
    __cuvet_device_read(x, vector_bytes(x, n, incx), "x");
    update(a, matrix_bytes(a, n, n, lda), "A");
    return Status();
}

// ---- Level 3 ----

// With `is_listed`, `data` is an array of pointers to the matrices of a batch.
struct Operand {
    const void *data;
    long element_bytes, leading, stride;
    bool is_listed;
};

// Of a list, the first and the last matrix stand for all.
inline void use_matrices(const Operand &operand, long rows, long columns, long count, bool writes, const char *name)
{
    const long bytes =
        matrix_extent(rows, columns, operand.leading, operand.is_listed ? count > 0 : count, operand.stride) *
        operand.element_bytes;
    const auto use = [=](const void *matrix) {
        if (writes)
            __cuvet_device_write(const_cast<void *>(matrix), bytes, name);
        else
            __cuvet_device_read(matrix, bytes, name);
    };
    if (!operand.is_listed)
        return use(operand.data);
    __cuvet_device_read(operand.data, count > 0 ? count * long(sizeof(void *)) : 0, name);
    use(__cuvet_pointer_in(operand.data, 0));
    use(__cuvet_pointer_in(operand.data, count - 1));
    if (writes)
        __cuvet_forget_beyond(operand.data);
}

template <class Status, class Handle>
Status multiply(Handle handle, int transa, int transb, long m, long n, long k, const void *alpha, const Operand &a,
                const Operand &b, const void *beta, long beta_bytes, const Operand &c, long count)
{
    const long a_rows = transa == NOT_TRANSPOSED ? m : k, a_columns = transa == NOT_TRANSPOSED ? k : m;
    const long b_rows = transb == NOT_TRANSPOSED ? k : n, b_columns = transb == NOT_TRANSPOSED ? n : k;
    CUVET_DEMAND(m >= 0 && n >= 0 && k >= 0, INVALID_VALUE, "is given a negative size", 0, 0,
                 "pass sizes of 0 or more");
    const long lda = a.leading, ldb = b.leading, ldc = c.leading;
    CUVET_LEADING(lda, a_rows);
    CUVET_LEADING(ldb, b_rows);
    CUVET_LEADING(ldc, m);
    use_scalar(handle, alpha, "alpha");
    use_scalar(handle, beta, "beta");
    use_matrices(a, a_rows, a_columns, n > 0 ? count : 0, false, "A");
    use_matrices(b, b_rows, b_columns, m > 0 ? count : 0, false, "B");
    if (__cuvet_is_nonzero(beta, beta_bytes))
        use_matrices(c, m, n, count, false, "C");
    use_matrices(c, m, n, count, true, "C");
    return Status();
}

template <class Status, class Handle, class Op, class Int, class T>
CUVET_MODEL("cublasSgemm_v2 cublasDgemm_v2 cublasCgemm_v2 cublasZgemm_v2 cublasHgemm cublasCgemm3m cublasZgemm3m")
Status gemm(Handle handle, Op transa, Op transb, Int m, Int n, Int k, const T *alpha, const T *a, Int lda, const T *b,
            Int ldb, const T *beta, T *c, Int ldc)
{
    return multiply<Status>(handle, transa, transb, m, n, k, alpha, {a, sizeof(T), lda}, {b, sizeof(T), ldb}, beta,
                            sizeof(T), {c, sizeof(T), ldc}, 1);
}

template <class Status, class Handle, class Op, class Int, class T>
CUVET_MODEL("cublasHgemmStridedBatched cublasSgemmStridedBatched cublasDgemmStridedBatched "
            "cublasCgemmStridedBatched cublasZgemmStridedBatched")
Status gemm(Handle handle, Op transa, Op transb, Int m, Int n, Int k, const T *alpha, const T *a, Int lda,
            long long stride_a, const T *b, Int ldb, long long stride_b, const T *beta, T *c, Int ldc,
            long long stride_c, Int count)
{
    return multiply<Status>(handle, transa, transb, m, n, k, alpha, {a, sizeof(T), lda, stride_a},
                            {b, sizeof(T), ldb, stride_b}, beta, sizeof(T), {c, sizeof(T), ldc, stride_c}, count);
}

template <class Status, class Handle, class Op, class Int, class T>
CUVET_MODEL("cublasHgemmBatched cublasSgemmBatched cublasDgemmBatched cublasCgemmBatched cublasZgemmBatched")
Status gemm(Handle handle, Op transa, Op transb, Int m, Int n, Int k, const T *alpha, const T *const *a, Int lda,
            const T *const *b, Int ldb, const T *beta, T *const *c, Int ldc, Int count)
{
    return multiply<Status>(handle, transa, transb, m, n, k, alpha, {a, sizeof(T), lda, 0, true},
                            {b, sizeof(T), ldb, 0, true}, beta, sizeof(T), {c, sizeof(T), ldc, 0, true}, count);
}

// Here beta's type follows from the type of the computation. It counts only when it is found to be a float.
template <class Status, class Handle, class Op, class Int, class Scalar, class Type, class... Choices>
CUVET_MODEL("cublasGemmEx cublasSgemmEx cublasCgemmEx")
Status gemm(Handle handle, Op transa, Op transb, Int m, Int n, Int k, const Scalar *alpha, const void *a, Type a_type,
            Int lda, const void *b, Type b_type, Int ldb, const Scalar *beta, void *c, Type c_type, Int ldc, Choices...)
{
    return multiply<Status>(handle, transa, transb, m, n, k, alpha, {a, type_bytes(a_type), lda},
                            {b, type_bytes(b_type), ldb}, beta, sizeof(float), {c, type_bytes(c_type), ldc}, 1);
}

template <class Status, class Handle, class Op, class Int, class Type, class... Choices>
CUVET_MODEL("cublasGemmStridedBatchedEx")
Status gemm(Handle handle, Op transa, Op transb, Int m, Int n, Int k, const void *alpha, const void *a, Type a_type,
            Int lda, long long stride_a, const void *b, Type b_type, Int ldb, long long stride_b, const void *beta,
            void *c, Type c_type, Int ldc, long long stride_c, Int count, Choices...)
{
    return multiply<Status>(handle, transa, transb, m, n, k, alpha, {a, type_bytes(a_type), lda, stride_a},
                            {b, type_bytes(b_type), ldb, stride_b}, beta, sizeof(float),
                            {c, type_bytes(c_type), ldc, stride_c}, count);
}

template <class Status, class Handle, class Op, class Int, class Type, class... Choices>
CUVET_MODEL("cublasGemmBatchedEx")
Status gemm(Handle handle, Op transa, Op transb, Int m, Int n, Int k, const void *alpha, const void *const *a,
            Type a_type, Int lda, const void *const *b, Type b_type, Int ldb, const void *beta, void *const *c,
            Type c_type, Int ldc, Int count, Choices...)
{
    return multiply<Status>(handle, transa, transb, m, n, k, alpha, {a, type_bytes(a_type), lda, 0, true},
                            {b, type_bytes(b_type), ldb, 0, true}, beta, sizeof(float),
                            {c, type_bytes(c_type), ldc, 0, true}, count);
}

template <class Status, class Handle, class Fill, class Op, class Int, class Scalar, class Real, class T>
CUVET_MODEL("cublasSsyr2k_v2 cublasDsyr2k_v2 cublasCsyr2k_v2 cublasZsyr2k_v2 cublasCher2k_v2 cublasZher2k_v2 "
            "cublasSsyrkx cublasDsyrkx cublasCsyrkx cublasZsyrkx cublasCherkx cublasZherkx")
Status add_products(Handle handle, Fill, Op trans, Int n, Int k, const Scalar *alpha, const T *a, Int lda, const T *b,
                    Int ldb, const Real *beta, T *c, Int ldc)
{
    return multiply<Status>(handle, trans, trans == NOT_TRANSPOSED, n, n, k, alpha, {a, sizeof(T), lda},
                            {b, sizeof(T), ldb}, beta, sizeof(Real), {c, sizeof(T), ldc}, 1);
}

template <class Status, class Handle, class Fill, class Op, class Int, class Scalar, class T>
CUVET_MODEL("cublasSsyrk_v2 cublasDsyrk_v2 cublasCsyrk_v2 cublasZsyrk_v2 cublasCherk_v2 cublasZherk_v2")
Status add_product(Handle handle, Fill fill, Op trans, Int n, Int k, const Scalar *alpha, const T *a, Int lda,
                   const Scalar *beta, T *c, Int ldc)
{
    return add_products<Status>(handle, fill, trans, n, k, alpha, a, lda, a, lda, beta, c, ldc);
}

template <class Status, class Handle, class Int, class T>
Status square_times(Handle handle, int side, Int m, Int n, const T *alpha, const T *a, Int lda, const T *b, Int ldb,
                    T *c, Int ldc)
{
    const long order = side == ON_THE_LEFT ? m : n;
    CUVET_LEADING(lda, order);
    CUVET_LEADING(ldb, m);
    CUVET_LEADING(ldc, m);
    use_scalar(handle, alpha, "alpha");
    __cuvet_device_read(a, matrix_bytes(a, order, order, lda), "A");
    __cuvet_device_read(b, matrix_bytes(b, m, n, ldb), "B");
    __cuvet_device_write(c, matrix_bytes(c, m, n, ldc), "C");
    return Status();
}

template <class Status, class Handle, class Side, class Fill, class Int, class T>
CUVET_MODEL("cublasSsymm_v2 cublasDsymm_v2 cublasCsymm_v2 cublasZsymm_v2 cublasChemm_v2 cublasZhemm_v2")
Status symmetric_times(Handle handle, Side side, Fill, Int m, Int n, const T *alpha, const T *a, Int lda, const T *b,
                       Int ldb, const T *, T *c, Int ldc)
{
    return square_times<Status>(handle, side, m, n, alpha, a, lda, b, ldb, c, ldc);
}

template <class Status, class Handle, class Side, class Fill, class Op, class Diagonal, class Int, class T>
CUVET_MODEL("cublasStrmm_v2 cublasDtrmm_v2 cublasCtrmm_v2 cublasZtrmm_v2")
Status triangle_times(Handle handle, Side side, Fill, Op, Diagonal, Int m, Int n, const T *alpha, const T *a, Int lda,
                      const T *b, Int ldb, T *c, Int ldc)
{
    return square_times<Status>(handle, side, m, n, alpha, a, lda, b, ldb, c, ldc);
}

template <class Status, class Handle, class Side, class Fill, class Op, class Diagonal, class Int, class T>
CUVET_MODEL("cublasStrsm_v2 cublasDtrsm_v2 cublasCtrsm_v2 cublasZtrsm_v2")
Status solve(Handle handle, Side side, Fill, Op, Diagonal, Int m, Int n, const T *alpha, const T *a, Int lda, T *b,
             Int ldb)
{
    return square_times<Status>(handle, side, m, n, alpha, a, lda, b, ldb, b, ldb);
}

template <class Status, class Handle, class Op, class Int, class T>
CUVET_MODEL("cublasSgeam cublasDgeam cublasCgeam cublasZgeam")
Status add_matrices(Handle handle, Op transa, Op transb, Int m, Int n, const T *alpha, const T *a, Int lda,
                    const T *beta, const T *b, Int ldb, T *c, Int ldc)
{
    const long a_rows = transa == NOT_TRANSPOSED ? m : n, b_rows = transb == NOT_TRANSPOSED ? m : n;
    CUVET_LEADING(lda, __cuvet_is_nonzero(alpha, sizeof(T)) ? a_rows : 0);
    CUVET_LEADING(ldb, __cuvet_is_nonzero(beta, sizeof(T)) ? b_rows : 0);
    CUVET_LEADING(ldc, m);
    use_scalar(handle, alpha, "alpha");
    use_scaled(alpha, sizeof(T), a, matrix_bytes(a, a_rows, long(m) + n - a_rows, lda), "A");
    use_scaled(beta, sizeof(T), b, matrix_bytes(b, b_rows, long(m) + n - b_rows, ldb), "B");
    __cuvet_device_write(c, matrix_bytes(c, m, n, ldc), "C");
    return Status();
}

template <class Status, class Handle, class Side, class Int, class T>
CUVET_MODEL("cublasSdgmm cublasDdgmm cublasCdgmm cublasZdgmm")
Status times_diagonal(Handle, Side side, Int m, Int n, const T *a, Int lda, const T *x, Int incx, T *c, Int ldc)
{
    CUVET_LEADING(lda, m);
    CUVET_LEADING(ldc, m);
    __cuvet_device_read(a, matrix_bytes(a, m, n, lda), "A");
    __cuvet_device_read(x, vector_bytes(x, side == ON_THE_LEFT ? m : n, incx), "x");
    __cuvet_device_write(c, matrix_bytes(c, m, n, ldc), "C");
    return Status();
}

} // namespace blas
} // namespace cuvet
