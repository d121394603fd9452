// The standard algorithms that programs set up sizes and tables with, over arrays and vectors.
namespace cuvet
{
namespace algorithms
{

// A vector's iterator is a pointer to the analysis. Other iterators have no `base`, or none that is a pointer.
template <class T> T *raw(T *pointer)
{
    return pointer;
}

template <template <class, class> class Iterator, class T, class Container> T *raw(const Iterator<T *, Container> &at)
{
    static_assert(__is_same(decltype(at.base()), T *const &), "not a vector's iterator");
    return layout_of<T *>(at);
}

template <class Iterator> Iterator advanced(Iterator iterator, long count)
{
    layout_of<decltype(raw(iterator))>(iterator) = raw(iterator) + count;
    return iterator;
}

template <class Out, class Count, class T> CUVET_MODEL("std::fill_n") Out fill_n(Out first, Count count, const T &value)
{
    const auto items = raw(first);
    for (long i = 0; i < static_cast<long>(count); i++)
        items[i] = value;
    return advanced(first, count > 0 ? count : 0);
}

template <class Out, class T> CUVET_MODEL("std::fill") void fill(Out first, Out last, const T &value)
{
    algorithms::fill_n(first, raw(last) - raw(first), value);
}

template <class Out, class T> CUVET_MODEL("std::iota") void iota(Out first, Out last, T value)
{
    const auto items = raw(first);
    const long count = raw(last) - items;
    for (long i = 0; i < count; i++)
        items[i] = value + static_cast<T>(i);
}

template <class Out, class Function> CUVET_MODEL("std::generate") void generate(Out first, Out last, Function function)
{
    const auto items = raw(first);
    const long count = raw(last) - items;
    for (long i = 0; i < count; i++)
        items[i] = function();
}

template <class T> void move_bytes(T *target, const T *source, long count)
{
    static_assert(__is_trivially_copyable(T), "copying runs code");
    __builtin_memmove(target, source, count * sizeof(T));
}

template <class In, class Out> CUVET_MODEL("std::copy") Out copy(In first, In last, Out result)
{
    algorithms::move_bytes(raw(result), raw(first), raw(last) - raw(first));
    return advanced(result, raw(last) - raw(first));
}

template <class In, class Out, class Function>
CUVET_MODEL("std::transform")
Out transform(In first, In last, Out result, Function function)
{
    const auto in = raw(first);
    const auto out = raw(result);
    const long count = raw(last) - in;
    for (long i = 0; i < count; i++)
        out[i] = function(in[i]);
    return advanced(result, count);
}

template <class In, class T, class Function>
CUVET_MODEL("std::accumulate")
T fold(In first, In last, T total, Function function)
{
    const auto items = raw(first);
    const long count = raw(last) - items;
    for (long i = 0; i < count; i++)
        total = function(total, items[i]);
    return total;
}

template <class In, class T> CUVET_MODEL("std::accumulate") T sum(In first, In last, T total)
{
    return algorithms::fold(first, last, total,
                            [](const T &left, const decltype(*raw(first)) right) { return left + right; });
}

template <class In, class Out> CUVET_MODEL("std::partial_sum") Out partial_sum(In first, In last, Out result)
{
    const auto in = raw(first);
    const auto out = raw(result);
    const long count = raw(last) - in;
    for (long i = 0; i < count; i++)
        out[i] = i ? out[i - 1] + in[i] : in[i];
    return advanced(result, count);
}

template <class In, class Out, class T>
CUVET_MODEL("std::exclusive_scan")
Out exclusive_scan(In first, In last, Out result, T total)
{
    const auto in = raw(first);
    const auto out = raw(result);
    const long count = raw(last) - in;
    for (long i = 0; i < count; i++) {
        const T next = total + in[i];
        out[i] = total;
        total = next;
    }
    return advanced(result, count);
}

template <class In> CUVET_MODEL("std::reverse") void reverse(In first, In last)
{
    const auto items = raw(first);
    static_assert(__is_trivially_copyable(__remove_reference_t(decltype(*items))), "swapping runs code");
    const long count = raw(last) - items;
    for (long i = 0; i < count / 2; i++) {
        const auto kept = items[i];
        items[i] = items[count - 1 - i];
        items[count - 1 - i] = kept;
    }
}

template <class In, class Function> CUVET_MODEL("std::count_if") long count_if(In first, In last, Function function)
{
    const auto items = raw(first);
    const long count = raw(last) - items;
    long found = 0;
    for (long i = 0; i < count; i++)
        if (function(items[i]))
            found++;
    return found;
}

template <class In, class T> CUVET_MODEL("std::count") long count(In first, In last, const T &value)
{
    return algorithms::count_if(first, last, [&](const decltype(*raw(first)) item) { return item == value; });
}

template <class In, class Function> CUVET_MODEL("std::all_of") bool all_of(In first, In last, Function function)
{
    const auto items = raw(first);
    const long count = raw(last) - items;
    for (long i = 0; i < count; i++)
        if (!function(items[i]))
            return false;
    return true;
}

template <class In, class Other> CUVET_MODEL("std::equal") bool equal(In first, In last, Other other)
{
    const auto left = raw(first);
    const auto right = raw(other);
    const long count = raw(last) - left;
    for (long i = 0; i < count; i++)
        if (!(left[i] == right[i]))
            return false;
    return true;
}

template <bool IS_MAX, class In> In extreme(In first, In last)
{
    const auto items = raw(first);
    const long count = raw(last) - items;
    long best = 0;
    for (long i = 1; i < count; i++)
        if (IS_MAX ? items[best] < items[i] : items[i] < items[best])
            best = i;
    return advanced(first, best);
}

template <class In> CUVET_MODEL("std::max_element") In largest(In first, In last)
{
    return extreme<true>(first, last);
}

template <class In> CUVET_MODEL("std::min_element") In smallest(In first, In last)
{
    return extreme<false>(first, last);
}

} // namespace algorithms
} // namespace cuvet
