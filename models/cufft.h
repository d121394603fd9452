// cuFFT: a plan says how many elements its transforms take and give. The complex side of a real transform has
// n / 2 + 1 elements in its last dimension.
namespace cuvet
{
namespace fourier
{

enum { REAL_TO_COMPLEX = 0x2a, COMPLEX_TO_REAL = 0x2c, DOUBLE_PRECISION = 0x40 };

struct Plan {
    long inputs;
    void *stream; // engine/api/work.c looks for it here
    long outputs;
};

inline long last_side(long length, int type, int real_transform)
{
    return (type & ~DOUBLE_PRECISION) == real_transform ? length / 2 + 1 : length;
}

// `lines` is the product of the other dimensions and the batch.
inline int packed_plan(long lines, long length, int type)
{
    return __cuvet_number_of(new_record(Plan{lines * last_side(length, type, COMPLEX_TO_REAL), nullptr,
                                             lines * last_side(length, type, REAL_TO_COMPLEX)}));
}

template <class Status, class Type> CUVET_MODEL("cufftPlan1d") Status plan(int *handle, int nx, Type type, int batch)
{
    *handle = packed_plan(batch, nx, type);
    return Status();
}

template <class Status, class Type> CUVET_MODEL("cufftPlan2d") Status plan(int *handle, int nx, int ny, Type type)
{
    *handle = packed_plan(nx, ny, type);
    return Status();
}

template <class Status, class Type>
CUVET_MODEL("cufftPlan3d")
Status plan(int *handle, int nx, int ny, int nz, Type type)
{
    *handle = packed_plan(long(nx) * ny, nz, type);
    return Status();
}

// From the first element of the batch to its last.
inline long embedded_extent(int rank, const int *n, long last, const int *embedding, long stride, long distance,
                            long batch)
{
    long index = 0;
    for (int axis = 0; axis < 3 && axis < rank; axis++)
        index = (axis ? index * embedding[axis] : 0) + (axis + 1 == rank ? last : n[axis]) - 1;
    return (batch - 1) * distance + index * stride + 1;
}

template <class Status, class Type>
CUVET_MODEL("cufftPlanMany")
Status plan(int *handle, int rank, int *n, int *inembed, int istride, int idist, int *onembed, int ostride, int odist,
            Type type, int batch)
{
    const long length = n[rank - 1];
    if (!inembed || !onembed)
        *handle = packed_plan(long(batch) * (rank > 1 ? n[0] : 1) * (rank > 2 ? n[1] : 1), length, type);
    else
        *handle = __cuvet_number_of(new_record(Plan{
            embedded_extent(rank, n, last_side(length, type, COMPLEX_TO_REAL), inembed, istride, idist, batch), nullptr,
            embedded_extent(rank, n, last_side(length, type, REAL_TO_COMPLEX), onembed, ostride, odist, batch)}));
    return Status();
}

template <class Status, class Stream> CUVET_MODEL("cufftSetStream") Status set_stream(int handle, Stream stream)
{
    static_cast<Plan *>(__cuvet_record_of(handle))->stream = stream;
    return Status();
}

template <class Status> CUVET_MODEL("cufftDestroy") Status keep_plan(int)
{
    return Status();
}

template <class Status, class In, class Out, class... Direction>
CUVET_MODEL("cufftExecC2C cufftExecR2C cufftExecC2R cufftExecZ2Z cufftExecD2Z cufftExecZ2D")
Status transform(int handle, In *input, Out *output, Direction...)
{
    const Plan *plan = static_cast<const Plan *>(__cuvet_record_of(handle));
    __cuvet_device_read(input, plan->inputs * long(sizeof(In)), "the input");
    // A transform to real numbers may overwrite its input.
    if (sizeof(Out) < sizeof(In))
        __cuvet_device_write(input, plan->inputs * long(sizeof(In)), "the input");
    __cuvet_device_write(output, plan->outputs * long(sizeof(Out)), "the output");
    return Status();
}

} // namespace fourier
} // namespace cuvet
