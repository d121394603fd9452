// at::Tensor: its handle, and what a program asks of it.
namespace cuvet
{
namespace tensors
{

template <class Self> CUVET_MODEL("at::Tensor::Tensor at::TensorBase::TensorBase") void construct(Self &self)
{
    layout_of<Handle>(self) = nullptr;
}

template <class Self, class Other>
CUVET_MODEL("at::Tensor::Tensor at::TensorBase::TensorBase")
void construct(Self &self, Other &&other)
{
    static_assert(__is_base_of(at::TensorBase, typename Plain<Other>::Type), "only tensors hold handles");
    layout_of<Handle>(self) = layout_of<Handle>(other);
}

template <class Self> CUVET_MODEL("at::Tensor::~Tensor at::TensorBase::~TensorBase") void destroy(Self &)
{
}

template <class Self, class Other>
CUVET_MODEL("at::Tensor::operator= at::TensorBase::operator=")
Self &assign(Self &self, Other &&other)
{
    construct(self, other);
    return self;
}

template <class Self> CUVET_MODEL("at::TensorBase::defined") bool is_defined(const Self &self)
{
    return layout_of<Handle>(self);
}

template <class Self> CUVET_MODEL("at::TensorBase::dim at::TensorBase::ndimension") long rank(const Self &self)
{
    return __cuvet_tensor_rank(&self);
}

template <class Self> CUVET_MODEL("at::TensorBase::numel at::numel") long count(const Self &self)
{
    return __cuvet_tensor_count(&self);
}

template <class Self> CUVET_MODEL("at::TensorBase::size at::size") long size(const Self &self, long axis)
{
    return __cuvet_tensor_size(&self, axis);
}

template <class Self> CUVET_MODEL("at::TensorBase::stride at::stride") long stride(const Self &self, long axis)
{
    return __cuvet_tensor_stride(&self, axis);
}

template <class Result, class Self> CUVET_MODEL("at::TensorBase::sizes") Result sizes(const Self &self)
{
    return from_layout<Result>(List{__cuvet_tensor_sizes(&self), __cuvet_tensor_rank(&self)});
}

template <class Result, class Self> CUVET_MODEL("at::TensorBase::strides") Result strides(const Self &self)
{
    return from_layout<Result>(List{__cuvet_tensor_strides(&self), __cuvet_tensor_rank(&self)});
}

template <class Result, class Self>
CUVET_MODEL("at::TensorBase::element_size at::TensorBase::itemsize")
Result element_bytes(const Self &self)
{
    return __cuvet_tensor_element_bytes(&self);
}

template <class Self> CUVET_MODEL("at::TensorBase::nbytes") Size bytes(const Self &self)
{
    return __cuvet_tensor_count(&self) * __cuvet_tensor_element_bytes(&self);
}

template <class Self, class Format>
CUVET_MODEL("at::TensorBase::is_contiguous")
bool is_contiguous(const Self &self, Format format)
{
    return __cuvet_tensor_is_contiguous(&self, static_cast<int>(format));
}

// What type() returns is taken to be the tensor itself.
template <class Result, class Self> CUVET_MODEL("at::Tensor::type") Result &properties(const Self &self)
{
    return layout_of<Result>(self);
}

template <class Result, class Self>
CUVET_MODEL("at::TensorBase::scalar_type at::DeprecatedTypeProperties::scalarType")
Result type(const Self &self)
{
    return static_cast<Result>(__cuvet_tensor_type(&self));
}

template <class Result, class Self> CUVET_MODEL("at::TensorBase::dtype") Result meta_type(const Self &self)
{
    return from_layout<Result>(static_cast<unsigned short>(__cuvet_tensor_type(&self)));
}

template <class Self> CUVET_MODEL("at::TensorBase::is_floating_point") bool is_floating(const Self &self)
{
    return c10::isFloatingType(static_cast<c10::ScalarType>(__cuvet_tensor_type(&self)));
}

template <class Self>
CUVET_MODEL("at::TensorBase::is_cuda at::DeprecatedTypeProperties::is_cuda")
bool is_on_gpu(const Self &self)
{
    return __cuvet_tensor_device(&self) == ON_GPU;
}

template <class Self> CUVET_MODEL("at::TensorBase::is_cpu") bool is_on_cpu(const Self &self)
{
    return __cuvet_tensor_device(&self) == ON_CPU;
}

// One GPU is taken to hold all tensors.
template <class Result, class Self> CUVET_MODEL("at::TensorBase::device") Result device(const Self &self)
{
    return from_layout<Result>(Place{static_cast<signed char>(__cuvet_tensor_device(&self)), 0});
}

template <class Result, class Self> CUVET_MODEL("at::TensorBase::options") Result options(const Self &self)
{
    return from_layout<Result>(options_of(self));
}

template <class T> struct Typed {
    static void check(const void *tensor)
    {
        require(__cuvet_tensor_type(tensor) == static_cast<int>(c10::CppTypeToScalarType<T>::value));
    }
};

template <> struct Typed<void> {
    static void check(const void *)
    {
    }
};

template <class T, class Self>
CUVET_MODEL("at::TensorBase::data_ptr at::TensorBase::const_data_ptr at::TensorBase::mutable_data_ptr at::Tensor::data")
T *data(const Self &self)
{
    Typed<typename Plain<T>::Type>::check(&self);
    return static_cast<T *>(__cuvet_tensor_data(&self));
}

template <class T, class Index, Size Rank> struct Packed {
    T *data;
    Index sizes[Rank], strides[Rank];
};

template <class Axis, Axis... Axes> struct Packer {
    template <class Result, class T, class Index, class Self> static Result pack(const Self &self)
    {
        require(__cuvet_tensor_rank(&self) == sizeof...(Axes));
        require(sizeof(Index) == sizeof(long) || __cuvet_tensor_count(&self) <= __INT_MAX__);
        return from_layout<Result>(
            Packed<T, Index, sizeof...(Axes)>{data<T>(self),
                                              {static_cast<Index>(__cuvet_tensor_size(&self, Axes))...},
                                              {static_cast<Index>(__cuvet_tensor_stride(&self, Axes))...}});
    }
};

template <class Result, class Self>
CUVET_MODEL("at::TensorBase::packed_accessor32 at::TensorBase::packed_accessor64 "
            "at::TensorBase::generic_packed_accessor")
Result accessor(const Self &self)
{
    using T = __remove_pointer(__remove_restrict(typename Result::PtrType));
    using Sizes = decltype(Result::sizes_);
    using Index = __remove_extent(Sizes);
    return __make_integer_seq<Packer, Size, sizeof(Sizes) / sizeof(Index)>::template pack<Result, T, Index>(self);
}

} // namespace tensors
} // namespace cuvet
