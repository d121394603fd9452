// A multiple of a guard is subtracted where that removes indices: with `row < rows`, `row * width` is at most
// `(rows - 1) * width`. What no guard removes is replaced by the bound of its operation.
#include "engine/judge/bound.h"

#include "engine/term/shape.h"

enum { MAX_STEPS = 100, MAX_DEPTH = 14, MAX_GUARDS = 64, MAX_REWRITES = 48, NARROW = 1 << 16 };

static bool varies(const Bounding *bounding, Term *term)
{
    const Event *event = bounding->event;
    if (term->depends & (SYMBOL_THREAD | SYMBOL_BLOCK))
        return true;
    for (size_t i = event->launch->outer_iterations; i < event->iteration_count && term->depends & SYMBOL_ITERATION;
         i++)
        if (term_mentions(bounding->solver->terms, term, event->iterations[i]))
            return true;
    return false;
}

bool bound_is_named(const Bounding *bounding, Term *term)
{
    if (term_is_constant(term))
        return true;
    if (varies(bounding, term))
        return false;
    if (trace_name(bounding->trace, term))
        return true;
    for (size_t i = 0; i < term->count && term->kind != TERM_SYMBOL; i++)
        if (term->depth > MAX_DEPTH || !bound_is_named(bounding, term->operands[i]))
            return false;
    return term->kind != TERM_SYMBOL && term->kind != TERM_REAL;
}

static void assume_natural(Bounding *bounding, Term *term)
{
    if (!term_list_has(&bounding->not_negative, term))
        LIST_PUSH(bounding->solver->terms->arena, bounding->not_negative, term);
}

// By its form alone.
static bool looks_natural(Bounding *bounding, Term *term)
{
    if (term->range.low >= 0 || term->range.high < 0)
        return term->range.low >= 0;
    const size_t assumed = bounding->not_negative.count;
    bool is_natural = term->kind == TERM_PRODUCT || term->kind == TERM_DIV || term->kind == TERM_MIN ||
                      term->kind == TERM_MAX || term->kind == TERM_CHOICE || term->kind == TERM_BITWISE ||
                      (term->kind == TERM_SUM && term->constant >= 0);
    is_natural &= term->depth <= MAX_DEPTH;
    for (size_t i = term->kind == TERM_CHOICE; is_natural && i < (term->kind == TERM_DIV ? 1 : term->count); i++)
        is_natural =
            (term->kind != TERM_SUM || term->coefficients[i] > 0) && looks_natural(bounding, term->operands[i]);
    if (is_natural)
        return true;
    bounding->not_negative.count = assumed;
    bool has_positive_part = term->kind != TERM_SUM;
    for (size_t i = 0; term->kind == TERM_SUM && i < term->count; i++)
        has_positive_part |= term->coefficients[i] > 0;
    if (!has_positive_part || !bound_is_named(bounding, term))
        return false;
    if (!solver_refutes_at_a_glance(bounding->solver, bounding->event->path,
                                    term_lt(bounding->solver->terms, term, bounding->solver->terms->zero)))
        assume_natural(bounding, term);
    return true;
}

bool bound_is_natural(Bounding *bounding, Term *term)
{
    Terms *terms = bounding->solver->terms;
    if (looks_natural(bounding, term))
        return true;
    Term *most = bound_above(bounding, term_times(terms, term, -1));
    if (!most)
        return solver_refutes(bounding->solver, bounding->event->path, term_lt(terms, term, terms->zero));
    Term *least = term_times(terms, most, -1);
    if (looks_natural(bounding, least) ||
        solver_refutes_at_a_glance(bounding->solver, bounding->event->path, term_lt(terms, least, terms->zero)))
        return true;
    if (least->range.high <= 0)
        return false;
    assume_natural(bounding, least);
    return true;
}

