// PyTorch's views of a tensor, and the operations that change one in place.
namespace cuvet
{
namespace tensors
{

template <class Self>
CUVET_MODEL("at::Tensor::view at::Tensor::reshape at::reshape")
Self reshape(const Self &self, c10::IntArrayRef shape)
{
    const List &list = layout_of<List>(shape);
    return from_layout<Self>(__cuvet_tensor_reshape(&self, list.items, list.count));
}

template <class Self>
CUVET_MODEL("at::Tensor::view_as at::Tensor::reshape_as")
Self reshape_as(const Self &self, const Self &other)
{
    return from_layout<Self>(__cuvet_tensor_reshape(&self, __cuvet_tensor_sizes(&other), __cuvet_tensor_rank(&other)));
}

template <class Self>
CUVET_MODEL("at::Tensor::flatten at::flatten")
Self flatten(const Self &self, long first, long last)
{
    const long whole[] = {-1};
    return from_layout<Self>(first == 0 && last == -1 ? __cuvet_tensor_reshape(&self, whole, 1)
                                                      : __cuvet_any_pointer());
}

template <class Self>
CUVET_MODEL("at::Tensor::transpose at::transpose")
Self transpose(const Self &self, long first, long second)
{
    return from_layout<Self>(__cuvet_tensor_transpose(&self, first, second));
}

template <class Self> CUVET_MODEL("at::Tensor::t at::t") Self transpose_matrix(const Self &self)
{
    require(__cuvet_tensor_rank(&self) <= 2);
    return transpose(self, 0, -1);
}

template <class Self>
CUVET_MODEL("at::Tensor::permute at::permute")
Self permute(const Self &self, c10::IntArrayRef order)
{
    const List &list = layout_of<List>(order);
    return from_layout<Self>(__cuvet_tensor_permute(&self, list.items, list.count));
}

template <class Self, class Optional>
CUVET_MODEL("at::Tensor::slice at::slice")
Self slice(const Self &self, long axis, Optional start, Optional end, long step)
{
    return from_layout<Self>(
        __cuvet_tensor_slice(&self, axis, start.has_value() ? *start : 0, end.has_value() ? *end : __LONG_MAX__, step));
}

template <class Self>
CUVET_MODEL("at::Tensor::narrow at::narrow")
Self narrow(const Self &self, long axis, long start, long length)
{
    const long size = __cuvet_tensor_size(&self, axis), first = start < 0 ? start + size : start;
    require(first >= 0 && length >= 0 && first + length <= size);
    return from_layout<Self>(__cuvet_tensor_slice(&self, axis, first, first + length, 1));
}

template <class Self> CUVET_MODEL("at::Tensor::select at::select") Self pick(const Self &self, long axis, long index)
{
    return from_layout<Self>(__cuvet_tensor_select(&self, axis, index));
}

template <class Self> CUVET_MODEL("at::Tensor::operator[]") Self pick_first(const Self &self, long index)
{
    return pick(self, 0, index);
}

template <class Self> CUVET_MODEL("at::Tensor::unsqueeze at::unsqueeze") Self unsqueeze(const Self &self, long axis)
{
    return from_layout<Self>(__cuvet_tensor_unsqueeze(&self, axis));
}

template <class Self> CUVET_MODEL("at::Tensor::detach at::detach") Self same(const Self &self)
{
    return from_layout<Self>(layout_of<Handle>(self));
}

template <class Self, class... Given>
CUVET_MODEL("at::Tensor::zero_ at::Tensor::fill_ at::Tensor::copy_")
Self &overwrite(const Self &self, Given...)
{
    __cuvet_forget_beyond(&self);
    return const_cast<Self &>(self);
}

template <class Result, class Self, class... Given>
CUVET_MODEL("at::Tensor::resize_as_ at::Tensor::transpose_ at::Tensor::t_ at::Tensor::squeeze_ at::Tensor::unsqueeze_ "
            "at::Tensor::set_ at::Tensor::as_strided_ at::Tensor::swapaxes_ at::Tensor::swapdims_ "
            "at::Tensor::set_data")
Result reshape_in_place(const Self &self, Given...)
{
    __cuvet_tensor_forget(&self);
    layout_of<Handle>(self) = __cuvet_any_pointer();
    return static_cast<Result>(const_cast<Self &>(self));
}

} // namespace tensors
} // namespace cuvet
