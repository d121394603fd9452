// Builds comparisons, connectives and choices.
#include "engine/term/shape.h"

// A comparison is pushed into choices up to this depth, which turns a tested status or flag back into its condition.
enum { MAX_DISTRIBUTED_DEPTH = 24 };

static bool is_condition(const Term *term)
{
    return term->kind >= TERM_AT_MOST_ZERO || (term_is_constant(term) && (term->constant == 0 || term->constant == 1));
}

static Term *compare(Terms *terms, TermKind kind, Term *a);

static Term *compare_with(Terms *terms, TermKind kind, const Sum *sum, Term *atom)
{
    return compare(terms, kind, term_plus(terms, term_times(terms, atom, sum->coefficients[0]), sum->constant));
}

// Compares `a` with zero.
static Term *compare(Terms *terms, TermKind kind, Term *a)
{
    if (a->range.low > 0 || (kind == TERM_IS_ZERO && a->range.high < 0))
        return terms->zero;
    if (kind == TERM_IS_ZERO ? term_is_constant(a) : a->range.high <= 0)
        return terms->one;
    // At the edge of a range, equality is an inequality, which solvers and loop summaries handle better.
    if (kind == TERM_IS_ZERO && (a->range.low == 0 || a->range.high == 0))
        return compare(terms, TERM_AT_MOST_ZERO, a->range.low ? term_times(terms, a, -1) : a);
    Sum sum;
    sum_of(&sum, a);
    if (sum.count == 1) {
        Term *atom = sum.atoms[0];
        if (is_condition(atom))
            return term_choice(terms, atom, compare_with(terms, kind, &sum, terms->one),
                               compare_with(terms, kind, &sum, terms->zero));
        if (atom->kind == TERM_CHOICE && atom->depth <= MAX_DISTRIBUTED_DEPTH &&
            (term_is_constant(atom->operands[1]) || term_is_constant(atom->operands[2])))
            return term_choice(terms, atom->operands[0], compare_with(terms, kind, &sum, atom->operands[1]),
                               compare_with(terms, kind, &sum, atom->operands[2]));
    }
    Wide divisor = 0;
    for (size_t i = 0; i < sum.count; i++)
        divisor = wide_gcd(divisor, sum.coefficients[i]);
    if (divisor) {
        if (kind == TERM_IS_ZERO && sum.constant % divisor)
            return terms->zero;
        const Wide sign = kind == TERM_IS_ZERO && sum.coefficients[0] < 0 ? -1 : 1;
        sum.constant = -sign * wide_floor_div(-sum.constant, divisor);
        for (size_t i = 0; i < sum.count; i++)
            sum.coefficients[i] /= sign * divisor;
        a = sum_build(terms, &sum);
    }
    return term_intern(terms, kind, 0, NULL, &a, NULL, 1);
}

Term *term_le(Terms *terms, Term *a, Term *b)
{
    return compare(terms, TERM_AT_MOST_ZERO, term_sub(terms, a, b));
}

Term *term_lt(Terms *terms, Term *a, Term *b)
{
    return compare(terms, TERM_AT_MOST_ZERO, term_plus(terms, term_sub(terms, a, b), 1));
}

Term *term_eq(Terms *terms, Term *a, Term *b)
{
    return compare(terms, TERM_IS_ZERO, term_sub(terms, a, b));
}

Term *term_ne(Terms *terms, Term *a, Term *b)
{
    return term_not(terms, term_eq(terms, a, b));
}

Term *term_within(Terms *terms, Term *a, Interval range)
{
    return term_and(terms, range.low <= a->range.low ? terms->one : term_le(terms, term_constant(terms, range.low), a),
                    range.high >= a->range.high ? terms->one : term_le(terms, a, term_constant(terms, range.high)));
}

Term *term_truth(Terms *terms, Term *a)
{
    return is_condition(a) ? a : term_not(terms, compare(terms, TERM_IS_ZERO, a));
}

Term *term_not(Terms *terms, Term *a)
{
    if (term_is_constant(a))
        return a->constant ? terms->zero : terms->one;
    if (!is_condition(a))
        return compare(terms, TERM_IS_ZERO, a);
    if (!a->negation) {
        Term *operand = a->operands[0];
        if (a->kind == TERM_AT_MOST_ZERO) {
            operand = term_sub(terms, terms->one, operand);
            a->negation = term_intern(terms, TERM_AT_MOST_ZERO, 0, NULL, &operand, NULL, 1);
        } else {
            a->negation = term_intern(terms, TERM_NOT, 0, NULL, &a, NULL, 1);
        }
        a->negation->negation = a;
    }
    return a->negation;
}

// Whether it is a part of the conjunction that is being built.
static bool holds(const Terms *terms, const Term *condition)
{
    return condition && condition->conjunct_stamp == terms->conjunct_stamp;
}

// Adds the conjuncts of `condition` to `parts`, which are in order of id as they are.
static void merge_conjuncts(Arena *arena, TermList *parts, Term *condition)
{
    size_t old = parts->count, added = term_conjunct_count(condition);
    for (size_t i = 0; i < added; i++)
        LIST_PUSH(arena, *parts, condition);
    while (added) {
        Term *next = term_conjunct(condition, added - 1);
        for (; old && parts->items[old - 1]->id > next->id; old--)
            parts->items[old - 1 + added] = parts->items[old - 1];
        parts->items[old + --added] = next;
    }
}

