// Closed forms for the scalars that a loop changes.
#include "engine/exec/loop.h"
#include "engine/term/shape.h"
#include "engine/trace/value.h"

Bindings loop_closed_forms(Machine *machine, const Loop *loop)
{
    Bindings forms = {0};
    for (size_t i = 0; i < loop->cells.count; i++) {
        const Cell *cell = &loop->cells.items[i];
        if (cell->form != FORM_OPEN)
            LIST_PUSH(machine->arena, forms, (Binding){cell->head.bits, cell->closed.bits});
    }
    return forms;
}

Bindings loop_entry_values(Machine *machine, const Loop *loop)
{
    Bindings values = {0};
    for (size_t i = 0; i < loop->cells.count; i++) {
        const Cell *cell = &loop->cells.items[i];
        if (cell_is_scalar(cell))
            LIST_PUSH(machine->arena, values, (Binding){cell->head.bits, cell->entry.bits});
        if (cell->was_unset)
            LIST_PUSH(machine->arena, values, (Binding){cell->was_unset, machine->terms->one});
    }
    return values;
}

Term *loop_unwrap(Machine *machine, const Loop *loop, Term *term, Term **fits)
{
    enum { MAX_WRAPS = 8 };
    Terms *terms = machine->terms;
    for (size_t round = 0; round < MAX_WRAPS; round++) {
        TermList wraps = {0};
        term_collect(terms, term, TERM_WRAP, SYMBOL_ITERATION, &wraps);
        size_t i = 0;
        while (i < wraps.count && !term_mentions(terms, wraps.items[i], loop->iteration))
            i++;
        if (i == wraps.count)
            break;
        Term *plain = wraps.items[i]->operands[0];
        *fits = term_and(terms, *fits, term_within(terms, plain, wrap_type(wraps.items[i])));
        term = term_replace(terms, term, wraps.items[i], plain);
    }
    return term;
}

Term *loop_unknown(Machine *machine, Symbol *symbol, Term *iteration, unsigned source_depends)
{
    TermList operands = {0};
    const TermList *context = &machine->terms->context;
    for (size_t i = 0; i < context->count; i++)
        if (source_depends & SYMBOL_THREAD || !(context->items[i]->depends & SYMBOL_THREAD))
            LIST_PUSH(machine->arena, operands, context->items[i]);
    if (iteration)
        LIST_PUSH(machine->arena, operands, iteration);
    return term_apply(machine->terms, symbol, operands.items, operands.count);
}

static bool mentions_open_cell(Machine *machine, const Loop *loop, Term *term, bool integers_only)
{
    for (size_t i = 0; i < loop->cells.count; i++) {
        const Cell *cell = &loop->cells.items[i];
        if (cell_is_scalar(cell) && (cell->form == FORM_OPEN || cell->form == FORM_UNKNOWN) &&
            !(integers_only && cell->place.type.kind == IR_FLOAT) &&
            term_mentions(machine->terms, term, cell->head.bits))
            return true;
    }
    return false;
}

static void set_form(Cell *cell, Form form, Term *bits)
{
    cell->form = form;
    cell->closed = (Value){bits, cell->head.object, cell->entry.marks};
}

static void try_affine(Machine *machine, const Loop *loop, Cell *cell, const Bindings *unchanged)
{
    Terms *terms = machine->terms;
    Term *next = term_substitute(terms, cell->next.bits, unchanged->items, unchanged->count);
    if (next->kind == TERM_WRAP && interval_within(type_range(cell->place.type), wrap_type(next)))
        next = next->operands[0];
    Term *step = term_sub(terms, next, cell->head.bits);
    if (cell->place.type.kind == IR_FLOAT || term_mentions(terms, step, loop->iteration))
        return;
    cell->step = step;
    set_form(cell, FORM_AFFINE, term_add(terms, cell->entry.bits, term_mul(terms, step, loop->iteration)));
}

