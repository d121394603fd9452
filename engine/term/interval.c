#include "engine/term/interval.h"

Wide wide_gcd(Wide a, Wide b)
{
    a = wide_abs(a);
    b = wide_abs(b);
    while (a && b > 1) {
        const Wide rest = (a | b) >> 64 ? a % b : (Wide)((uint64_t)a % (uint64_t)b);
        a = b;
        b = rest;
    }
    return a && b ? 1 : a | b;
}

Wide wide_floor_div(Wide value, Wide divisor)
{
    const Wide quotient =
        value == (int64_t)value && divisor == (int64_t)divisor ? (int64_t)value / (int64_t)divisor : value / divisor;
    return quotient - (quotient * divisor > value);
}

static bool is_infinite(Wide a)
{
    return wide_abs(a) >= WIDE_INFINITY;
}

// A low bound never becomes +infinity, nor a high bound -infinity, so sums of bounds keep their meaning.
static Interval saturated(Wide low, Wide high)
{
    return (Interval){wide_max(wide_min(low, WIDE_INFINITY - 1), -WIDE_INFINITY),
                      wide_min(wide_max(high, 1 - WIDE_INFINITY), WIDE_INFINITY)};
}

Interval interval_of_type(int bits, bool is_signed)
{
    const Wide size = (Wide)1 << bits;
    return is_signed ? (Interval){-size / 2, size / 2 - 1} : (Interval){0, size - 1};
}

Interval interval_add(Interval a, Interval b)
{
    return saturated(is_infinite(a.low) || is_infinite(b.low) ? -WIDE_INFINITY : a.low + b.low,
                     is_infinite(a.high) || is_infinite(b.high) ? WIDE_INFINITY : a.high + b.high);
}

Interval interval_mul(Interval a, Interval b)
{
    if (b.low == b.high && b.low == (int32_t)b.low && a.low == (int64_t)a.low && a.high == (int64_t)a.high) {
        const Wide p = (Wide)(int64_t)a.low * (int64_t)b.low, q = (Wide)(int64_t)a.high * (int64_t)b.low;
        return (Interval){wide_min(p, q), wide_max(p, q)};
    }
    const Wide p = wide_mul(a.low, b.low), q = wide_mul(a.low, b.high);
    const Wide r = wide_mul(a.high, b.low), s = wide_mul(a.high, b.high);
    return saturated(wide_min(wide_min(p, q), wide_min(r, s)), wide_max(wide_max(p, q), wide_max(r, s)));
}

Interval interval_div(Interval a, Interval divisor)
{
    const Interval zero = {0, 0};
    if (divisor.high < 1)
        return zero;
    const Wide least = wide_max(divisor.low, 1);
    const Interval quotient = {
        is_infinite(a.low) ? a.low : wide_floor_div(a.low, a.low < 0 ? least : divisor.high),
        is_infinite(a.high) ? a.high : wide_floor_div(a.high, a.high < 0 ? divisor.high : least),
    };
    return divisor.low < 1 ? interval_hull(quotient, zero) : quotient;
}

Interval interval_mod(Interval a, Interval divisor)
{
    if (divisor.high < 1)
        return (Interval){0, 0};
    if (interval_is_point(divisor))
        return interval_wrap(a, (Interval){0, divisor.low - 1});
    const Wide largest = is_infinite(divisor.high) ? divisor.high : divisor.high - 1;
    return (Interval){0, a.low >= 0 ? wide_min(a.high, largest) : largest};
}

Interval interval_wrap(Interval a, Interval type)
{
    if (interval_within(a, type))
        return a;
    if (is_infinite(a.low) || is_infinite(a.high))
        return type;
    const Wide size = type.high - type.low + 1;
    const Wide shift = wide_floor_div(a.low - type.low, size) * size;
    return a.high - shift <= type.high ? (Interval){a.low - shift, a.high - shift} : type;
}

Interval interval_bitwise(char operation, Interval a, Interval b)
{
    if (interval_is_point(a) && interval_is_point(b)) {
        const Wide value = operation == '&' ? a.low & b.low : operation == '|' ? a.low | b.low : a.low ^ b.low;
        return (Interval){value, value};
    }
    if (operation == '&' && (a.low >= 0 || b.low >= 0))
        return (Interval){0, wide_min(a.low >= 0 ? a.high : b.high, b.low >= 0 ? b.high : a.high)};
    const Interval both = interval_hull(a, b);
    Wide size = 1;
    while (size < WIDE_INFINITY && (size <= both.high || -size > both.low))
        size *= 2;
    if (size == WIDE_INFINITY)
        return INTERVAL_ALL;
    if (both.low < 0)
        return (Interval){-size, size - 1};
    return (Interval){operation == '|' ? wide_max(a.low, b.low) : 0, wide_min(size - 1, a.high + b.high)};
}