static Term *conjunction(Terms *terms, Term **parts, size_t total)
{
    size_t count = 0;
    terms->conjunct_stamp++;
    for (size_t i = 0; i < total; i++) {
        if (!holds(terms, parts[i]))
            parts[count++] = parts[i];
        parts[i]->conjunct_stamp = terms->conjunct_stamp;
    }
    for (size_t i = 0; i < count; i++) {
        if (term_is_false(parts[i]) || holds(terms, parts[i]->negation))
            return terms->zero;
        Term *denied = parts[i]->kind == TERM_NOT ? parts[i]->operands[0] : NULL;
        if (!denied || denied->kind != TERM_ALL)
            continue;
        // a && !(a && b) is a && !b, and !a && !(a && b) is !a.
        size_t left = 0;
        Term *last = NULL;
        bool satisfied = false;
        for (size_t j = 0; j < denied->count; j++) {
            satisfied |= holds(terms, denied->operands[j]->negation);
            if (!holds(terms, denied->operands[j])) {
                last = denied->operands[j];
                left++;
            }
        }
        if (satisfied || left <= 1) {
            parts[i] = satisfied ? terms->one : last ? term_not(terms, last) : terms->zero;
            return term_all(terms, parts, count);
        }
    }
    return count == 1 ? parts[0] : term_intern(terms, TERM_ALL, 0, NULL, parts, NULL, count);
}

Term *term_all(Terms *terms, Term *const *conditions, size_t count)
{
    Term *few[256];
    Arena scratch = {0};
    TermList parts = {few, 0, COUNT(few)};
    for (size_t i = 0; i < count; i++)
        merge_conjuncts(&scratch, &parts, term_truth(terms, conditions[i]));
    Term *result = parts.count ? conjunction(terms, parts.items, parts.count) : terms->one;
    arena_release(&scratch);
    return result;
}

Term *term_and(Terms *terms, Term *a, Term *b)
{
    if (term_is_false(a) || term_is_false(b))
        return terms->zero;
    if (term_is_true(a) || term_is_true(b))
        return term_truth(terms, term_is_true(a) ? b : a);
    return term_all(terms, (Term *[]){a, b}, 2);
}

Term *term_or(Terms *terms, Term *a, Term *b)
{
    return term_not(terms, term_and(terms, term_not(terms, a), term_not(terms, b)));
}

// What two sums have in common, with no constant.
static Term *common_part(Terms *terms, Term *a, Term *b)
{
    Sum left, right, common;
    sum_of(&left, a);
    sum_of(&right, b);
    sum_clear(&common);
    for (size_t i = 0; i < left.count; i++)
        for (size_t j = 0; j < right.count; j++)
            if (left.atoms[i] == right.atoms[j] && left.coefficients[i] == right.coefficients[j])
                sum_add(&common, left.atoms[i], left.coefficients[i]);
    return sum_build(terms, &common);
}

static bool says_at_most(Terms *terms, Term *condition, Term *a, Term *b)
{
    return condition == term_le(terms, a, b) || condition == term_lt(terms, a, b);
}

Term *term_choice(Terms *terms, Term *condition, Term *then, Term *otherwise)
{
    if (then == otherwise)
        return then;
    condition = term_truth(terms, condition);
    if (term_is_constant(condition))
        return condition->constant ? then : otherwise;
    if (is_condition(then) && is_condition(otherwise))
        return term_or(terms, term_and(terms, condition, then), term_and(terms, term_not(terms, condition), otherwise));
    if (then->kind == TERM_CHOICE && (then->operands[0] == condition || then->operands[0] == condition->negation))
        return term_choice(terms, condition, then->operands[then->operands[0] == condition ? 1 : 2], otherwise);
    if (otherwise->kind == TERM_CHOICE &&
        (otherwise->operands[0] == condition || otherwise->operands[0] == condition->negation))
        return term_choice(terms, condition, then, otherwise->operands[otherwise->operands[0] == condition ? 2 : 1]);
    if (condition->kind == TERM_AT_MOST_ZERO && condition->depends == (then->depends | otherwise->depends) &&
        then->depth <= condition->depth && otherwise->depth <= condition->depth) {
        if (says_at_most(terms, condition, then, otherwise))
            return term_min(terms, then, otherwise);
        if (says_at_most(terms, condition, otherwise, then))
            return term_max(terms, then, otherwise);
    }
    Term *common =
        then->kind == TERM_SUM || otherwise->kind == TERM_SUM ? common_part(terms, then, otherwise) : terms->zero;
    if (!term_is_constant(common))
        return term_add(
            terms, common,
            term_choice(terms, condition, term_sub(terms, then, common), term_sub(terms, otherwise, common)));
    return term_intern(terms, TERM_CHOICE, 0, NULL, (Term *[]){condition, then, otherwise}, NULL, 3);
}
