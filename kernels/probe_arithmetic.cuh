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
