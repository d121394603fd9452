// Builds arithmetic terms in polynomial normal form.
#include "engine/term/shape.h"

enum { MAX_DEGREE = 8 };
#define MAX_COEFFICIENT ((Wide)1 << 100)

void sum_clear(Sum *sum)
{
    sum->constant = 0;
    sum->count = 0;
    sum->overflowed = false;
}

static void add_atom(Sum *sum, Term *atom, Wide factor)
{
    size_t at = sum->count;
    while (at && sum->atoms[at - 1]->id >= atom->id)
        at--;
    const bool present = at < sum->count && sum->atoms[at] == atom;
    const Wide total = factor + (present ? sum->coefficients[at] : 0);
    if (wide_abs(total) > MAX_COEFFICIENT || (!present && sum->count == TERM_MAX_SUMMANDS)) {
        sum->overflowed = true;
    } else if (present && total) {
        sum->coefficients[at] = total;
    } else if (present) {
        for (sum->count--; at < sum->count; at++) {
            sum->atoms[at] = sum->atoms[at + 1];
            sum->coefficients[at] = sum->coefficients[at + 1];
        }
    } else if (total) {
        for (size_t i = sum->count++; i > at; i--) {
            sum->atoms[i] = sum->atoms[i - 1];
            sum->coefficients[i] = sum->coefficients[i - 1];
        }
        sum->atoms[at] = atom;
        sum->coefficients[at] = total;
    }
}

void sum_add(Sum *sum, Term *term, Wide factor)
{
    if (term->kind != TERM_CONSTANT && term->kind != TERM_SUM) {
        add_atom(sum, term, factor);
        return;
    }
    sum->constant += wide_mul(term->constant, factor);
    if (wide_abs(sum->constant) > MAX_COEFFICIENT) {
        sum->overflowed = true;
        sum->constant = 0;
    }
    for (size_t i = 0; i < term->count; i++)
        add_atom(sum, term->operands[i], wide_mul(term->coefficients[i], factor));
}

void sum_of(Sum *sum, Term *term)
{
    sum_clear(sum);
    sum_add(sum, term, 1);
}

Term *sum_build(Terms *terms, const Sum *sum)
{
    if (sum->overflowed)
        return term_fresh(terms, SYMBOL_UNKNOWN, INTERVAL_ALL, "an expression that is too large");
    if (!sum->count)
        return term_constant(terms, sum->constant);
    if (sum->count == 1 && !sum->constant && sum->coefficients[0] == 1)
        return sum->atoms[0];
    return term_intern(terms, TERM_SUM, sum->constant, NULL, sum->atoms, sum->coefficients, sum->count);
}

static Term *combine(Terms *terms, Term *a, Term *b, Wide factor)
{
    Sum sum;
    sum_of(&sum, a);
    sum_add(&sum, b, factor);
    return sum_build(terms, &sum);
}

Term *term_add(Terms *terms, Term *a, Term *b)
{
    return combine(terms, a, b, 1);
}

Term *term_sub(Terms *terms, Term *a, Term *b)
{
    return combine(terms, a, b, -1);
}

Term *term_plus(Terms *terms, Term *a, Wide amount)
{
    return amount ? combine(terms, a, terms->one, amount) : a;
}

Term *term_times(Terms *terms, Term *a, Wide factor)
{
    return combine(terms, terms->zero, a, factor);
}

// NULL when the degree is too high.
static Term *multiply_atoms(Terms *terms, Term *a, Term *b)
{
    Term *factors[MAX_DEGREE];
    size_t count = 0;
    Term *const sides[] = {a, b};
    for (size_t side = 0; side < COUNT(sides); side++) {
        const bool is_product = sides[side]->kind == TERM_PRODUCT;
        for (size_t i = 0; i < (is_product ? sides[side]->count : 1); i++) {
            Term *factor = is_product ? sides[side]->operands[i] : sides[side];
            if (count == MAX_DEGREE)
                return NULL;
            size_t at = count++;
            for (; at && factors[at - 1]->id > factor->id; at--)
                factors[at] = factors[at - 1];
            factors[at] = factor;
        }
    }
    return term_intern(terms, TERM_PRODUCT, 0, NULL, factors, NULL, count);
}