// The simpler term that `atom` is equal to; NULL when there is none.
static Term *simpler(Bounding *bounding, Term *atom)
{
    Terms *terms = bounding->solver->terms;
    if (atom->kind == TERM_WRAP) {
        bounding->ignores_wraps = true;
        return atom->operands[0];
    }
    if (atom->kind == TERM_MAX) {
        Term *a = atom->operands[0], *b = atom->operands[1];
        return !term_is_false(term_add(terms, a, b)) ? NULL
               : looks_natural(bounding, a)          ? a
               : looks_natural(bounding, b)          ? b
                                                     : NULL;
    }
    // C's division chooses by the sign of an operand.
    Term *test = atom->operands[0];
    TermList divisions = {0};
    term_collect(terms, atom->operands[1], TERM_DIV, SYMBOL_ANY, &divisions);
    term_collect(terms, atom->operands[1], TERM_MOD, SYMBOL_ANY, &divisions);
    if (test->kind != TERM_AT_MOST_ZERO || !divisions.count)
        return NULL;
    return looks_natural(bounding, term_times(terms, test->operands[0], -1)) ? atom->operands[1] : NULL;
}

Term *bound_simplify(Bounding *bounding, Term *term)
{
    static const TermKind kinds[] = {TERM_WRAP, TERM_MAX, TERM_CHOICE};
    Terms *terms = bounding->solver->terms;
    const Launch *launch = bounding->event->launch;
    for (size_t axis = 0; axis < 3; axis++)
        if (launch->block_size[axis] != launch->block[axis].bits && !term_is_constant(launch->block_size[axis]))
            term = term_replace_outside_symbols(terms, term, launch->block_size[axis], launch->block[axis].bits);
    for (size_t kind = 0, rewrites = 0; kind < COUNT(kinds) && rewrites < MAX_REWRITES;) {
        const TermList atoms = term_parts_outside_symbols(terms, term, kinds[kind]);
        Term *before = term;
        for (size_t i = 0; i < atoms.count && term == before; i++) {
            Term *atom = atoms.items[i], *plain = simpler(bounding, atom);
            if (plain)
                term = term_replace_outside_symbols(terms, term, atom, plain);
        }
        rewrites += term != before;
        kind += term == before;
    }
    return term;
}

static void add_guard(Bounding *bounding, Term *condition)
{
    Terms *terms = bounding->solver->terms;
    for (size_t i = 0; i < term_conjunct_count(condition) && bounding->guards.count < MAX_GUARDS; i++) {
        Term *part = term_conjunct(condition, i);
        if (part->kind != TERM_AT_MOST_ZERO && part->kind != TERM_IS_ZERO)
            continue;
        if (bound_is_named(bounding, part))
            continue;
        Term *guard = bound_simplify(bounding, part->operands[0]);
        LIST_PUSH(terms->arena, bounding->guards, guard);
        if (part->kind == TERM_IS_ZERO)
            LIST_PUSH(terms->arena, bounding->guards, term_times(terms, guard, -1));
    }
}

void bound_start(Bounding *bounding, Solver *solver, const Trace *trace, const Event *event)
{
    *bounding = (Bounding){.solver = solver, .trace = trace, .event = event};
    // The kernel's own tests come first, since they are tighter than the launch's shape.
    add_guard(bounding, term_without(solver->terms, event->thread_path, event->launch->in_grid, SYMBOL_ANY));
    add_guard(bounding, event->launch->in_grid);
    add_guard(bounding,
              term_without(solver->terms, event->launch->path, solver->terms->one, SYMBOLS_KNOWN | SYMBOL_OPEN));
}

static size_t count_unnamed(const Bounding *bounding, Term *term)
{
    Sum sum;
    sum_of(&sum, term);
    size_t count = 0;
    for (size_t i = 0; i < sum.count; i++)
        count += !bound_is_named(bounding, sum.atoms[i]);
    return count;
}

static size_t factor_count(const Term *monomial)
{
    return monomial->kind == TERM_PRODUCT ? monomial->count : 1;
}

static Term *factor_of(Term *monomial, size_t index)
{
    return monomial->kind == TERM_PRODUCT ? monomial->operands[index] : monomial;
}

