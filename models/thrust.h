// Thrust's algorithms, over pointers, vectors' iterators and counting iterators. Other iterators get no model.
namespace cuvet
{
namespace parallel
{

using sweeps::reads;
using sweeps::writes;

struct OnHost {
    template <class Body> void each(long count, Body body) const
    {
        for (long i = 0; i < count; i++)
            body(i);
    }
};

struct OnDevice {
    cudaStream_t stream;
    bool waits;
    template <class Body> void each(long count, Body body) const
    {
        sweeps::launch(stream, count, body);
        if (waits)
            cudaStreamSynchronize(stream);
    }
};

template <bool> struct Flag {
};

template <class Policy> auto stream_of(const Policy &policy, int) -> decltype(cudaStream_t(policy.stream))
{
    return policy.stream;
}

template <class Policy> cudaStream_t stream_of(const Policy &, long)
{
    return nullptr;
}

template <class Policy> OnHost place_of(const Policy &, Flag<false>)
{
    static_assert(__is_base_of(thrust::system::detail::sequential::execution_policy<Policy>, Policy), "not known");
    return {};
}

template <class Policy> OnDevice place_of(const Policy &policy, Flag<true>)
{
    return {stream_of(policy, 0), !__is_same(Policy, thrust::cuda_cub::par_nosync_t) &&
                                      !__is_same(Policy, thrust::cuda_cub::execute_on_stream_nosync)};
}

template <class Iterator> constexpr bool is_on_host()
{
    return __is_same(typename thrust::iterator_system<Iterator>::type, thrust::host_system_tag);
}

// Calls the algorithm with the place where it runs in front of its arguments.
template <class Algorithm, class Policy, class... Arguments>
auto start(const thrust::detail::execution_policy_base<Policy> &base, Arguments... arguments)
{
    const Flag<__is_base_of(thrust::cuda_cub::execution_policy<Policy>, Policy)> is_cuda;
    return Algorithm::run(place_of(static_cast<const Policy &>(base), is_cuda), arguments...);
}

template <class Algorithm, class Iterator, class... Arguments> auto start(Iterator first, Arguments... arguments)
{
    if constexpr (Algorithm::template is_hosts<Iterator, Arguments...>)
        return Algorithm::run(OnHost{}, first, arguments...);
    else
        return Algorithm::run(OnDevice{nullptr, true}, first, arguments...);
}

template <class T> struct Counter {
    T first;
    T operator[](long i) const
    {
        return static_cast<T>(first + i);
    }
};

template <class Iterator> constexpr bool is_contiguous()
{
    return thrust::is_contiguous_iterator<Iterator>::value;
}

// What can be subscripted in place of the iterator.
template <class Iterator> auto raw(const Iterator &iterator)
{
    using Value = typename thrust::iterator_traits<Iterator>::value_type;
    if constexpr (is_contiguous<Iterator>()) {
        return layout_of<Value *>(iterator);
    } else {
        static_assert(__is_integral(typename Iterator::base_type), "not a counting iterator");
        return layout_of<Counter<Value>>(iterator);
    }
}

template <class Iterator> long count_of(const Iterator &first, const Iterator &last)
{
    if constexpr (is_contiguous<Iterator>())
        return raw(last) - raw(first);
    else
        return static_cast<long>(raw(last).first) - static_cast<long>(raw(first).first);
}

template <class Iterator> Iterator advanced(const Iterator &iterator, long count)
{
    if constexpr (__is_pointer(Iterator))
        return iterator + count;
    else if constexpr (is_contiguous<Iterator>())
        return from_layout<Iterator>(raw(iterator) + count);
    else
        return from_layout<Iterator>(raw(iterator)[count]);
}

template <class Iterator, class T>
CUVET_MODEL("thrust::counting_iterator::counting_iterator")
void count_from(Iterator &self, T first)
{
    static_assert(__is_integral(T), "a copy");
    layout_of<T>(self) = first;
}

template <class Iterator, class T> CUVET_MODEL("thrust::make_counting_iterator") Iterator counting(T first)
{
    static_assert(__is_integral(T), "not a number");
    return from_layout<Iterator>(first);
}

template <class Iterator, class Base, class Count>
CUVET_MODEL("thrust::operator+")
Iterator plus(const Base &iterator, Count count)
{
    return advanced(static_cast<const Iterator &>(iterator), count);
}

// Without a policy, an algorithm runs on the host when its iterators are the host's. The first one tells, unless it
// only counts.
struct ByFirst {
    template <class First, class...> static constexpr bool is_hosts = is_on_host<First>();
};

struct ByThird {
    template <class First, class, class Third, class...>
    static constexpr bool is_hosts = is_on_host<First>() || is_on_host<Third>();
};

struct ForEach : ByFirst {
    template <class Place, class In, class Function> static In run(Place place, In first, In last, Function function)
    {
        place.each(count_of(first, last), [items = raw(first), function](long i) mutable { function(items[i]); });
        return last;
    }
};

struct Fill : ByFirst {
    template <class Place, class Out, class T> static Out run(Place place, Out first, Out last, T value)
    {
        place.each(count_of(first, last), [items = raw(first), value](long i) { items[i] = value; });
        return last;
    }
};

// The form that takes a count in place of the end.
template <class Algorithm> struct Counted : ByFirst {
    template <class Place, class In, class Count, class Last>
    static auto run(Place place, In first, Count count, Last last)
    {
        return Algorithm::run(place, first, advanced(first, count), last);
    }
};

struct Sequence : ByFirst {
    template <class Place, class Out, class T = long>
    static void run(Place place, Out first, Out last, T start = 0, T step = 1)
    {
        place.each(count_of(first, last), [items = raw(first), start, step](long i) { items[i] = start + step * i; });
    }
};

struct Tabulate : ByFirst {
    template <class Place, class Out, class Function>
    static void run(Place place, Out first, Out last, Function function)
    {
        place.each(count_of(first, last), [items = raw(first), function](long i) mutable { items[i] = function(i); });
    }
};

struct Transform : ByThird {
    template <class Place, class In, class Out, class Function>
    static Out run(Place place, In first, In last, Out result, Function function)
    {
        place.each(count_of(first, last),
                   [in = raw(first), out = raw(result), function](long i) mutable { out[i] = function(in[i]); });
        return advanced(result, count_of(first, last));
    }