Term *term_mul(Terms *terms, Term *a, Term *b)
{
    if (term_is_constant(a))
        return term_times(terms, b, a->constant);
    if (term_is_constant(b))
        return term_times(terms, a, b->constant);
    Sum left, right, result;
    sum_of(&left, a);
    sum_of(&right, b);
    sum_clear(&result);
    sum_add(&result, b, left.constant);
    for (size_t i = 0; i < left.count && !result.overflowed; i++) {
        sum_add(&result, left.atoms[i], wide_mul(left.coefficients[i], right.constant));
        for (size_t j = 0; j < right.count && !result.overflowed; j++) {
            Term *product = multiply_atoms(terms, left.atoms[i], right.atoms[j]);
            if (product)
                sum_add(&result, product, wide_mul(left.coefficients[i], right.coefficients[j]));
            else
                result.overflowed = true;
        }
    }
    return sum_build(terms, &result);
}

static Term *binary(Terms *terms, TermKind kind, Wide constant, Term *a, Term *b)
{
    return term_intern(terms, kind, constant, NULL, (Term *[]){a, b}, NULL, 2);
}

// Splits `a` into divisor * quotient + scale * rest + low, where 0 <= low < scale and scale divides the divisor, so
// that only rest / (divisor / scale) is left to do.
typedef struct {
    Term *quotient, *rest, *low;
    Wide scale;
} Division;

static Division divide(Terms *terms, Term *a, Wide divisor)
{
    Sum sum, quotient, rest;
    sum_of(&sum, a);
    sum_clear(&quotient);
    sum_clear(&rest);
    quotient.constant = wide_floor_div(sum.constant, divisor);
    rest.constant = sum.constant - quotient.constant * divisor;
    Wide scale = divisor;
    for (size_t i = 0; i < sum.count; i++) {
        if (sum.coefficients[i] % divisor == 0) {
            sum_add(&quotient, sum.atoms[i], sum.coefficients[i] / divisor);
        } else {
            sum_add(&rest, sum.atoms[i], sum.coefficients[i]);
            scale = wide_gcd(scale, sum.coefficients[i]);
        }
    }
    Term *low = term_constant(terms, rest.constant % scale);
    rest.constant /= scale;
    for (size_t i = 0; i < rest.count; i++)
        rest.coefficients[i] /= scale;
    return (Division){sum_build(terms, &quotient), sum_build(terms, &rest), low, scale};
}

Term *term_div(Terms *terms, Term *a, Term *divisor)
{
    if (!term_is_constant(divisor) || divisor->constant < 1)
        return a == divisor && a->range.low > 0 ? terms->one : binary(terms, TERM_DIV, 0, a, divisor);
    const Division parts = divide(terms, a, divisor->constant);
    Term *rest = parts.rest;
    Wide by = divisor->constant / parts.scale;
    if (rest->kind == TERM_DIV && term_is_constant(rest->operands[1]) && by < INT64_MAX &&
        rest->operands[1]->constant < INT32_MAX) {
        by *= rest->operands[1]->constant;
        rest = rest->operands[0];
    }
    return term_add(terms, parts.quotient, binary(terms, TERM_DIV, 0, rest, term_constant(terms, by)));
}

Term *term_mod(Terms *terms, Term *a, Term *divisor)
{
    if (!term_is_constant(divisor) || divisor->constant < 1)
        return a->range.low >= 0 && a->range.high < divisor->range.low ? a : binary(terms, TERM_MOD, 0, a, divisor);
    const Division parts = divide(terms, a, divisor->constant);
    Term *by = term_constant(terms, divisor->constant / parts.scale);
    const Interval turns = interval_div(parts.rest->range, by->range);
    Term *rest = interval_is_point(turns) ? term_plus(terms, parts.rest, -turns.low * by->constant)
                                          : binary(terms, TERM_MOD, 0, parts.rest, by);
    return combine(terms, parts.low, rest, parts.scale);
}

static Wide type_size(Interval type)
{
    return type.high - type.low + 1;
}

// Congruent to `atom` modulo `size`: wrapping to a type at least as wide changes nothing that survives.
static Term *without_wraps(Terms *terms, Term *atom, Wide size)
{
    if (atom->kind == TERM_WRAP && type_size(wrap_type(atom)) >= size)
        return atom->operands[0];
    // Multiplying wrapped data out only makes a hash function's polynomial grow.
    if (atom->kind != TERM_PRODUCT || atom->depends & (SYMBOL_DATA | SYMBOL_UNKNOWN))
        return atom;
    Term *product = terms->one;
    for (size_t i = 0; i < atom->count; i++)
        product = term_mul(terms, product, without_wraps(terms, atom->operands[i], size));
    return product->depends & SYMBOL_UNKNOWN ? atom : product;
}

