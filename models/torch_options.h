// c10::TensorOptions, and the comparisons of element types and of shapes.
namespace cuvet
{
namespace tensors
{

// The type of an argument says which member it sets.
template <class T> auto set_option(Options &options, const T &given) -> decltype(void(given.has_value()));

inline void set_option(Options &options, c10::ScalarType type)
{
    options.type = static_cast<signed char>(type);
    options.has_type = true;
}

inline void set_option(Options &options, const caffe2::TypeMeta &type)
{
    set_option(options, static_cast<c10::ScalarType>(layout_of<unsigned short>(type)));
}

inline void set_option(Options &options, c10::DeviceType device, long = 0)
{
    options.device = static_cast<signed char>(device);
    options.has_device = true;
}

inline void set_option(Options &options, const c10::Device &device)
{
    set_option(options, static_cast<c10::DeviceType>(layout_of<Place>(device).device));
}

inline void set_option(Options &options, c10::MemoryFormat format)
{
    options.format = static_cast<signed char>(format);
}

inline void set_option(Options &, c10::Layout)
{
}

template <class T> auto set_option(Options &options, const T &given) -> decltype(void(given.has_value()))
{
    if (given.has_value())
        set_option(options, *given);
}

inline void set_option(Options &)
{
}

template <class Self, class... Given>
CUVET_MODEL("c10::TensorOptions::TensorOptions")
void start(Self &self, Given... given)
{
    Options options = default_options();
    set_option(options, given...);
    layout_of<Options>(self) = options;
}

template <class Self, class First, class... Given>
CUVET_MODEL("c10::TensorOptions::dtype c10::TensorOptions::device c10::TensorOptions::layout "
            "c10::TensorOptions::memory_format")
Self change(const Self &self, First first, Given... given)
{
    Options options = layout_of<Options>(self);
    set_option(options, first, given...);
    return from_layout<Self>(options);
}

template <class Result, class Given>
CUVET_MODEL("c10::dtype c10::device c10::layout c10::memory_format")
Result only(Given given)
{
    Options options = default_options();
    set_option(options, given);
    return from_layout<Result>(options);
}

template <class Self, class Given> CUVET_MODEL("c10::TensorOptions::requires_grad") Self keep(const Self &self, Given)
{
    return from_layout<Self>(layout_of<Options>(self));
}

template <class Self, class Given>
CUVET_MODEL("c10::TensorOptions::pinned_memory")
Self pin(const Self &self, Given given)
{
    Options options = layout_of<Options>(self);
    options.is_pinned = given.has_value() && *given;
    return from_layout<Self>(options);
}

inline int code_of(c10::ScalarType type)
{
    return static_cast<int>(type);
}

inline int code_of(const caffe2::TypeMeta &type)
{
    return layout_of<unsigned short>(type);
}

template <class Given>
CUVET_MODEL("c10::typeMetaToScalarType caffe2::TypeMeta::toScalarType")
c10::ScalarType scalar_type(Given type)
{
    return static_cast<c10::ScalarType>(code_of(type));
}

template <class Self> CUVET_MODEL("c10::TensorOptions::dtype") caffe2::TypeMeta chosen_type(const Self &self)
{
    return from_layout<caffe2::TypeMeta>(static_cast<unsigned short>(layout_of<Options>(self).type));
}

template <class Result> CUVET_MODEL("c10::scalarTypeToTypeMeta") Result meta_of(c10::ScalarType type)
{
    return from_layout<Result>(static_cast<unsigned short>(type));
}

template <class A, class B> auto are_equal(const A &a, const B &b) -> decltype(code_of(a) == code_of(b))
{
    return code_of(a) == code_of(b);
}

inline bool are_equal(c10::IntArrayRef a, c10::IntArrayRef b)
{
    const List &left = layout_of<List>(a), &right = layout_of<List>(b);
    return __cuvet_same_sizes(left.items, left.count, right.items, right.count);
}

template <class A, class B>
CUVET_MODEL("c10::operator== caffe2::operator== c10::ArrayRef::equals c10::HeaderOnlyArrayRef::equals")
bool equal(A a, B b)
{
    return are_equal(a, b);
}

template <class A, class B> CUVET_MODEL("c10::operator!= caffe2::operator!=") bool differ(A a, B b)
{
    return !are_equal(a, b);
}

template <class Self>
CUVET_MODEL("at::Tensor::is_same_size at::is_same_size")
bool same_size(const Self &a, const Self &b)
{
    return __cuvet_same_sizes(__cuvet_tensor_sizes(&a), __cuvet_tensor_rank(&a), __cuvet_tensor_sizes(&b),
                              __cuvet_tensor_rank(&b));
}

} // namespace tensors
} // namespace cuvet