// NULL unless `monomial` has all factors of `divisor`. Both have theirs in order.
static Term *quotient_of(Terms *terms, Term *monomial, Term *divisor)
{
    size_t matched = 0;
    for (size_t i = 0; i < factor_count(monomial) && matched < factor_count(divisor); i++)
        matched += factor_of(monomial, i) == factor_of(divisor, matched);
    if (matched < factor_count(divisor))
        return NULL;
    Term *rest = terms->one;
    for (size_t i = 0, at = 0; i < factor_count(monomial); i++) {
        if (at < factor_count(divisor) && factor_of(monomial, i) == factor_of(divisor, at))
            at++;
        else
            rest = term_mul(terms, rest, factor_of(monomial, i));
    }
    return rest;
}

// Long division of polynomials. NULL when something is left over.
static Term *exact_quotient(Terms *terms, Term *dividend, Term *divisor)
{
    Sum parts, rest;
    sum_of(&parts, divisor);
    Term *quotient = terms->zero;
    for (size_t step = 0; parts.count && step < MAX_REWRITES && !term_is_false(dividend); step++) {
        sum_of(&rest, dividend);
        Term *part = NULL;
        for (size_t i = 0; i < rest.count && !part; i++) {
            if (rest.coefficients[i] % parts.coefficients[0] == 0)
                part = quotient_of(terms, rest.atoms[i], parts.atoms[0]);
            if (part)
                part = term_times(terms, part, rest.coefficients[i] / parts.coefficients[0]);
        }
        if (!part)
            break;
        quotient = term_add(terms, quotient, part);
        dividend = term_sub(terms, dividend, term_mul(terms, part, divisor));
    }
    return term_is_false(dividend) ? quotient : NULL;
}

// (rows * width - 1) / width is rows - 1.
static Term *plain_quotient(Terms *terms, Term *dividend, Term *divisor)
{
    Term *whole = exact_quotient(terms, term_plus(terms, dividend, 1), divisor);
    return whole ? term_plus(terms, whole, -1) : term_div(terms, dividend, divisor);
}

typedef struct {
    Term *term, *multiplier;
    Wide divisor; // of the term
    long score;
} Step;

// Tries each way of cancelling the guard's indices against a part of the sum.
static void try_guard(const Bounding *bounding, Term *term, Term *guard, Step *best)
{
    Terms *terms = bounding->solver->terms;
    Sum sum, parts;
    sum_of(&sum, term);
    sum_of(&parts, guard);
    const long before = (long)count_unnamed(bounding, term);
    for (size_t g = 0; g < parts.count; g++)
        for (size_t i = 0; i < sum.count; i++) {
            Term *rest = (sum.coefficients[i] > 0) == (parts.coefficients[g] > 0)
                             ? quotient_of(terms, sum.atoms[i], parts.atoms[g])
                             : NULL;
            if (!rest || bound_is_named(bounding, parts.atoms[g]))
                continue;
            const Wide common = wide_gcd(sum.coefficients[i], parts.coefficients[g]),
                       divisor = wide_abs(parts.coefficients[g]) / common;
            Term *next =
                term_sub(terms, term_times(terms, term, divisor),
                         term_mul(terms, term_times(terms, rest, wide_abs(sum.coefficients[i]) / common), guard));
            // Removing more is better; then an exact step, and one that adds no other index.
            const long removed = before - (long)count_unnamed(bounding, next),
                       own = (long)count_unnamed(bounding, guard);
            const long score = 4 * removed + 2 * (long)(divisor == 1) + (removed == own);
            if (removed >= 0 && score > best->score && !(next->depends & ~term->depends & ~guard->depends))
                *best = (Step){next, rest, divisor, score};
        }
}

static Term *bound_below(Bounding *bounding, Term *term)
{
    Terms *terms = bounding->solver->terms;
    Term *most = bound_above(bounding, term_times(terms, term, -1));
    return most ? term_times(terms, most, -1) : NULL;
}

