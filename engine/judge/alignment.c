#include "engine/judge/alignment.h"

#include "engine/judge/bound.h"
#include "engine/judge/need.h"
#include "engine/term/shape.h"
#include "engine/term/walk.h"
#include "engine/trace/placement.h"
#include "engine/trace/tensor.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_DEPTH = 8, WIDEST_SCALAR_BYTES = 8 };

static Term *modulo(Terms *terms, Term *term, Wide period)
{
    return term_mod(terms, term, term_constant(terms, period));
}

static Term *congruent(Terms *terms, Term *term, Wide period, int depth);

static Term *congruent_atom(Terms *terms, Term *atom, Wide period, int depth)
{
    Term *const *operands = atom->operands;
    if (atom->kind == TERM_WRAP)
        return congruent(terms, operands[0], period, depth);
    if (atom->kind == TERM_PRODUCT) {
        Term *product = terms->one;
        for (size_t i = 0; i < atom->count; i++)
            product = term_mul(terms, product, congruent(terms, operands[i], period, depth));
        return product;
    }
    if (atom->kind == TERM_MOD && term_is_constant(operands[1]) && operands[1]->constant % period == 0)
        return congruent(terms, operands[0], period, depth);
    if (atom->kind != TERM_CHOICE && atom->kind != TERM_MIN && atom->kind != TERM_MAX)
        return atom;
    Term *a = congruent(terms, operands[atom->count - 2], period, depth),
         *b = congruent(terms, operands[atom->count - 1], period, depth);
    return a == b ? a : atom->kind == TERM_CHOICE ? term_choice(terms, operands[0], a, b) : atom;
}

// A simpler term with the same remainder. `period` is a power of two that divides the size of every type.
static Term *congruent(Terms *terms, Term *term, Wide period, int depth)
{
    Sum sum, simple;
    sum_of(&sum, term);
    sum_clear(&simple);
    simple.constant = sum.constant & (period - 1);
    for (size_t i = 0; i < sum.count; i++) {
        const Wide factor = sum.coefficients[i] & (period - 1);
        if (factor)
            sum_add(&simple,
                    depth ? congruent_atom(terms, sum.atoms[i], period / wide_gcd(factor, period), depth - 1)
                          : sum.atoms[i],
                    factor);
    }
    return simple.overflowed ? term : sum_build(terms, &simple);
}

// The address of the object modulo the access's alignment; -1 when it is not known. nvcc aligns a thread's own arrays
// for the widest access.
static int64_t known_start(const Event *access)
{
    const Object *object = access->region.object;
    if (placement_alignment(object) >= access->alignment_bytes || object->space == SPACE_LOCAL)
        return 0;
    return object->space == SPACE_SHARED ? placement_in_shared(access->launch, object, access->alignment_bytes) : -1;
}

static Term *offset_of(Terms *terms, const Event *access)
{
    return congruent(terms, term_plus(terms, access->region.offset, wide_max(known_start(access), 0)),
                     access->alignment_bytes, MAX_DEPTH);
}

Term *alignment_excess(Terms *terms, const Event *access)
{
    return modulo(terms, offset_of(terms, access), access->alignment_bytes);
}

// The part of a product that all threads agree on.
static Term *uniform_factor(Terms *terms, Term *atom)
{
    Term *factor = terms->one;
    for (size_t i = 0; i < (atom->kind == TERM_PRODUCT ? atom->count : 1); i++) {
        Term *part = atom->kind == TERM_PRODUCT ? atom->operands[i] : atom;
        if (!(part->depends & (SYMBOL_THREAD | SYMBOL_BLOCK | SYMBOL_ITERATION)))
            factor = term_mul(terms, factor, part);
    }
    return factor;
}

static bool is_multiple(Solver *solver, const Event *access, Term *value, Wide period)
{
    for (size_t i = 0; value->kind == TERM_PRODUCT && i < value->count; i++)
        if (is_multiple(solver, access, value->operands[i], period))
            return true;
    return solver_refutes(solver, access->path, term_truth(solver->terms, modulo(solver->terms, value, period)));
}

typedef struct {
    Term *rest; // of the offset
    const char *need;
} Reduced;

