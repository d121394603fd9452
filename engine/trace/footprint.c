#include "engine/trace/footprint.h"

#include "engine/budget.h"
#include "engine/term/shape.h"
#include "engine/trace/cursor.h"

enum { MAX_WRAPS = 8, SOME_SIZE = 1000 };

typedef struct {
    Term *index;
    Term *step;       // positive
    Term *value;      // the index, or for one that runs backwards its distance from its end
    Wide likely_step; // to sort by
} Digit;

typedef struct {
    Solver *solver;
    TermList free;
    Term *path, *base; // without the wrap-arounds
    LIST(Digit) digits;
    bool ignores_wraps;
} Address;

static bool mentions_any(Terms *terms, Term *term, const TermList *symbols)
{
    for (size_t i = 0; i < symbols->count; i++)
        if (term_mentions(terms, term, symbols->items[i]))
            return true;
    return false;
}

static void add_free(Terms *terms, TermList *free, Term *symbol)
{
    if (!term_is_constant(symbol))
        LIST_PUSH(terms->arena, *free, symbol);
}

// A wrap-around at the bottom of a type may be meant, and stays.
static void drop_wraps(Address *address)
{
    Terms *terms = address->solver->terms;
    for (size_t round = 0; round < MAX_WRAPS; round++) {
        TermList wraps = {0};
        term_collect(terms, address->base, TERM_WRAP, SYMBOL_THREAD | SYMBOL_BLOCK | SYMBOL_ITERATION, &wraps);
        if (!wraps.count)
            return;
        Term *wrap = wraps.items[0], *plain = wrap->operands[0];
        const Interval type = wrap_type(wrap);
        if (type.high < INT32_MAX ||
            (!type.low && plain->range.low < 0 &&
             !solver_refutes(address->solver, address->path, term_lt(terms, plain, terms->zero))))
            return;
        address->ignores_wraps = true;
        term_substitute_each(terms, (Term * *[]){&address->base, &address->path}, 2, &(Binding){wrap, plain}, 1);
    }
}

static Wide likely_value(Terms *terms, Term *term)
{
    const TermList symbols = term_symbols(terms, term, SYMBOL_ANY);
    terms_assign(terms, NULL, 0);
    for (size_t i = 0; i < symbols.count; i++)
        term_assign(terms, symbols.items[i], interval_clamp(SOME_SIZE, symbols.items[i]->range));
    return term_evaluate(terms, term).low;
}

// Leaves in `base` what no index has a part in, and sorts the digits from the lowest.
static bool find_digits(Address *address)
{
    Terms *terms = address->solver->terms;
    for (size_t i = 0; i < address->free.count; i++) {
        Digit digit = {.index = address->free.items[i], .value = address->free.items[i]};
        if (!term_mentions(terms, address->base, digit.index))
            continue;
        if (!term_split(terms, address->base, digit.index, &address->base, &digit.step) ||
            mentions_any(terms, digit.step, &address->free))
            return false;
        if (digit.step->range.high < 0) {
            address->base = term_add(terms, address->base, term_times(terms, digit.step, digit.index->range.high));
            digit.step = term_times(terms, digit.step, -1);
            digit.value = term_sub(terms, term_constant(terms, digit.index->range.high), digit.index);
        }
        digit.likely_step = likely_value(terms, digit.step);
        LIST_PUSH(terms->arena, address->digits, digit);
        Digit *digits = address->digits.items;
        for (size_t at = address->digits.count - 1; at && digits[at - 1].likely_step > digit.likely_step; at--) {
            digits[at] = digits[at - 1];
            digits[at - 1] = digit;
        }
    }
    return true;
}

// Whether each digit's step is more than all that the lower ones can add.
static bool digits_are_apart(const Address *address, Term *bytes)
{
    Terms *terms = address->solver->terms;
    Term *end = bytes, *most = bytes;
    for (size_t i = 0; i < address->digits.count; i++) {
        const Digit *digit = &address->digits.items[i];
        if (!term_is_true(term_le(terms, most, digit->step)) &&
            !solver_refutes(address->solver, address->path, term_lt(terms, digit->step, end)))
            return false;
        end = term_add(terms, end, term_mul(terms, digit->step, digit->value));
        most = term_times(terms, digit->step, digit->index->range.high + 1);
    }
    return true;
}

