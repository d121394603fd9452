// Floating-point values as terms. A number is represented by a key: an integer that is ordered as the numbers are.
// Comparisons, minima and choices then need nothing of their own. NaN is not modelled.
#ifndef CUVET_ENGINE_REAL_H
#define CUVET_ENGINE_REAL_H

#include "engine/term/term.h"

typedef enum {
    REAL_FROM_INTEGER,
    REAL_TO_INTEGER, // rounds towards zero
    REAL_ROUND,
    REAL_FLOOR,
    REAL_CEIL,
    REAL_SQRT,
    REAL_LOG2,
    REAL_ADD,
    REAL_SUB,
    REAL_MUL,
    REAL_DIV,
    REAL_POW,
    REAL_SINGLE = 1 << 8, // a flag: the result is a float, not a double
} RealOp;

// From minus to plus infinity.
#define REAL_RANGE ((Interval){-(Wide)0x7ff0000000000000, 0x7ff0000000000000})

Term *real_constant(Terms *terms, double value);
double real_of_key(Wide key);
// `operation` is a RealOp. `b` is NULL for one with a single operand.
Term *real_apply(Terms *terms, int operation, Term *a, Term *b);
Interval real_range(int operation, Interval a, Interval b);

#endif
