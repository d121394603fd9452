#include "engine/solve/axioms.h"

#include "engine/term/shape.h"

enum { MAX_EXPANDED_VALUE = 1 << 12, MAX_MASK_RUNS = 6 };

static Term *implies(Terms *terms, Term *condition, Term *consequence)
{
    return term_or(terms, term_not(terms, condition), consequence);
}

static Term *division_axioms(Terms *terms, Term *atom)
{
    Term *value = atom->operands[0], *divisor = atom->operands[1];
    Term *quotient = atom->kind == TERM_DIV ? atom : term_div(terms, value, divisor);
    Term *rest = term_sub(terms, value, term_mul(terms, quotient, divisor));
    Term *holds = atom->kind == TERM_DIV
                      ? term_and(terms, term_le(terms, terms->zero, rest), term_lt(terms, rest, divisor))
                      : term_and(terms, term_eq(terms, atom, rest), term_lt(terms, atom, divisor));
    return term_choice(terms, term_lt(terms, terms->zero, divisor), holds, term_eq(terms, atom, terms->zero));
}

static Term *wrap_axioms(Terms *terms, Term *atom, bool exact)
{
    const Interval type = wrap_type(atom);
    const Wide size = type.high - type.low + 1;
    Term *value = atom->operands[0];
    if (exact) {
        Term *turns = term_div(terms, term_plus(terms, value, -type.low), term_constant(terms, size));
        return term_eq(terms, atom, term_sub(terms, value, term_times(terms, turns, size)));
    }
    Term *below = term_lt(terms, value, term_constant(terms, type.low));
    Term *above = term_lt(terms, term_constant(terms, type.high), value);
    if (value->range.low >= type.low - size)
        below = term_and(terms, below, term_eq(terms, atom, term_plus(terms, value, size)));
    if (value->range.high <= type.high + size)
        above = term_and(terms, above, term_eq(terms, atom, term_plus(terms, value, -size)));
    return term_or(terms, term_eq(terms, atom, value), term_or(terms, below, above));
}

// a & b without a bitwise atom, or NULL.
static Term *common_bits(Terms *terms, Term *a, Term *b, bool exact)
{
    Term *sum = terms->zero;
    if (term_is_constant(b)) {
        Wide mask = b->constant;
        for (int runs = 0; mask; runs++) {
            if (runs == MAX_MASK_RUNS)
                return NULL;
            const Wide run = mask & ~(mask + (mask & -mask));
            sum = term_add(terms, sum, term_bitwise(terms, '&', a, term_constant(terms, run)));
            mask &= ~run;
        }
        return sum;
    }
    const Wide largest = wide_min(a->range.high, b->range.high);
    if (!exact || a->range.low < 0 || b->range.low < 0 || largest > MAX_EXPANDED_VALUE)
        return NULL;
    for (Wide bit = 1; bit <= largest; bit *= 2) {
        Term *mask = term_constant(terms, bit);
        Term *both = term_and(terms, term_bitwise(terms, '&', a, mask), term_bitwise(terms, '&', b, mask));
        sum = term_add(terms, sum, term_times(terms, both, bit));
    }
    return sum;
}

static Term *bitwise_axioms(Terms *terms, Term *atom, bool exact)
{
    Term *a = atom->operands[0], *b = atom->operands[1], *total = term_add(terms, a, b);
    Term *common = common_bits(terms, a, b, exact);
    if (common)
        return term_eq(terms, atom,
                       atom->constant == '&'
                           ? common
                           : term_sub(terms, total, term_times(terms, common, atom->constant == '^' ? 2 : 1)));
    Term *a_natural = term_le(terms, terms->zero, a), *b_natural = term_le(terms, terms->zero, b);
    Term *natural = term_le(terms, terms->zero, atom);
    if (atom->constant == '&')
        return term_and(terms, implies(terms, a_natural, term_and(terms, natural, term_le(terms, atom, a))),
                        implies(terms, b_natural, term_and(terms, natural, term_le(terms, atom, b))));
    return implies(terms, term_and(terms, a_natural, b_natural), term_and(terms, natural, term_le(terms, atom, total)));
}

static Term *extreme_axioms(Terms *terms, Term *atom)
{
    const Wide sign = atom->kind == TERM_MIN ? 1 : -1;
    Term *first = term_times(terms, term_sub(terms, atom, atom->operands[0]), sign);
    Term *second = term_times(terms, term_sub(terms, atom, atom->operands[1]), sign);
    Term *bounded = term_and(terms, term_le(terms, first, terms->zero), term_le(terms, second, terms->zero));
    return term_and(terms, bounded,
                    term_or(terms, term_le(terms, terms->zero, first), term_le(terms, terms->zero, second)));
}

// term_eq would take a choice or a condition apart, and lose the atom that the axiom is about.
static Term *is_exactly(Terms *terms, Term *atom, Term *value)
{
    Term *difference = term_sub(terms, atom, value);
    return term_intern(terms, TERM_IS_ZERO, 0, NULL, &difference, NULL, 1);
}

static Term *choice_axioms(Terms *terms, Term *atom, Term *condition, Term *then, Term *otherwise)
{
    return term_choice(terms, condition, is_exactly(terms, atom, then), is_exactly(terms, atom, otherwise));
}

static Term *derive(Terms *terms, Term *atom, bool exact)
{
    switch (atom->kind) {
    case TERM_DIV:
    case TERM_MOD:
        return division_axioms(terms, atom);
    case TERM_WRAP:
        return wrap_axioms(terms, atom, exact);
    case TERM_MIN:
    case TERM_MAX:
        return extreme_axioms(terms, atom);
    case TERM_BITWISE:
        return bitwise_axioms(terms, atom, exact);
    case TERM_CHOICE:
        return choice_axioms(terms, atom, atom->operands[0], atom->operands[1], atom->operands[2]);
    case TERM_AT_MOST_ZERO:
    case TERM_IS_ZERO:
    case TERM_NOT:
    case TERM_ALL:
        return choice_axioms(terms, atom, atom, terms->one, terms->zero);
    case TERM_CONSTANT:
    case TERM_SYMBOL:
    case TERM_SUM:
    case TERM_PRODUCT:
    case TERM_REAL:
        break;
    }
    return terms->one;
}

Term *axioms_of(Terms *terms, Term *atom, bool exact)
{
    if (exact)
        return derive(terms, atom, true);
    if (!atom->definition)
        atom->definition = derive(terms, atom, false);
    return atom->definition;
}