Term *term_wrap(Terms *terms, Term *a, Interval type)
{
    if (interval_within(a->range, type))
        return a;
    const Wide size = type_size(type);
    const Interval centred = {-size / 2, size / 2 - 1};
    Sum sum, plain;
    sum_of(&sum, a);
    sum_clear(&plain);
    plain.constant = sum.constant;
    for (size_t i = 0; i < sum.count; i++) {
        const Interval factor = {sum.coefficients[i], sum.coefficients[i]};
        sum_add(&plain, without_wraps(terms, sum.atoms[i], size), interval_wrap(factor, centred).low);
    }
    plain.constant = interval_wrap((Interval){plain.constant, plain.constant}, centred).low;
    if (!plain.overflowed)
        a = sum_build(terms, &plain);
    const Interval turns =
        interval_div(interval_add(a->range, (Interval){-type.low, -type.low}), (Interval){size, size});
    if (interval_is_point(turns))
        return term_plus(terms, a, -turns.low * size);
    return term_intern(terms, TERM_WRAP, wrap_code(type), NULL, &a, NULL, 1);
}

// The lowest power of two that divides every value of `a`.
static Wide alignment(Term *a)
{
    Sum sum;
    sum_of(&sum, a);
    Wide bits = sum.constant;
    for (size_t i = 0; i < sum.count; i++)
        bits |= sum.coefficients[i];
    return bits & -bits;
}

static bool bits_are_apart(Term *high, Term *low)
{
    return low->range.low >= 0 && low->range.high < alignment(high);
}

// `a & mask` for a mask that is one run of ones; else NULL.
static Term *masked(Terms *terms, Term *a, Wide mask)
{
    const Wide lowest = mask & -mask, past = mask + lowest;
    if (past & (past - 1))
        return NULL;
    Term *shifted = term_div(terms, a, term_constant(terms, lowest));
    return term_times(terms, past ? term_mod(terms, shifted, term_constant(terms, past / lowest)) : shifted, lowest);
}

Term *term_bitwise(Terms *terms, char operation, Term *a, Term *b)
{
    if (term_is_constant(a) || (!term_is_constant(b) && a->id > b->id)) {
        Term *first = a;
        a = b;
        b = first;
    }
    if (a == b)
        return operation == '^' ? terms->zero : a;
    if (term_is_false(b))
        return operation == '&' ? b : a;
    const Interval bit = {0, 1};
    if (interval_within(a->range, bit) && interval_within(b->range, bit))
        return operation == '&'   ? term_and(terms, a, b)
               : operation == '|' ? term_or(terms, a, b)
                                  : term_ne(terms, a, b);
    if (bits_are_apart(a, b) || bits_are_apart(b, a))
        return operation == '&' ? terms->zero : term_add(terms, a, b);
    Term *simple = operation == '&' && term_is_constant(b) ? masked(terms, a, b->constant) : NULL;
    return simple ? simple : binary(terms, TERM_BITWISE, operation, a, b);
}

static Term *extreme(Terms *terms, TermKind kind, Term *a, Term *b)
{
    const Interval excess = term_sub(terms, a, b)->range;
    if (excess.high <= 0 || a->range.high <= b->range.low)
        return kind == TERM_MIN ? a : b;
    if (excess.low >= 0 || a->range.low >= b->range.high)
        return kind == TERM_MIN ? b : a;
    return a->id < b->id ? binary(terms, kind, 0, a, b) : binary(terms, kind, 0, b, a);
}

Term *term_min(Terms *terms, Term *a, Term *b)
{
    return extreme(terms, TERM_MIN, a, b);
}

Term *term_max(Terms *terms, Term *a, Term *b)
{
    return extreme(terms, TERM_MAX, a, b);
}

Interval term_distance(const Term *a, const Term *b)
{
    bool is_parallel = a->kind == TERM_SUM && b->kind == TERM_SUM && a->count == b->count;
    for (size_t i = 0; is_parallel && i < a->count; i++)
        is_parallel = a->operands[i] == b->operands[i] && a->coefficients[i] == b->coefficients[i];
    return is_parallel ? (Interval){a->constant - b->constant, a->constant - b->constant}
                       : interval_add(a->range, (Interval){-b->range.high, -b->range.low});
}