// Flags that flip and pointers that swap are back where they began after two rounds.
static void find_toggles(Machine *machine, Loop *loop)
{
    Terms *terms = machine->terms;
    Bindings first = {0}, second = {0};
    for (size_t i = 0; i < loop->cells.count; i++) {
        const Cell *cell = &loop->cells.items[i];
        if (cell_is_scalar(cell) && (cell->form == FORM_OPEN || cell->form == FORM_SAME))
            LIST_PUSH(machine->arena, first, (Binding){cell->head.bits, cell->entry.bits});
    }
    for (size_t i = 0; i < loop->cells.count; i++) {
        Cell *cell = &loop->cells.items[i];
        if (!cell_is_scalar(cell) || cell->form != FORM_OPEN || cell->is_lost || cell->next.bits->depends & SYMBOL_DATA)
            continue;
        cell->step = term_substitute(terms, cell->next.bits, first.items, first.count);
        if (!term_mentions(terms, cell->step, loop->iteration))
            LIST_PUSH(machine->arena, second, (Binding){cell->head.bits, cell->step});
    }
    // Dropping a cell that does not come back can spoil those that depend on it.
    for (size_t count = 0; count != second.count;) {
        count = second.count;
        for (size_t i = 0; i < loop->cells.count; i++)
            for (size_t j = 0; j < second.count; j++) {
                const Cell *cell = &loop->cells.items[i];
                if (second.items[j].from == cell->head.bits &&
                    term_substitute(terms, cell->next.bits, second.items, second.count) != cell->entry.bits)
                    second.items[j] = second.items[--second.count];
            }
    }
    Term *is_odd = term_mod(terms, loop->iteration, term_constant(terms, 2));
    for (size_t i = 0; i < loop->cells.count; i++)
        for (size_t j = 0; j < second.count; j++) {
            Cell *cell = &loop->cells.items[i];
            if (second.items[j].from == cell->head.bits)
                set_form(cell, FORM_TOGGLE, term_choice(terms, is_odd, cell->step, cell->entry.bits));
        }
}

void loop_find_exact_forms(Machine *machine, Loop *loop)
{
    for (size_t i = 0; i < loop->cells.count; i++) {
        Cell *cell = &loop->cells.items[i];
        if (cell_is_scalar(cell) && cell->next.bits == cell->head.bits && !cell->is_lost)
            set_form(cell, FORM_SAME, cell->entry.bits);
    }
    const Bindings unchanged = loop_closed_forms(machine, loop);
    for (size_t i = 0; i < loop->cells.count; i++) {
        Cell *cell = &loop->cells.items[i];
        if (cell_is_scalar(cell) && cell->form == FORM_OPEN && !cell->is_lost)
            try_affine(machine, loop, cell, &unchanged);
    }
    find_toggles(machine, loop);
}

static Interval range_after(Machine *machine, const Loop *loop, const Cell *cell, Term *term, Interval before)
{
    terms_assign(machine->terms, NULL, 0);
    term_assign_range(machine->terms, loop->iteration, (Interval){0, wide_max(loop->count->range.high - 1, 0)});
    term_assign_range(machine->terms, cell->head.bits, before);
    return term_evaluate(machine->terms, term);
}

// A range that holds at entry and that a round keeps.
static Interval invariant_range(Machine *machine, const Loop *loop, const Cell *cell, Term *next)
{
    const Interval type = type_range(cell->place.type), entry = cell->entry.bits->range;
    const Interval twice = interval_hull(entry, range_after(machine, loop, cell, next, entry));
    const Interval guesses[] = {
        twice, interval_hull(twice, (Interval){0, 0}), {twice.low, type.high}, {type.low, twice.high}};
    for (size_t i = 0; i < COUNT(guesses); i++)
        if (interval_within(guesses[i], type) &&
            interval_within(range_after(machine, loop, cell, next, guesses[i]), guesses[i]))
            return guesses[i];
    const Interval any = interval_hull(entry, range_after(machine, loop, cell, next, type));
    return interval_within(any, type) ? any : type;
}

