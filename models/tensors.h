// What the models of PyTorch are written over. engine/api/tensor*.c give the intrinsics their meaning. `tensor` is the
// address of a handle, and an axis counts from the back when it is negative.
namespace cuvet
{
namespace tensors
{

using Handle = const void *;

// The values of c10::DeviceType and c10::MemoryFormat.
enum { ON_CPU, ON_GPU };
enum { UNSET = -1, CONTIGUOUS, PRESERVE };

extern "C" {
long __cuvet_tensor_rank(const void *tensor);
long __cuvet_tensor_count(const void *tensor);
long __cuvet_tensor_size(const void *tensor, long axis);
long __cuvet_tensor_stride(const void *tensor, long axis);
const long *__cuvet_tensor_sizes(const void *tensor);
const long *__cuvet_tensor_strides(const void *tensor);
long __cuvet_tensor_element_bytes(const void *tensor);
signed char __cuvet_tensor_type(const void *tensor);
signed char __cuvet_tensor_device(const void *tensor);
bool __cuvet_tensor_is_contiguous(const void *tensor, int format);
void *__cuvet_tensor_data(const void *tensor);
bool __cuvet_same_sizes(const long *left, long left_rank, const long *right, long right_rank);

Handle __cuvet_tensor_new(const long *sizes, long rank, int type, int device, bool is_pinned);
Handle __cuvet_tensor_like(const void *tensor, int type, int device, bool is_pinned, int format);
Handle __cuvet_tensor_contiguous(const void *tensor, int format);
Handle __cuvet_tensor_reshape(const void *tensor, const long *sizes, long rank);
Handle __cuvet_tensor_transpose(const void *tensor, long first, long second);
Handle __cuvet_tensor_permute(const void *tensor, const long *order, long rank);
Handle __cuvet_tensor_slice(const void *tensor, long axis, long start, long end, long step);
Handle __cuvet_tensor_select(const void *tensor, long axis, long index);
Handle __cuvet_tensor_unsqueeze(const void *tensor, long axis);
// From here on, no handle of this tensor tells its shape.
void __cuvet_tensor_forget(const void *tensor);
}

// c10::IntArrayRef.
struct List {
    const long *items;
    long count;
};

// c10::Device.
struct Place {
    signed char device, index;
};

// The models' own layout of c10::TensorOptions, which only they read.
struct Options {
    signed char type, device, format;
    bool has_type, has_device, is_pinned;
};

inline Options default_options()
{
    const signed char float_type = 6;
    return {float_type, ON_CPU, UNSET, false, false, false};
}

template <class Tensor> Options options_of(const Tensor &tensor)
{
    return {__cuvet_tensor_type(&tensor), __cuvet_tensor_device(&tensor), UNSET, true, true, false};
}

} // namespace tensors
} // namespace cuvet
