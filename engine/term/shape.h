// What the files that build and take apart terms share.
#ifndef CUVET_ENGINE_TERM_SHAPE_H
#define CUVET_ENGINE_TERM_SHAPE_H

#include "engine/term/term.h"

enum { TERM_MAX_SUMMANDS = 48 };

// Any term as constant + coefficients[i] * atoms[i], with the atoms in order of id.
typedef struct {
    Wide constant;
    size_t count;
    bool overflowed; // too long or too large to keep: it builds an unknown
    Term *atoms[TERM_MAX_SUMMANDS];
    Wide coefficients[TERM_MAX_SUMMANDS];
} Sum;

void sum_of(Sum *sum, Term *term);
void sum_clear(Sum *sum);
void sum_add(Sum *sum, Term *term, Wide factor);
Term *sum_build(Terms *terms, const Sum *sum);

// The unique term of this shape, with no simplification but that a term with one possible value is a constant.
Term *term_intern(Terms *terms, TermKind kind, Wide constant, Symbol *symbol, Term *const *operands,
                  const Wide *coefficients, size_t count);
// The range of `term`, given the ranges of its operands, or their values when `values` is not NULL.
Interval term_combine_ranges(const Term *term, const Interval *values);

// A TERM_WRAP's constant encodes its type.
static inline Wide wrap_code(Interval type)
{
    return 2 * type.high + (type.low < 0);
}

static inline Interval wrap_type(const Term *wrap)
{
    const Wide high = wrap->constant / 2;
    return (Interval){wrap->constant % 2 ? -high - 1 : 0, high};
}

#endif
