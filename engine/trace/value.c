#include "engine/trace/value.h"

#include "engine/term/real.h"

enum { MAX_WRAPS = 10 };

const Marks no_marks = {0};

Interval type_range(IrType type)
{
    if (type.kind == IR_FLOAT)
        return REAL_RANGE;
    if (type.kind == IR_BOOL)
        return (Interval){0, 1};
    if (type.kind == IR_POINTER)
        return interval_of_type(64, true);
    return type.size_bytes && type.size_bytes <= 8 ? interval_of_type(8 * type.size_bytes, type.kind == IR_SIGNED)
                                                   : INTERVAL_ALL;
}

Value value_of(Terms *terms, Term *bits)
{
    return (Value){bits, terms->zero, &no_marks};
}

Value value_constant(Terms *terms, Wide number)
{
    return value_of(terms, term_constant(terms, number));
}

Value value_nothing(Terms *terms)
{
    return value_of(terms, terms->zero);
}

Value value_address(Terms *terms, const Object *object)
{
    return (Value){terms->zero, term_constant(terms, object->id), &no_marks};
}

Value value_offset(Terms *terms, Value pointer, Wide bytes)
{
    pointer.bits = term_plus(terms, pointer.bits, bytes);
    return pointer;
}

Marks *value_mark(Terms *terms, Value *value)
{
    Marks *marks = arena_copy(terms->arena, value->marks, sizeof(Marks));
    value->marks = marks;
    return marks;
}

// Puts the wraps of `later`, as far as they happen `when`, before those of `earlier`.
static const Wrap *add_wraps(Terms *terms, const Wrap *later, Term *when, const Wrap *earlier)
{
    size_t count = 0;
    for (const Wrap *wrap = earlier; wrap; wrap = wrap->earlier, count++)
        if (wrap == later)
            return earlier;
    if (!later || count >= MAX_WRAPS)
        return earlier;
    Wrap copy = *later;
    copy.happens = term_and(terms, when, copy.happens);
    copy.earlier = add_wraps(terms, later->earlier, when, earlier);
    return arena_copy(terms->arena, &copy, sizeof copy);
}

Value value_add_wrap(Terms *terms, Value value, const Wrap *wrap)
{
    const Wrap *wraps = add_wraps(terms, wrap, terms->one, value.marks->wrap);
    if (wraps != value.marks->wrap)
        value_mark(terms, &value)->wrap = wraps;
    return value;
}

// Between two SIZEOFs, that of an expression is the likelier mistake.
static bool has_better_sizeof(const Marks *a, const Marks *b)
{
    return b->size_of.node && (!a->size_of.node || b->size_of.node->flags > a->size_of.node->flags);
}

static Marks *combined(Terms *terms, const Marks *a, const Marks *b)
{
    Marks *marks = arena_copy(terms->arena, a, sizeof(Marks));
    if (!a->unset) {
        marks->variable = b->variable;
        marks->unset_load = b->unset_load;
    }
    if (has_better_sizeof(a, b)) {
        marks->size_of = b->size_of;
        marks->measured = b->measured;
        marks->measures_a_size = b->measures_a_size;
        marks->measures_a_value = b->measures_a_value;
    }
    if (!a->null) {
        marks->null = b->null;
        marks->null_path = b->null_path;
    }
    if (!a->doubt)
        marks->doubt = b->doubt;
    return marks;
}

const Marks *marks_join(Terms *terms, const Marks *a, const Marks *b)
{
    if (a == b || b == &no_marks)
        return a;
    if (a == &no_marks && !b->window && !b->element)
        return b;
    Marks *marks = combined(terms, a, b);
    if (b->unset)
        marks->unset = a->unset ? term_or(terms, a->unset, b->unset) : b->unset;
    if (b->stray)
        marks->stray = a->stray ? term_or(terms, a->stray, b->stray) : b->stray;
    marks->wrap = a->wrap ? add_wraps(terms, b->wrap, terms->one, a->wrap) : b->wrap;
    return marks;
}

// When the condition may hold, if a value in it is stray and so may be anything; NULL when none is.
static Term *holds_by_chance(Terms *terms, Term *condition)
{
    const TermList lost = term_symbols(terms, condition, SYMBOL_UNKNOWN);
    for (size_t i = 0; i < lost.count; i++)
        if (lost.items[i]->symbol->may_be_stray)
            return term_without(terms, condition, terms->one, SYMBOL_ANY & ~SYMBOL_UNKNOWN);
    return NULL;
}

static Term *stray_choice(Terms *terms, Term *condition, Term *a, Term *b)
{
    a = a ? a : terms->zero;
    b = b ? b : terms->zero;
    Term *may_hold = holds_by_chance(terms, condition);
    return may_hold ? term_or(terms, term_and(terms, may_hold, a),
                              term_and(terms, holds_by_chance(terms, term_not(terms, condition)), b))
                    : term_choice(terms, condition, a, b);
}

static const Marks *marks_choice(Terms *terms, Term *condition, const Marks *a, const Marks *b)
{
    if (a == b)
        return a;
    Marks *marks = combined(terms, a, b);
    Term *unset = term_choice(terms, condition, a->unset ? a->unset : terms->zero, b->unset ? b->unset : terms->zero);
    marks->unset = term_is_false(unset) ? NULL : unset;
    if (a->stray || b->stray)
        marks->stray = stray_choice(terms, condition, a->stray, b->stray);
    if (a->wrap != b->wrap)
        marks->wrap = add_wraps(terms, b->wrap, term_not(terms, condition), add_wraps(terms, a->wrap, condition, NULL));
    if (a->window != b->window || a->window_start != b->window_start || a->window_size != b->window_size)
        marks->window = NULL;
    if (a->tensor != b->tensor)
        marks->tensor = NULL;
    return marks;
}

Value value_choice(Terms *terms, Term *condition, Value then, Value otherwise)
{
    if (term_is_constant(condition))
        return condition->constant ? then : otherwise;
    return (Value){term_choice(terms, condition, then.bits, otherwise.bits),
                   term_choice(terms, condition, then.object, otherwise.object),
                   marks_choice(terms, condition, then.marks, otherwise.marks)};
}

static const Wrap *substitute_wraps(Terms *terms, const Wrap *wrap, const Binding *bindings, size_t count)
{
    if (!wrap)
        return NULL;
    const Wrap copy = {wrap->site, term_substitute(terms, wrap->happens, bindings, count),
                       term_substitute(terms, wrap->exact, bindings, count),
                       term_substitute(terms, wrap->wrapped, bindings, count),
                       substitute_wraps(terms, wrap->earlier, bindings, count)};
    return arena_copy(terms->arena, &copy, sizeof copy);
}

Value value_substitute(Terms *terms, Value value, const Binding *bindings, size_t count)
{
    value.bits = term_substitute(terms, value.bits, bindings, count);
    value.object = term_substitute(terms, value.object, bindings, count);
    if (value.marks->unset || value.marks->wrap || value.marks->window || value.marks->stray) {
        Marks *marks = value_mark(terms, &value);
        marks->unset = marks->unset ? term_substitute(terms, marks->unset, bindings, count) : NULL;
        marks->stray = marks->stray ? term_substitute(terms, marks->stray, bindings, count) : NULL;
        marks->wrap = substitute_wraps(terms, marks->wrap, bindings, count);
        marks->window_start = marks->window ? term_substitute(terms, marks->window_start, bindings, count) : NULL;
        marks->window_size = marks->window ? term_substitute(terms, marks->window_size, bindings, count) : NULL;
    }
    return value;
}