// A counter that some rounds advance: its entry value and a part of the most that it could have gained.
static Term *counter_form(Machine *machine, const Loop *loop, const Cell *cell, Term *next, unsigned depends)
{
    Terms *terms = machine->terms;
    const Interval type = type_range(cell->place.type);
    if (cell->place.type.kind == IR_FLOAT || cell->is_lost)
        return NULL;
    TermList wraps = {0};
    term_collect(terms, next, TERM_WRAP, SYMBOL_UNKNOWN, &wraps);
    for (size_t i = wraps.count; i--;)
        if (interval_within(type, wrap_type(wraps.items[i])) && term_mentions(terms, wraps.items[i], cell->head.bits))
            next = term_replace(terms, next, wraps.items[i], wraps.items[i]->operands[0]);
    Term *gain = term_sub(terms, next, cell->head.bits);
    const Interval step = range_after(machine, loop, cell, gain, type);
    const Wide most = wide_mul(step.high, loop->count->range.high);
    const bool may_wrap = cell->entry.bits->range.high + most > type.high;
    if (step.low < 0 || step.high > INT32_MAX ||
        (may_wrap && (cell->place.type.kind != IR_SIGNED || cell->place.type.size_bytes < 4)))
        return NULL;
    const Interval range = {0, wide_max(wide_min(most, type.high - cell->entry.bits->range.high),
                                        type.high / 2 < most ? type.high / 2 : 0)};
    Symbol *count = symbol_new(terms, SYMBOL_UNKNOWN, range, "a count that a loop builds up");
    // A test of the counter itself, here or in an inner loop, keeps it below something.
    const TermList lost = term_symbols(terms, gain, SYMBOL_UNKNOWN);
    for (size_t i = 0; i < lost.count; i++)
        count->is_related |= lost.items[i] == cell->head.bits || lost.items[i]->symbol->is_related;
    Term *gained = loop_unknown(machine, count, loop->iteration, depends);
    return term_add(terms, cell->entry.bits, term_min(terms, gained, term_times(terms, loop->iteration, step.high)));
}

// The SymbolKinds that reach the cells without a form, which may all feed one another.
static unsigned open_depends(Machine *machine, const Loop *loop, const Cell *cell, Term *next)
{
    unsigned depends = cell->entry.bits->depends | next->depends;
    for (size_t i = 0; i < loop->cells.count; i++) {
        const Cell *other = &loop->cells.items[i];
        if (other != cell && cell_is_scalar(other) && term_mentions(machine->terms, next, other->head.bits))
            depends |= SYMBOL_THREAD;
    }
    return depends;
}

static bool has_unset_cell(const Loop *loop)
{
    for (size_t i = 0; i < loop->cells.count; i++)
        if (loop->cells.items[i].was_unset && loop->cells.items[i].form != FORM_LATEST)
            return true;
    return false;
}

static Term *unknown_form(Machine *machine, const Loop *loop, const Cell *cell, Term *next)
{
    Terms *terms = machine->terms;
    Term *renewed = loop_renewed_form(machine, loop, cell);
    if (renewed)
        return renewed;
    const unsigned depends = open_depends(machine, loop, cell, next);
    Term *counter = counter_form(machine, loop, cell, next, depends);
    if (counter)
        return counter;
    if (cell->is_lost)
        return terms->zero;
    // A sum of data is as good as data, unless it may tell whether another variable was set.
    const bool is_data = cell->place.type.kind == IR_FLOAT && depends & SYMBOL_DATA && !has_unset_cell(loop);
    Symbol *symbol = symbol_new(terms, is_data ? SYMBOL_DATA : SYMBOL_UNKNOWN,
                                invariant_range(machine, loop, cell, next), "a value that a loop computes");
    if (is_data) {
        symbol->next = next;
        symbol->round = loop->iteration;
    }
    TermList tests = {0};
    term_collect(terms, next, TERM_AT_MOST_ZERO, SYMBOL_UNKNOWN, &tests);
    for (size_t i = 0; i < tests.count; i++)
        symbol->is_related |= (tests.items[i]->depends & (SYMBOL_INPUT | SYMBOL_OPEN)) != 0;
    return term_choice(terms, loop->iteration, loop_unknown(machine, symbol, loop->iteration, depends),
                       cell->entry.bits);
}