    template <class Place, class In, class Other, class Out, class Function>
    static Out run(Place place, In first, In last, Other other, Out result, Function function)
    {
        place.each(count_of(first, last), [left = raw(first), right = raw(other), out = raw(result),
                                           function](long i) mutable { out[i] = function(left[i], right[i]); });
        return advanced(result, count_of(first, last));
    }
};

// Any two places may take part, as in cudaMemcpy.
struct Copy : ByFirst {
    template <class T> static void move_bytes(OnHost, T *target, const T *source, long count)
    {
        cudaMemcpy(target, source, count * sizeof(T), cudaMemcpyDefault);
    }

    template <class T> static void move_bytes(OnDevice place, T *target, const T *source, long count)
    {
        cudaMemcpyAsync(target, source, count * sizeof(T), cudaMemcpyDefault, place.stream);
        if (place.waits)
            cudaStreamSynchronize(place.stream);
    }

    template <class Place, class In, class Out> static Out run(Place place, In first, In last, Out result)
    {
        static_assert(__is_trivially_copyable(typename thrust::iterator_traits<In>::value_type), "it runs code");
        move_bytes(place, raw(result), raw(first), count_of(first, last));
        return advanced(result, count_of(first, last));
    }
};

struct Gather : ByThird {
    template <class Place, class Map, class In, class Out>
    static Out run(Place place, Map first, Map last, In source, Out result)
    {
        place.each(count_of(first, last),
                   [map = raw(first), in = raw(source), out = raw(result)](long i) { out[i] = in[map[i]]; });
        return advanced(result, count_of(first, last));
    }
};

struct Scatter : ByThird {
    template <class Place, class In, class Map, class Out>
    static void run(Place place, In first, In last, Map places, Out result)
    {
        place.each(count_of(first, last),
                   [in = raw(first), map = raw(places), out = raw(result)](long i) { out[map[i]] = in[i]; });
    }
};

// An operator of the user's could touch other memory, so the rest takes none but Thrust's own.
template <class T> struct Operator {
    static constexpr bool is_plain = __is_arithmetic(T);
};
template <class T> struct Operator<thrust::plus<T>> : Operator<T> {
};
template <class T> struct Operator<thrust::multiplies<T>> : Operator<T> {
};
template <class T> struct Operator<thrust::maximum<T>> : Operator<T> {
};
template <class T> struct Operator<thrust::minimum<T>> : Operator<T> {
};
template <class T> struct Operator<thrust::less<T>> : Operator<T> {
};
template <class T> struct Operator<thrust::greater<T>> : Operator<T> {
};

template <class In, class... Rest> constexpr bool are_plain()
{
    return (Operator<typename thrust::iterator_traits<In>::value_type>::is_plain && ... && Operator<Rest>::is_plain);
}

// It needs its result, so it waits under any policy.
struct Reduce : ByFirst {
    template <class Place, class In, class... Rest> static long run(Place place, In first, In last, Rest...)
    {
        static_assert(are_plain<In, Rest...>(), "it runs the user's code");
        if constexpr (__is_same(Place, OnDevice))
            place.waits = true;
        place.each(count_of(first, last), reads(raw(first)));
        return __cuvet_any();
    }
};

struct Scan : ByThird {
    template <class Place, class In, class Out, class... Rest>
    static Out run(Place place, In first, In last, Out result, Rest...)
    {
        static_assert(are_plain<In, Rest...>(), "it runs the user's code");
        place.each(count_of(first, last), reads(raw(first)));
        place.each(count_of(first, last), writes(raw(result)));
        return advanced(result, count_of(first, last));
    }
};

struct ExclusiveScan : ByThird {
    template <class Place, class In, class Out, class... Rest>
    static Out run(Place place, In first, In last, Out result, Rest...)
    {
        static_assert(are_plain<In, Rest...>(), "it runs the user's code");
        place.each(count_of(first, last), sweeps::reads_exclusively(raw(first), raw(result), count_of(first, last)));
        place.each(count_of(first, last), writes(raw(result)));
        return advanced(result, count_of(first, last));
    }
};

struct Sort : ByFirst {
    template <class Place, class In, class... Rest> static void run(Place place, In first, In last, Rest... rest)
    {
        Scan::run(place, first, last, first, rest...);
    }
};

struct SortByKey : ByFirst {
    template <class Place, class In, class Values, class... Rest>
    static void run(Place place, In first, In last, Values values, Rest... rest)
    {
        Sort::run(place, first, last, rest...);
        place.each(count_of(first, last), reads(raw(values)));
        place.each(count_of(first, last), writes(raw(values)));
    }
};

// clang-format off
template <class R, class... A> CUVET_MODEL("thrust::for_each") R for_each(A... a) { return start<ForEach>(a...); }
template <class R, class... A> CUVET_MODEL("thrust::for_each_n") R for_each_n(A... a) { return start<Counted<ForEach>>(a...); }
template <class... A> CUVET_MODEL("thrust::fill") void fill(A... a) { start<Fill>(a...); }
template <class R, class... A> CUVET_MODEL("thrust::fill_n") R fill_n(A... a) { return start<Counted<Fill>>(a...); }
template <class... A> CUVET_MODEL("thrust::sequence") void sequence(A... a) { start<Sequence>(a...); }
template <class... A> CUVET_MODEL("thrust::tabulate") void tabulate(A... a) { start<Tabulate>(a...); }
template <class R, class... A> CUVET_MODEL("thrust::transform") R transform(A... a) { return start<Transform>(a...); }
template <class R, class... A> CUVET_MODEL("thrust::copy") R copy(A... a) { return start<Copy>(a...); }
template <class R, class... A> CUVET_MODEL("thrust::copy_n") R copy_n(A... a) { return start<Counted<Copy>>(a...); }
template <class R, class... A> CUVET_MODEL("thrust::gather") R gather(A... a) { return start<Gather>(a...); }
template <class... A> CUVET_MODEL("thrust::scatter") void scatter(A... a) { start<Scatter>(a...); }
template <class R, class... A> CUVET_MODEL("thrust::reduce thrust::count") R reduce(A... a) { return start<Reduce>(a...); }
template <class R, class... A> CUVET_MODEL("thrust::inclusive_scan") R scan(A... a) { return start<Scan>(a...); }
template <class R, class... A> CUVET_MODEL("thrust::exclusive_scan") R exclusive_scan(A... a) { return start<ExclusiveScan>(a...); }
template <class... A> CUVET_MODEL("thrust::sort thrust::stable_sort") void sort(A... a) { start<Sort>(a...); }
template <class... A> CUVET_MODEL("thrust::sort_by_key thrust::stable_sort_by_key") void sort_by_key(A... a) { start<SortByKey>(a...); }
// clang-format on

} // namespace parallel
} // namespace cuvet