// A named bound of one factor, from its operation or its range.
static Term *bound_factor(Bounding *bounding, Term *atom, bool above)
{
    Terms *terms = bounding->solver->terms;
    Term *(*const bound)(Bounding *, Term *) = above ? bound_above : bound_below;
    Term *a = atom->count ? atom->operands[0] : NULL, *b = atom->count > 1 ? atom->operands[1] : NULL, *found = NULL;
    const Wide edge = above ? atom->range.high : atom->range.low;
    if (!above && atom->kind != TERM_MAX && looks_natural(bounding, atom))
        return term_constant(terms, wide_max(edge, 0));
    if (atom->kind == TERM_DIV && bound_is_named(bounding, b))
        found = bound(bounding, a);
    else if (atom->kind == TERM_MOD && above)
        found = bound(bounding, b);
    if (found)
        return atom->kind == TERM_DIV ? plain_quotient(terms, found, b) : term_plus(terms, found, -1);
    if (atom->kind == TERM_MIN || atom->kind == TERM_MAX) {
        Term *first = bound(bounding, a), *second = bound(bounding, b);
        found = first && second ? (atom->kind == TERM_MIN ? term_min : term_max)(terms, first, second)
                : (atom->kind == TERM_MIN) != above ? NULL
                : first                             ? first
                                                    : second;
    }
    return found || wide_abs(edge) > NARROW ? found : term_constant(terms, edge);
}

static Term *bound_cases(Bounding *bounding, Term *term, Term *choice)
{
    Terms *terms = bounding->solver->terms;
    const size_t guards = bounding->guards.count;
    Term *sides[2];
    for (size_t side = 0; side < 2; side++) {
        add_guard(bounding, side ? term_not(terms, choice->operands[0]) : choice->operands[0]);
        sides[side] =
            bound_above(bounding, term_replace_outside_symbols(terms, term, choice, choice->operands[side + 1]));
        bounding->guards.count = guards;
        if (!sides[side])
            return NULL;
    }
    return bound_is_named(bounding, choice->operands[0]) ? term_choice(terms, choice->operands[0], sides[0], sides[1])
                                                         : term_max(terms, sides[0], sides[1]);
}

// Replaces the newest factor that has no name.
static Term *bound_by_operation(Bounding *bounding, Term *term)
{
    Terms *terms = bounding->solver->terms;
    Sum sum;
    sum_of(&sum, term);
    Term *newest = NULL;
    size_t at = 0;
    for (size_t i = 0; i < sum.count; i++)
        for (size_t j = 0; j < factor_count(sum.atoms[i]); j++) {
            Term *factor = factor_of(sum.atoms[i], j);
            if ((!newest || factor->id > newest->id) && !bound_is_named(bounding, factor)) {
                newest = factor;
                at = i;
            }
        }
    if (!newest || newest->kind == TERM_CHOICE)
        return newest ? bound_cases(bounding, term, newest) : NULL;
    Term *rest = quotient_of(terms, sum.atoms[at], newest),
         *edge = bound_factor(bounding, newest, sum.coefficients[at] > 0);
    if (!edge || !looks_natural(bounding, rest))
        return NULL;
    return bound_above(bounding, term_add(terms, term,
                                          term_times(terms, term_mul(terms, rest, term_sub(terms, edge, newest)),
                                                     sum.coefficients[at])));
}

Term *bound_above(Bounding *bounding, Term *term)
{
    Terms *terms = bounding->solver->terms;
    if (bound_is_named(bounding, term))
        return term;
    if (++bounding->steps > MAX_STEPS)
        return NULL;
    Step best = {.score = -1};
    size_t used = 0;
    for (size_t i = 0; i < bounding->guards.count; i++) {
        const long before = best.score;
        try_guard(bounding, term, bounding->guards.items[i], &best);
        used = best.score > before ? i : used;
    }
    const size_t assumed = bounding->not_negative.count;
    if (best.term && looks_natural(bounding, best.multiplier)) {
        // A step that removes nothing could be undone by the next, so its guard is used once.
        Term *guard = bounding->guards.items[used];
        bounding->guards.items[used] =
            count_unnamed(bounding, best.term) < count_unnamed(bounding, term) ? guard : terms->zero;
        Term *found = bound_above(bounding, best.term);
        bounding->guards.items[used] = guard;
        if (found)
            return term_div(terms, found, term_constant(terms, best.divisor));
    }
    bounding->not_negative.count = assumed;
    return bound_by_operation(bounding, term);
}