// When a variable that was not set at entry is still not set at the head of a round.
static Term *still_unset(Machine *machine, const Loop *loop, const Cell *cell, const Bindings *forms)
{
    Terms *terms = machine->terms;
    Term *stays = cell->next.marks->unset ? term_replace(terms, cell->next.marks->unset, cell->was_unset, terms->one)
                                          : terms->zero;
    stays = term_substitute(terms, stays, forms->items, forms->count);
    if (term_mentions(terms, stays, loop->iteration)) {
        const Bindings entry = loop_entry_values(machine, loop);
        Term *at_first =
            term_replace(terms, term_substitute(terms, stays, entry.items, entry.count), loop->iteration, terms->zero);
        const bool is_data =
            (stays->depends & SYMBOL_DATA || loop->loads_data) && !mentions_open_cell(machine, loop, stays, true);
        Symbol *later = symbol_new(terms, is_data ? SYMBOL_DATA : SYMBOL_UNKNOWN, (Interval){0, 1},
                                   "whether a loop sets a variable");
        stays = term_and(terms, at_first, loop_unknown(machine, later, loop->iteration, SYMBOL_THREAD));
    }
    return term_and(terms, cell->entry.marks->unset, term_or(terms, term_not(terms, loop->iteration), stays));
}

void loop_find_other_forms(Machine *machine, Loop *loop)
{
    Terms *terms = machine->terms;
    const Bindings forms = loop_closed_forms(machine, loop);
    Term **nexts = ARENA_ARRAY(machine->arena, Term *, loop->cells.count);
    bool *is_latest = ARENA_ARRAY(machine->arena, bool, loop->cells.count);
    for (size_t i = 0; i < loop->cells.count; i++) {
        const Cell *cell = &loop->cells.items[i];
        if (!cell_is_scalar(cell) || cell->form != FORM_OPEN)
            continue;
        nexts[i] = term_substitute(terms, cell->next.bits, forms.items, forms.count);
        is_latest[i] = !cell->is_lost && !loop->renews && !mentions_open_cell(machine, loop, nexts[i], false);
    }
    Term *previous = term_plus(terms, loop->iteration, -1);
    for (size_t i = 0; i < loop->cells.count; i++) {
        Cell *cell = &loop->cells.items[i];
        if (is_latest[i])
            set_form(cell, FORM_LATEST,
                     term_choice(terms, loop->iteration, term_replace(terms, nexts[i], loop->iteration, previous),
                                 cell->entry.bits));
    }
    for (size_t i = 0; i < loop->cells.count; i++)
        if (nexts[i] && !is_latest[i])
            set_form(&loop->cells.items[i], FORM_UNKNOWN, unknown_form(machine, loop, &loop->cells.items[i], nexts[i]));
    for (size_t i = 0; i < loop->cells.count; i++) {
        Cell *cell = &loop->cells.items[i];
        if (cell->was_unset)
            value_mark(machine->terms, &cell->closed)->unset = still_unset(machine, loop, cell, &forms);
        if (cell_is_scalar(cell) && cell->closed.marks->window &&
            cell->next.marks->window != cell->closed.marks->window)
            value_mark(machine->terms, &cell->closed)->window = NULL;
        if (cell_is_scalar(cell) && cell->next.marks->doubt)
            value_mark(machine->terms, &cell->closed)->doubt = cell->next.marks->doubt;
    }
}
