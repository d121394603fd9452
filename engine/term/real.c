#include "engine/term/real.h"

#include "engine/term/shape.h"

#include <math.h>
#include <string.h>

#define LARGEST_INTEGER 0x1p70

static Wide key_of(double value)
{
    const double size = fabs(value);
    int64_t bits;
    memcpy(&bits, &size, sizeof bits);
    return value < 0 ? -bits : bits;
}

double real_of_key(Wide key)
{
    const int64_t bits = (int64_t)wide_min(wide_abs(key), REAL_RANGE.high);
    double size;
    memcpy(&size, &bits, sizeof size);
    return key < 0 ? -size : size;
}

Term *real_constant(Terms *terms, double value)
{
    return isnan(value) ? term_fresh(terms, SYMBOL_UNKNOWN, REAL_RANGE, "a NaN") : term_constant(terms, key_of(value));
}

static RealOp kind_of(Wide operation)
{
    return (RealOp)(operation & ~REAL_SINGLE);
}

static double compute(RealOp operation, Wide a, Wide b)
{
    const double x = real_of_key(a), y = real_of_key(b);
    switch (operation) {
    case REAL_FROM_INTEGER:
        return (double)a;
    case REAL_FLOOR:
        return floor(x);
    case REAL_CEIL:
        return ceil(x);
    case REAL_SQRT:
        return sqrt(x);
    case REAL_LOG2:
        return log2(x);
    case REAL_ADD:
        return x + y;
    case REAL_SUB:
        return x - y;
    case REAL_MUL:
        return x * y;
    case REAL_DIV:
        return x / y;
    case REAL_POW:
        return pow(x, y);
    case REAL_TO_INTEGER:
    case REAL_ROUND:
    case REAL_SINGLE:
        break;
    }
    return x;
}

// Within these limits each operation is monotonic in each operand, so its extremes are at the corners.
Interval real_range(int operation, Interval a, Interval b)
{
    const RealOp kind = kind_of(operation);
    if ((kind == REAL_DIV && b.low <= 0 && b.high >= 0) || (kind == REAL_POW && a.low <= 0))
        return REAL_RANGE;
    Interval result = {WIDE_INFINITY, -WIDE_INFINITY};
    for (unsigned corner = 0; corner < 4; corner++) {
        double value = compute(kind, corner & 1U ? a.high : a.low, corner & 2U ? b.high : b.low);
        if (isnan(value))
            return REAL_RANGE;
        if (operation & REAL_SINGLE)
            value = (float)value;
        const Wide key =
            kind == REAL_TO_INTEGER ? (Wide)fmax(fmin(value, LARGEST_INTEGER), -LARGEST_INTEGER) : key_of(value);
        result = interval_hull(result, (Interval){key, key});
    }
    return result;
}

static bool is_real(const Term *term, RealOp kind)
{
    return term->kind == TERM_REAL && kind_of(term->constant) == kind;
}

// The integer that a key stands for, or NULL. Sizes are taken to be small enough for their floating type.
static Term *as_integer(Terms *terms, Term *key)
{
    if (term_is_constant(key)) {
        const double value = real_of_key(key->constant);
        return value == floor(value) && fabs(value) < LARGEST_INTEGER ? term_constant(terms, (Wide)value) : NULL;
    }
    if (key->depends & SYMBOL_DATA)
        return NULL;
    if (is_real(key, REAL_FROM_INTEGER))
        return key->operands[0];
    if (is_real(key, REAL_ROUND))
        return as_integer(terms, key->operands[0]);
    if (!is_real(key, REAL_CEIL) && !is_real(key, REAL_FLOOR))
        return NULL;
    Term *quotient = key->operands[0];
    if (!is_real(quotient, REAL_DIV))
        return as_integer(terms, quotient);
    Term *value = as_integer(terms, quotient->operands[0]), *divisor = as_integer(terms, quotient->operands[1]);
    if (!value || !divisor || divisor->range.low < 1)
        return NULL;
    return term_div(terms, is_real(key, REAL_CEIL) ? term_add(terms, value, term_plus(terms, divisor, -1)) : value,
                    divisor);
}

Term *real_apply(Terms *terms, int operation, Term *a, Term *b)
{
    Term *integer = kind_of(operation) == REAL_TO_INTEGER ? as_integer(terms, a) : NULL;
    return integer ? integer : term_intern(terms, TERM_REAL, operation, NULL, (Term *[]){a, b}, NULL, b ? 2 : 1);
}
