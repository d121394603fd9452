#include "engine/judge/lookup.h"

#include "engine/budget.h"
#include "engine/trace/event.h"

enum { MAX_INDICES = 16, MAX_TRIES = 4, TABLE_SHARE = 32 };

// Halves the ranges of some symbols, one after the other, until a condition is settled over what is left of them.
typedef struct Halving {
    Terms *terms;
    Term *condition;
    Term *symbols[MAX_INDICES];
    Interval ranges[MAX_INDICES];
    size_t count, evaluations_left;
    bool wants_points;
    // Gets each box in which the condition holds, and each point at which it may. True ends the search.
    bool (*visit)(struct Halving *halving, bool is_sure);
    void *context;
} Halving;

static void assign_ranges(const Halving *halving)
{
    terms_assign(halving->terms, NULL, 0);
    for (size_t i = 0; i < halving->count; i++)
        term_assign_range(halving->terms, halving->symbols[i], halving->ranges[i]);
}

static bool halve(Halving *halving)
{
    if (!halving->evaluations_left)
        return true;
    halving->evaluations_left--;
    halving->terms->work++;
    assign_ranges(halving);
    const Interval truth = term_evaluate(halving->terms, halving->condition);
    if (!truth.high)
        return false;
    size_t open = 0;
    while (open < halving->count && interval_is_point(halving->ranges[open]))
        open++;
    if (open == halving->count || (truth.low && !halving->wants_points))
        return halving->visit(halving, truth.low);
    const Interval whole = halving->ranges[open];
    const Wide middle = whole.low + (whole.high - whole.low) / 2;
    halving->ranges[open] = (Interval){whole.low, middle};
    bool has_ended = halve(halving);
    halving->ranges[open] = (Interval){middle + 1, whole.high};
    has_ended = has_ended || halve(halving);
    halving->ranges[open] = whole;
    return has_ended;
}

static bool add_symbols(Halving *halving, const TermList *symbols)
{
    for (size_t i = 0; i < symbols->count; i++) {
        if (halving->count == MAX_INDICES)
            return false;
        halving->symbols[halving->count] = symbols->items[i];
        halving->ranges[halving->count++] = symbols->items[i]->range;
    }
    return true;
}

static bool count_box(Halving *halving, bool is_sure)
{
    Wide *count = halving->context, size = is_sure;
    for (size_t i = 0; i < halving->count; i++)
        size = wide_mul(size, halving->ranges[i].high - halving->ranges[i].low + 1);
    *count += size;
    // One addition that may or may not happen stands for many.
    return !is_sure;
}

// How many additions are sure to happen.
static Wide count_additions(Terms *terms, Cursor *cursor)
{
    if (cursor->count < 0) {
        Halving halving = {terms, cursor->path, .evaluations_left = budget_of(terms, BUDGET_SWEEP), .visit = count_box,
                           .context = &cursor->count};
        cursor->count = 0;
        if (add_symbols(&halving, &cursor->indices))
            halve(&halving);
    }
    return cursor->count;
}

static Query substituted(Terms *terms, const Query *query, const Bindings *bindings)
{
    Query changed = *query;
    Term **const places[] = {&changed.fault, &changed.path, &changed.host_path, &changed.earlier_path, &changed.size};
    term_substitute_each(terms, places, COUNT(places), bindings->items, bindings->count);
    return changed;
}

static void add_values(Terms *terms, Witness *witness, const Bindings *bindings)
{
    for (size_t i = 0; i < bindings->count; i++) {
        Term *value = term_constant(terms, witness_value(terms, witness, bindings->items[i].to));
        LIST_PUSH(terms->arena, witness->values, (Binding){bindings->items[i].from, value});
    }
}

typedef struct {
    Solver *solver;
    const Query *query;
    Witness (*ask)(Solver *solver, const Query *query);
    TermList entries;
    Witness witness;
    size_t tries;
} TableSearch;

static bool try_point(Halving *halving, bool is_sure)
{
    (void)is_sure;
    TableSearch *search = halving->context;
    Terms *terms = halving->terms;
    Bindings values = {0};
    Term *here = terms->one;
    for (size_t i = 0; i < search->entries.count; i++) {
        const Interval value = term_evaluate(terms, search->entries.items[i]);
        if (interval_is_point(value))
            LIST_PUSH(terms->arena, values, (Binding){search->entries.items[i], term_constant(terms, value.low)});
    }
    for (size_t i = 0; i < halving->count; i++)
        here = term_and(terms, here, term_eq(terms, halving->symbols[i], term_constant(terms, halving->ranges[i].low)));
    Query query = substituted(terms, search->query, &values);
    query.fault = term_and(terms, query.fault, here);
    search->witness = search->ask(search->solver, &query);
    if (search->witness.outcome < OUTCOME_LATENT)
        return ++search->tries == MAX_TRIES;
    add_values(terms, &search->witness, &values);
    return true;
}

