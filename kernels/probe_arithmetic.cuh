// Probes for integer arithmetic: the exact result against the type that has to hold it.
#ifndef CUVET_KERNELS_PROBE_ARITHMETIC_CUH
#define CUVET_KERNELS_PROBE_ARITHMETIC_CUH

#include "probe_record.cuh"

#include <type_traits>

namespace cuvet
{

template <class T> CUVET_ANYWHERE void check_fit(__int128 exact, long long left, long long right, char operation)
{
    if (reach() && std::is_integral<T>::value && exact != (__int128)(T)exact)
        fault(WRAPPED, left, right, (long long)(T)exact, (long long)sizeof(T) << 8 | operation);
}

// The optimiser may compute a signed overflow in a wider type, so the operands are judged and not the result.
class Arithmetic
{
  public:
    template <class T> CUVET_ANYWHERE T left(T value)
    {
        left_ = value;
        return value;
    }
    template <class T> CUVET_ANYWHERE T &target(T &variable)
    {
        left_ = variable;
        return variable;
    }
    template <class T> CUVET_ANYWHERE T right(T value)
    {
        right_ = value;
        return value;
    }
    template <class T> CUVET_ANYWHERE T result(char operation, T value) const
    {
        __int128 exact = operation == '+'   ? left_ + right_
                         : operation == '-' ? left_ - right_
                         : operation == '*' ? left_ * right_
                                            : left_ * ((__int128)1 << (right_ & 63));
        check_fit<T>(exact, (long long)left_, (long long)right_, operation);
        return value;
    }

  private:
    __int128 left_ = 0, right_ = 0;
};

// A macro's argument. It passes through the macro's arithmetic, and judges each use of one operator.
template <char OPERATION, class T> struct Watched {
    T value;

    CUVET_ANYWHERE operator T() const
    {
        return value;
    }
};

template <char OPERATION, class T, class = typename std::enable_if<std::is_integral<T>::value>::type>
CUVET_ANYWHERE Watched<OPERATION, T> watched(T value)
{
    return {value};
}
template <char OPERATION, class T,
          class = typename std::enable_if<!std::is_integral<typename std::decay<T>::type>::value>::type>
CUVET_ANYWHERE T &&watched(T &&other)
{
    return static_cast<T &&>(other);
}

#define CUVET_WATCH(op)                                                                                             \
    template <char OPERATION, class L, class R,                                                                     \
              class = typename std::enable_if<std::is_integral<L>::value && std::is_integral<R>::value>::type>      \
    CUVET_ANYWHERE auto operator op(Watched<OPERATION, L> left, Watched<OPERATION, R> right)                        \
        ->Watched<OPERATION, decltype(L() op R())>                                                                  \
    {                                                                                                               \
        Arithmetic sum;                                                                                             \
        auto value = sum.left(left.value) op sum.right(right.value);                                                \
        return {OPERATION == #op[0] ? sum.result(OPERATION, value) : value};                                        \
    }                                                                                                               \
    template <char OPERATION, class L, class R>                                                                     \
    CUVET_ANYWHERE auto operator op(Watched<OPERATION, L> left, R right)                                            \
        ->decltype(left op Watched<OPERATION, typename std::enable_if<std::is_integral<R>::value, R>::type>{right}) \
    {                                                                                                               \
        return left op Watched<OPERATION, R>{right};                                                                \
    }                                                                                                               \
    template <char OPERATION, class L, class R>                                                                     \
    CUVET_ANYWHERE auto operator op(L left, Watched<OPERATION, R> right)                                            \
        ->decltype(Watched<OPERATION, typename std::enable_if<std::is_integral<L>::value, L>::type>{left} op right) \
    {                                                                                                               \
        return Watched<OPERATION, L>{left} op right;                                                                \
    }
CUVET_WATCH(+)
CUVET_WATCH(-)
CUVET_WATCH(*)
CUVET_WATCH(<<)
#undef CUVET_WATCH

// Learns the type that its value is converted to, whether a cast is written or not.
struct Narrowed {
    __int128 value;

    template <class T, class = typename std::enable_if<std::is_arithmetic<T>::value>::type>
    CUVET_ANYWHERE operator T() const
    {
        check_fit<T>(value, (long long)value, 0, '=');
        return (T)value;
    }
};

} // namespace cuvet

#endif
