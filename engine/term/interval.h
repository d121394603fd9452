// Closed ranges of mathematical integers. Every operation is exact on single values.
#ifndef CUVET_ENGINE_INTERVAL_H
#define CUVET_ENGINE_INTERVAL_H

#include <stdbool.h>
#include <stdint.h>

__extension__ typedef __int128 Wide;

// A bound of this size stands for "no bound".
#define WIDE_INFINITY ((Wide)1 << 120)

typedef struct {
    Wide low, high;
} Interval;

#define INTERVAL_ALL ((Interval){-WIDE_INFINITY, WIDE_INFINITY})

static inline Wide wide_min(Wide a, Wide b)
{
    return a < b ? a : b;
}

static inline Wide wide_max(Wide a, Wide b)
{
    return a > b ? a : b;
}

static inline Wide wide_abs(Wide a)
{
    return a < 0 ? -a : a;
}

static inline Wide interval_clamp(Wide value, Interval range)
{
    return wide_max(wide_min(value, range.high), range.low);
}

static inline bool interval_is_point(Interval a)
{
    return a.low == a.high && wide_abs(a.low) < WIDE_INFINITY;
}

static inline bool interval_within(Interval inner, Interval outer)
{
    return inner.low >= outer.low && inner.high <= outer.high;
}

static inline Interval interval_hull(Interval a, Interval b)
{
    return (Interval){wide_min(a.low, b.low), wide_max(a.high, b.high)};
}

Wide wide_gcd(Wide a, Wide b);
// Rounds down; `divisor` is positive.
Wide wide_floor_div(Wide value, Wide divisor);
// Saturates at WIDE_INFINITY.
static inline Wide wide_mul(Wide a, Wide b)
{
    Wide product;
    if (__builtin_mul_overflow(a, b, &product) || product >= WIDE_INFINITY || product <= -WIDE_INFINITY)
        return (a < 0) == (b < 0) ? WIDE_INFINITY : -WIDE_INFINITY;
    return product;
}

Interval interval_of_type(int bits, bool is_signed);
Interval interval_add(Interval a, Interval b);
Interval interval_mul(Interval a, Interval b);
// Division rounds down. Quotient and remainder are 0 when the divisor is not positive.
Interval interval_div(Interval a, Interval divisor);
Interval interval_mod(Interval a, Interval divisor);
Interval interval_wrap(Interval a, Interval type);
// `operation` is '&', '|' or '^', on two's complement of unlimited width.
Interval interval_bitwise(char operation, Interval a, Interval b);

#endif