// The conjuncts of the path that are about nothing hidden, and about none of these symbols.
static Term *path_without(Terms *terms, Term *path, const TermList *symbols)
{
    TermList kept = {0};
    for (size_t i = 0; i < term_conjunct_count(path); i++) {
        Term *conjunct = term_conjunct(path, i);
        if (!term_is_lost(terms, conjunct) && !mentions_any(terms, conjunct, symbols))
            LIST_PUSH(terms->arena, kept, conjunct);
    }
    return term_all(terms, kept.items, kept.count);
}

// The remainder is kept as a difference, so that the digits add up to the byte again where the path adds them.
static Footprint read_digits(const Address *address, const Event *event, Term *byte)
{
    Terms *terms = address->solver->terms;
    Footprint footprint = {.is_unique = true};
    Term *rest = term_sub(terms, byte, address->base), *fits = term_le(terms, terms->zero, rest);
    for (size_t i = address->digits.count; i--;) {
        const Digit *digit = &address->digits.items[i];
        Term *value = term_div(terms, rest, digit->step), *last = term_constant(terms, digit->index->range.high);
        rest = term_sub(terms, rest, term_mul(terms, value, digit->step));
        if (i + 1 == address->digits.count || digit[1].step != term_times(terms, digit->step, last->constant + 1))
            fits = term_and(terms, fits, term_le(terms, value, last));
        LIST_PUSH(terms->arena, footprint.owner,
                  (Binding){digit->index, digit->value == digit->index ? value : term_sub(terms, last, value)});
    }
    TermList others = {0};
    for (size_t i = 0; i < address->free.count; i++) {
        Term *index = address->free.items[i];
        bool is_digit = false;
        for (size_t j = 0; j < address->digits.count; j++)
            is_digit |= address->digits.items[j].index == index;
        if (is_digit)
            continue;
        LIST_PUSH(terms->arena, others, index);
        LIST_PUSH(terms->arena, footprint.owner, (Binding){index, terms->zero});
        footprint.is_unique &= index->depends == SYMBOL_ITERATION;
    }
    Term *may = path_without(terms, address->path, &others), *must = event->path;
    term_substitute_each(terms, (Term * *[]){&may, &must}, 2, footprint.owner.items, footprint.owner.count);
    const bool is_dense = address->digits.count && address->digits.items[0].step == event->region.bytes;
    footprint.may =
        term_all(terms, (Term *[]){may, fits, is_dense ? terms->one : term_lt(terms, rest, event->region.bytes)}, 3);
    footprint.starts =
        address->ignores_wraps ? terms->zero : term_all(terms, (Term *[]){must, fits, term_not(terms, rest)}, 3);
    return footprint;
}

// The slots that a counter hands out end where its launch leaves it.
static Interval offsets_of(Terms *terms, const Event *event)
{
    Term *offset = event->region.offset;
    const TermList lost = term_symbols(terms, offset, SYMBOL_UNKNOWN);
    Cursor *cursor = lost.count == 1 ? lost.items[0]->symbol->cursor : NULL;
    if (!cursor || !term_is_true(cursor->scope))
        return offset->range;
    const Tally tally = cursor_tally(terms, cursor, budget_of(terms, BUDGET_QUICK_TALLY));
    const Interval slots = {cursor->first,
                            cursor->first + wide_max(tally.total->range.high - cursor->own->amount->range.low, 0)};
    if (!tally.is_exact || !interval_within(slots, lost.items[0]->range))
        return offset->range;
    terms_assign(terms, NULL, 0);
    term_assign_range(terms, lost.items[0], slots);
    return term_evaluate(terms, offset);
}

Footprint footprint_of(Solver *solver, const Event *event, size_t first_free, Term *byte)
{
    Terms *terms = solver->terms;
    const Region *region = &event->region;
    Address address = {.solver = solver, .path = event->path, .base = region->offset};
    for (size_t axis = 0; axis < 3 && event->on_device; axis++) {
        add_free(terms, &address.free, event->launch->thread[axis]);
        add_free(terms, &address.free, event->launch->block_index[axis]);
    }
    for (size_t i = first_free; i < event->iteration_count; i++)
        add_free(terms, &address.free, event->iterations[i]);
    drop_wraps(&address);
    if (!((region->offset->depends | region->bytes->depends) & (SYMBOL_DATA | SYMBOL_UNKNOWN)) &&
        !mentions_any(terms, region->bytes, &address.free) && find_digits(&address) &&
        digits_are_apart(&address, region->bytes))
        return read_digits(&address, event, byte);
    const Interval offsets = offsets_of(terms, event),
                   range = {offsets.low, offsets.high + region->bytes->range.high - 1};
    return (Footprint){
        .may = term_and(terms, term_within(terms, byte, range), path_without(terms, event->path, &address.free)),
        .starts = terms->zero};
}
