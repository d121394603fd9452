#include "engine/judge/project.h"

#include "engine/judge/choosers.h"
#include "engine/term/shape.h"

enum { MAX_PIECES = 64 };

typedef struct {
    Terms *terms;
    Projection projection;
    Term *formula;
    Term *fits; // that the thread's arithmetic does not overflow
    TermList indices;
} Projector;

typedef struct {
    Term *value;
    Wide distance; // less is nearer to the model
    size_t indices;
    bool is_equation, is_quotient;
} Bound;

static Wide value_of(const Projector *projector, Term *term)
{
    return term_evaluate(projector->terms, term).low;
}

static void replace(Projector *projector, Term *from, Term *to, Term *provided)
{
    Terms *terms = projector->terms;
    term_substitute_each(terms, (Term * *[]){&projector->formula, &projector->fits}, 2, &(Binding){from, to}, 1);
    projector->formula = term_and(terms, projector->formula, provided);
}

static void unwrap(Projector *projector, Term *wrap)
{
    Terms *terms = projector->terms;
    const Interval type = wrap_type(wrap);
    const Wide shift = value_of(projector, wrap) - value_of(projector, wrap->operands[0]);
    Term *exact = term_plus(terms, wrap->operands[0], shift);
    const bool is_meant = shift || type.high < INT32_MAX;
    replace(projector, wrap, exact, term_within(terms, exact, is_meant ? type : (Interval){type.low, WIDE_INFINITY}));
    if (!is_meant)
        projector->fits = term_and(terms, projector->fits, term_le(terms, exact, term_constant(terms, type.high)));
}

static void take_side(Projector *projector, Term *atom)
{
    Terms *terms = projector->terms;
    Term *const *sides = atom->operands + (atom->kind == TERM_CHOICE);
    Term *takes_first = atom->kind == TERM_CHOICE ? atom->operands[0]
                        : atom->kind == TERM_MIN  ? term_le(terms, sides[0], sides[1])
                                                  : term_le(terms, sides[1], sides[0]);
    const bool is_first = value_of(projector, takes_first);
    replace(projector, atom, sides[!is_first], is_first ? takes_first : term_not(terms, takes_first));
}

// Keeps the linear piece that the model is in, innermost terms first.
static void linearise(Projector *projector)
{
    static const TermKind piecewise[] = {TERM_WRAP, TERM_CHOICE, TERM_MIN, TERM_MAX};
    for (size_t piece = 0; piece < MAX_PIECES; piece++) {
        Term *first = NULL;
        for (size_t i = 0; i < (projector->projection == TO_GUARD ? 1 : COUNT(piecewise)); i++) {
            TermList atoms = {0};
            term_collect(projector->terms, projector->formula, piecewise[i], chosen_by(BY_THREAD), &atoms);
            if (atoms.count && (!first || atoms.items[0]->depth < first->depth))
                first = atoms.items[0];
        }
        if (!first)
            return;
        (first->kind == TERM_WRAP ? unwrap : take_side)(projector, first);
    }
}

// The comparisons that make `condition` true in the model.
static void collect_literals(const Projector *projector, Term *condition, TermList *out)
{
    Terms *terms = projector->terms;
    if (!(condition->depends & chosen_by(BY_THREAD)))
        return;
    if (condition->kind == TERM_ALL) {
        for (size_t i = 0; i < condition->count; i++)
            collect_literals(projector, condition->operands[i], out);
    } else if (condition->kind != TERM_NOT) {
        LIST_PUSH(terms->arena, *out, condition);
    } else if (projector->projection != TO_GUARD && condition->operands[0]->kind == TERM_IS_ZERO) {
        Term *value = condition->operands[0]->operands[0];
        collect_literals(projector,
                         term_lt(terms, term_times(terms, value, value_of(projector, value) < 0 ? 1 : -1), terms->zero),
                         out);
    } else if (projector->projection != TO_GUARD) {
        const Term *denied = condition->operands[0];
        size_t i = 0;
        while (i + 1 < denied->count && value_of(projector, denied->operands[i]))
            i++;
        collect_literals(projector, term_not(terms, denied->operands[i]), out);
    }
}

