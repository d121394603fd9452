// PyTorch's functions that give a tensor memory of its own. What they put in it is unknown.
namespace cuvet
{
namespace tensors
{

// An argument either says something of the new tensor, or is a value to fill it with or the like.
inline void read_option(Options &wanted, const c10::TensorOptions &given)
{
    const Options &set = layout_of<Options>(given);
    wanted.type = set.has_type ? set.type : wanted.type;
    wanted.device = set.has_device ? set.device : wanted.device;
    wanted.format = set.format == UNSET ? wanted.format : set.format;
    wanted.is_pinned = set.is_pinned;
}

inline void read_option(Options &wanted, const c10::ScalarType &type)
{
    wanted.type = static_cast<signed char>(type);
}

inline void read_option(Options &wanted, const caffe2::TypeMeta &type)
{
    wanted.type = layout_of<unsigned short>(type);
}

inline void read_option(Options &wanted, const c10::Device &device)
{
    wanted.device = layout_of<Place>(device).device;
}

inline void read_option(Options &wanted, const c10::MemoryFormat &format)
{
    wanted.format = static_cast<signed char>(format);
}

template <class Other>
auto read_option(Options &wanted, const Other &other) -> decltype(void(other.is_cuda() + other.dim()))
{
    wanted.type = __cuvet_tensor_type(&other);
    wanted.device = __cuvet_tensor_device(&other);
}

inline void read_option(Options &, const c10::Scalar &)
{
}

inline void read_option(Options &, const bool &)
{
}

template <class T> auto read_option(Options &wanted, const T &given) -> decltype(void(given.has_value()))
{
    static_assert(!__is_same(typename T::value_type, bool), "whether the memory is pinned is not followed");
    if (given.has_value())
        read_option(wanted, *given);
}

template <class... Given> Options with(Options wanted, const Given &...given)
{
    (read_option(wanted, given), ...);
    return wanted;
}

template <class Result> Result allocate(const c10::IntArrayRef &shape, const Options &wanted)
{
    const List &list = layout_of<List>(shape);
    const Handle made = __cuvet_tensor_new(list.items, list.count, wanted.type, wanted.device, wanted.is_pinned);
    return from_layout<Result>(wanted.format == UNSET ? made : __cuvet_tensor_contiguous(&made, wanted.format));
}

template <class Result, class Self> Result allocate_like(const Self &self, const Options &wanted)
{
    return from_layout<Result>(__cuvet_tensor_like(&self, wanted.type, wanted.device, wanted.is_pinned,
                                                   wanted.format == UNSET ? PRESERVE : wanted.format));
}

template <class Result, class... Given>
CUVET_MODEL("torch::empty torch::zeros torch::ones torch::rand torch::randn "
            "at::empty at::zeros at::ones at::rand at::randn")
Result create(c10::IntArrayRef shape, Given... given)
{
    return allocate<Result>(shape, with(default_options(), given...));
}

// Without a type in the options, that of the value decides.
template <class Result, class... Given>
CUVET_MODEL("torch::full at::full")
Result create_full(c10::IntArrayRef shape, const c10::Scalar &, Given... given)
{
    Options wanted = default_options();
    wanted.type = __cuvet_any();
    return allocate<Result>(shape, with(wanted, given...));
}

template <class Result, class Self, class... Given>
CUVET_MODEL("at::Tensor::new_empty at::Tensor::new_zeros at::Tensor::new_ones at::Tensor::new_full")
Result create_beside(const Self &self, c10::IntArrayRef shape, Given... given)
{
    return allocate<Result>(shape, with(options_of(self), given...));
}

template <class Result, class Self, class... Given>
CUVET_MODEL("torch::empty_like torch::zeros_like torch::ones_like torch::full_like torch::rand_like torch::randn_like "
            "at::empty_like at::zeros_like at::ones_like at::full_like at::rand_like at::randn_like at::clone "
            "at::Tensor::clone at::Tensor::to at::Tensor::toType at::Tensor::type_as")
Result create_like(const Self &self, Given... given)
{
    return allocate_like<Result>(self, with(options_of(self), given...));
}

template <class Self> CUVET_MODEL("at::Tensor::cuda") Self to_gpu(const Self &self)
{
    Options wanted = options_of(self);
    wanted.device = ON_GPU;
    return allocate_like<Self>(self, wanted);
}

template <class Self> CUVET_MODEL("at::Tensor::cpu") Self to_cpu(const Self &self)
{
    Options wanted = options_of(self);
    wanted.device = ON_CPU;
    return allocate_like<Self>(self, wanted);
}

template <class Self>
CUVET_MODEL("at::Tensor::contiguous at::TensorBase::contiguous")
Self contiguous(const Self &self, c10::MemoryFormat format)
{
    return from_layout<Self>(__cuvet_tensor_contiguous(&self, static_cast<int>(format)));
}

// The other handles of a tensor that changes its shape know nothing more of it.
template <class Self, class Format>
CUVET_MODEL("at::Tensor::resize_")
const Self &resize(const Self &self, c10::IntArrayRef shape, Format format)
{
    const Self resized = allocate<Self>(shape, with(options_of(self), format));
    __cuvet_tensor_forget(&self);
    layout_of<Handle>(self) = layout_of<Handle>(resized);
    return self;
}

} // namespace tensors
} // namespace cuvet