// Takes out of the offset each product with a factor that is a multiple of the alignment, such as a row's length: one
// that the program has tested, and with `bounding` also one that can be named in a need.
static Reduced reduce(Solver *solver, const Event *access, const Bounding *bounding)
{
    Terms *terms = solver->terms;
    Reduced reduced = {offset_of(terms, access), ""};
    Sum sum;
    sum_of(&sum, reduced.rest);
    for (size_t i = 0; i < sum.count; i++) {
        const Wide period = access->alignment_bytes / wide_gcd(sum.coefficients[i], access->alignment_bytes);
        Term *factor = uniform_factor(terms, sum.atoms[i]);
        if (period > 1 && term_is_constant(factor))
            continue;
        if (period > 1 && !is_multiple(solver, access, factor, period)) {
            if (!bounding || !bound_is_named(bounding, factor) ||
                solver_refutes(solver, access->path, term_not(terms, modulo(terms, factor, period))))
                continue;
            const char *clause =
                arena_format(terms->arena, "%s is a multiple of %d", need_spell(bounding, factor), (int)period);
            if (!strstr(reduced.need, clause))
                reduced.need = arena_format(terms->arena, "%s%s%s", reduced.need, *reduced.need ? "; " : "", clause);
        }
        reduced.rest = term_sub(terms, reduced.rest, term_times(terms, sum.atoms[i], sum.coefficients[i]));
    }
    return reduced;
}

static Term *is_off(Terms *terms, const Event *access, Term *offset)
{
    return term_truth(terms, modulo(terms, offset, access->alignment_bytes));
}

static bool asks_nothing(const Event *access)
{
    return access->alignment_bytes <= 1 || !access->region.object;
}

// A test of an address that is not understood may be the very one that keeps the access aligned.
static bool tests_lost_address(Terms *terms, const Event *access)
{
    const TermList lost = term_symbols(terms, access->path, SYMBOL_UNKNOWN);
    for (size_t i = 0; i < lost.count; i++)
        if (lost.items[i]->symbol->name == placement_lost)
            return true;
    return false;
}

Term *alignment_fault(Solver *solver, const Event *access)
{
    Terms *terms = solver->terms;
    if (asks_nothing(access) || term_is_false(alignment_excess(terms, access)) || tests_lost_address(terms, access))
        return terms->zero;
    const Object *object = access->region.object;
    Term *offset = reduce(solver, access, NULL).rest, *fault = is_off(terms, access, offset);
    if (known_start(access) >= 0 || term_is_false(fault))
        return fault;
    const int64_t alignment = placement_alignment(object);
    Term *start = object->start;
    // The start of a variable or a tensor is not the caller's to choose for the sake of one access.
    if (!start && object->space == SPACE_UNKNOWN)
        start = term_times(
            terms, term_variable(terms, SYMBOL_OPEN, (Interval){0, access->alignment_bytes / alignment - 1}, NULL),
            alignment);
    return start ? term_and(terms, fault, is_off(terms, access, term_add(terms, start, offset))) : fault;
}

// Of the type that the kernel is given the pointer as.
static int64_t natural_alignment(const Event *access)
{
    int64_t natural = 0;
    for (size_t i = 0; i < access->launch->arguments.count; i++) {
        const Argument *argument = &access->launch->arguments.items[i];
        const int64_t bytes = argument->parameter->element_bytes;
        if (argument->object == access->region.object)
            natural = (int64_t)wide_max(natural, bytes ? bytes & -bytes : 1);
    }
    return natural ? natural : WIDEST_SCALAR_BYTES;
}

const char *alignment_need(Solver *solver, const Trace *trace, const Event *access)
{
    Terms *terms = solver->terms;
    if (asks_nothing(access))
        return "";
    const Object *object = access->region.object;
    const bool has_start = known_start(access) >= 0;
    if (!has_start && object->start &&
        solver_refutes(solver, access->path,
                       is_off(terms, access, term_add(terms, object->start, access->region.offset))))
        return "";
    Reduced reduced = {.need = ""};
    if (!term_is_false(alignment_excess(terms, access)) &&
        !solver_refutes(solver, access->path, is_off(terms, access, reduce(solver, access, NULL).rest))) {
        Bounding bounding;
        bound_start(&bounding, solver, trace, access);
        reduced = reduce(solver, access, &bounding);
        if (!solver_refutes_hard(solver, access->path, is_off(terms, access, reduced.rest)))
            return NULL;
    }
    if (has_start || (!object->is_variable && access->alignment_bytes <= natural_alignment(access)) ||
        (object->start && solver_refutes(solver, access->path, is_off(terms, access, object->start))))
        return reduced.need;
    const char *name = object->tensor ? object->tensor->name : trace_name(trace, object->exists);
    return name ? arena_format(terms->arena, "%s%s'%s' is aligned to %" PRId64 " bytes", reduced.need,
                               *reduced.need ? "; " : "", name, (int64_t)access->alignment_bytes)
                : NULL;
}