static bool split_literal(const Projector *projector, Term *literal, Term *index, Term **start, Term **step)
{
    return term_mentions(projector->terms, literal, index) &&
           term_split(projector->terms, literal->operands[0], index, start, step) && value_of(projector, *step);
}

// The index with the smallest strides goes first, so that it takes up the remainder of the others.
static Term *take_finest(Projector *projector, const TermList *literals)
{
    size_t finest = 0;
    Wide least = WIDE_INFINITY;
    for (size_t i = 0; i < projector->indices.count; i++) {
        Wide stride = 0;
        Term *start, *step;
        for (size_t j = 0; j < literals->count; j++)
            if (split_literal(projector, literals->items[j], projector->indices.items[i], &start, &step))
                stride = wide_max(stride, wide_abs(value_of(projector, step)));
        if (stride < least) {
            least = stride;
            finest = i;
        }
    }
    Term *index = projector->indices.items[finest];
    projector->indices.items[finest] = projector->indices.items[--projector->indices.count];
    return index;
}

static bool is_better(const Bound *a, const Bound *b)
{
    if (a->is_equation != b->is_equation)
        return a->is_equation;
    if (a->indices != b->indices)
        return a->indices > b->indices;
    return a->distance != b->distance ? a->distance < b->distance : b->is_quotient && !a->is_quotient;
}

static Term *best_bound(const Projector *projector, const TermList *literals, Term *index)
{
    Terms *terms = projector->terms;
    const Wide sign = projector->projection == TO_LOWER ? -1 : 1, end = sign < 0 ? index->range.low : index->range.high;
    Bound best = {term_constant(terms, end), sign * end, 0, false, false};
    for (size_t i = 0; i < literals->count; i++) {
        Term *start, *step;
        if (!split_literal(projector, literals->items[i], index, &start, &step))
            continue;
        Bound bound = {.is_equation = literals->items[i]->kind == TERM_IS_ZERO};
        const Wide side = value_of(projector, step) < 0 ? -1 : 1;
        if (side != sign && !bound.is_equation)
            continue;
        Term *stride = term_times(terms, step, side);
        bound.value = term_times(terms, term_div(terms, term_times(terms, start, -1), stride), side);
        bound.distance = sign * value_of(projector, bound.value);
        bound.is_quotient = stride != terms->one;
        if (projector->projection == TO_GUARD)
            bound.indices = term_symbols(terms, bound.value, chosen_by(BY_THREAD)).count;
        if (is_better(&bound, &best))
            best = bound;
    }
    return best.value;
}

static void eliminate_index(Projector *projector)
{
    Terms *terms = projector->terms;
    TermList literals = {0};
    collect_literals(projector, projector->formula, &literals);
    Term *index = take_finest(projector, &literals), *bound = best_bound(projector, &literals, index);
    const Projector before = *projector;
    replace(projector, index, bound, term_within(terms, bound, index->range));
    // A bound misses the model where the index is also under a division or a mask.
    if (projector->projection != TO_GUARD && !value_of(projector, projector->formula)) {
        *projector = before;
        replace(projector, index, term_constant(terms, value_of(projector, index)), terms->one);
    }
}

Term *project(Terms *terms, Term *formula, const Bindings *model, Projection projection)
{
    Bindings data = {0};
    for (size_t i = 0; i < model->count; i++) {
        const Term *from = model->items[i].from;
        if (from->kind != TERM_SYMBOL || !(term_symbol_kind(from) & chosen_by(BY_THREAD | BY_CALLER)))
            LIST_PUSH(terms->arena, data, model->items[i]);
    }
    Projector projector = {terms, projection, term_substitute(terms, formula, data.items, data.count), terms->one, {0}};
    terms_assign(terms, model->items, model->count);
    linearise(&projector);
    projector.indices = term_symbols(terms, projector.formula, chosen_by(BY_THREAD));
    while (projector.indices.count && !term_is_false(projector.formula))
        eliminate_index(&projector);
    // An overflow that no caller can avoid is the program's intent, as in a hash, and excuses no caller.
    const bool covers = value_of(&projector, projector.formula) && term_evaluate(terms, projector.fits).high;
    return covers && !(projector.formula->depends & ~chosen_by(BY_CALLER)) ? projector.formula : terms->zero;
}
