#include "engine/judge/lookup.h"

#include "engine/budget.h"
#include "engine/judge/choosers.h"
#include "engine/term/halving.h"
#include "engine/trace/cursor.h"

enum { MAX_TRIES = 4, TABLE_SHARE = 32 };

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
    bool fits = !solver_refutes(solver, query->path, query->fault) && !solver->exhausted;
    for (size_t i = 0; i < COUNT(order) && fits; i++) {
        const TermList symbols = term_symbols(terms, whole, order[i]);
        fits = halving_add(&halving, &symbols);
    }
    if (fits)
        halving_run(&halving);
    return search.witness.outcome >= OUTCOME_LATENT ? search.witness : (Witness){.outcome = OUTCOME_UNDECIDED};
}

// Any thread may make its addition at any turn, but its own rounds come in order.
static bool rests_on_round(Terms *terms, const Addition *addition, Term *fault)
{
    for (size_t i = 0; i < addition->indices.count; i++) {
        Term *index = addition->indices.items[i];
        if (index->depends == SYMBOL_ITERATION && term_mentions(terms, fault, index) &&
            !term_mentions(terms, addition->address, index) && !term_mentions(terms, addition->amount, index))
            return true;
    }
    return false;
}

// Where the amounts differ, only the last turn is known.
static Witness ask_with_cursor(Solver *solver, const Query *query, Term *result,
                               Witness (*ask)(Solver *solver, const Query *query))
{
    const Witness undecided = {.outcome = OUTCOME_UNDECIDED};
    Terms *terms = solver->terms;
    Cursor *cursor = result->symbol->cursor;
    const Addition *own = cursor->own;
    Term *after =
        term_without(terms, term_without(terms, query->path, query->host_path, SYMBOL_ANY), own->path, SYMBOL_ANY);
    Term *any_slot = term_variable(terms, SYMBOL_OPEN, result->range, NULL);
    if (rests_on_round(terms, own, term_replace(terms, term_and(terms, after, query->fault), result, any_slot)) ||
        solver_refutes(solver, query->path, query->fault))
        return undecided;
    const Tally tally = cursor_tally(terms, cursor, budget_of(terms, BUDGET_SWEEP));
    const Wide step = cursor_step(cursor);
    if (tally.total->range.high < 1 || tally.total->range.high + cursor->first > result->range.high ||
        (!step && !tally.is_exact))
        return undecided;
    Term *before = term_sub(terms, tally.total, own->amount);
    if (step)
        before = term_times(
            terms, term_variable(terms, SYMBOL_ITERATION, (Interval){0, tally.total->range.high / step - 1}, NULL),
            step);
    Binding slot = {result, term_plus(terms, before, cursor->first)};
    Query with_slot = substituted(terms, query, &(Bindings){&slot, 1, 1});
    with_slot.fault = term_all(
        terms, (Term *[]){with_slot.fault, cursor->scope, step ? term_lt(terms, before, tally.total) : terms->one}, 3);
    Witness witness = ask_with_tables(solver, &with_slot, ask);
    if (witness.outcome < OUTCOME_LATENT)
        return undecided;
    add_values(terms, &witness, &(Bindings){&slot, 1, 1});
    return witness;
}

Witness lookup_ask(Solver *solver, const Query *query, Witness (*ask)(Solver *solver, const Query *query))
{
    Terms *terms = solver->terms;
    const TermList in_fault = term_symbols(terms, query->fault, SYMBOL_UNKNOWN);
    for (size_t i = 0; i < in_fault.count; i++)
        if (in_fault.items[i]->symbol->cursor)
            return policy_of(query->kind)->is_race ? (Witness){.outcome = OUTCOME_UNDECIDED}
                                                   : ask_with_cursor(solver, query, in_fault.items[i], ask);
    const TermList lost = term_symbols(
        terms, term_and(terms, query->fault, term_without(terms, query->path, query->host_path, SYMBOL_ANY)),
        SYMBOL_UNKNOWN);
    for (size_t i = 0; i < lost.count; i++)
        if (lost.items[i]->symbol->table)
            return ask_with_tables(solver, query, ask);
    return (Witness){.outcome = OUTCOME_UNDECIDED};
}