static Witness ask_with_tables(Solver *solver, const Query *query, Witness (*ask)(Solver *solver, const Query *query))
{
    static const SymbolKind order[] = {SYMBOL_BLOCK, SYMBOL_THREAD, SYMBOL_ITERATION};
    Terms *terms = solver->terms;
    Term *whole = term_and(terms, query->fault, term_without(terms, query->path, query->host_path, SYMBOL_ANY));
    const TermList lost = term_symbols(terms, whole, SYMBOL_UNKNOWN);
    TableSearch search = {solver, query, ask, .witness.outcome = OUTCOME_UNDECIDED};
    for (size_t i = 0; i < lost.count; i++)
        if (lost.items[i]->symbol->table)
            LIST_PUSH(terms->arena, search.entries, lost.items[i]);
    if (!search.entries.count)
        return ask(solver, query);
    Halving halving = {terms,
                       whole,
                       .evaluations_left = budget_of(terms, BUDGET_SWEEP) / TABLE_SHARE,
                       .wants_points = true,
                       .visit = try_point,
                       .context = &search};
    bool fits = !solver_refutes(solver, query->path, query->fault);
    for (size_t i = 0; i < COUNT(order) && fits; i++) {
        const TermList symbols = term_symbols(terms, whole, order[i]);
        fits = add_symbols(&halving, &symbols);
    }
    if (fits)
        halve(&halving);
    return search.witness.outcome >= OUTCOME_LATENT ? search.witness : (Witness){.outcome = OUTCOME_UNDECIDED};
}

// Any thread may get any slot, so the fault may rest on nothing of the thread but that it has made the addition.
static Witness ask_with_cursor(Solver *solver, const Query *query, Term *result,
                               Witness (*ask)(Solver *solver, const Query *query))
{
    Terms *terms = solver->terms;
    Cursor *cursor = result->symbol->cursor;
    Term *own =
        term_without(terms, term_without(terms, query->path, query->host_path, SYMBOL_ANY), cursor->path, SYMBOL_ANY);
    Term *any_slot = term_variable(terms, SYMBOL_OPEN, result->range, NULL);
    if (term_replace(terms, term_and(terms, own, query->fault), result, any_slot)->depends &
            (SYMBOL_THREAD | SYMBOL_BLOCK) ||
        solver_refutes(solver, query->path, query->fault) || count_additions(terms, cursor) < 1)
        return (Witness){.outcome = OUTCOME_UNDECIDED};
    Term *turn = term_variable(terms, SYMBOL_ITERATION, (Interval){0, cursor->count - 1}, NULL);
    Binding slot = {result, term_plus(terms, term_times(terms, turn, cursor->step), cursor->first)};
    const Query with_slot = substituted(terms, query, &(Bindings){&slot, 1, 1});
    Witness witness = ask_with_tables(solver, &with_slot, ask);
    if (witness.outcome < OUTCOME_LATENT)
        return (Witness){.outcome = OUTCOME_UNDECIDED};
    add_values(terms, &witness, &(Bindings){&slot, 1, 1});
    return witness;
}

Witness lookup_ask(Solver *solver, const Query *query, Witness (*ask)(Solver *solver, const Query *query))
{
    Terms *terms = solver->terms;
    const TermList in_fault = term_symbols(terms, query->fault, SYMBOL_UNKNOWN);
    for (size_t i = 0; i < in_fault.count; i++)
        if (in_fault.items[i]->symbol->cursor)
            return ask_with_cursor(solver, query, in_fault.items[i], ask);
    const TermList lost = term_symbols(
        terms, term_and(terms, query->fault, term_without(terms, query->path, query->host_path, SYMBOL_ANY)),
        SYMBOL_UNKNOWN);
    for (size_t i = 0; i < lost.count; i++)
        if (lost.items[i]->symbol->table)
            return ask_with_tables(solver, query, ask);
    return (Witness){.outcome = OUTCOME_UNDECIDED};
}
