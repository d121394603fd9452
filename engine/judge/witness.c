// Finds values for a query, and makes them the ones that a reader expects.
#include "engine/judge/parts.h"

// The least value of `symbol`, up to `most`, that cheap reasoning cannot rule out.
static Wide least_plausible(Solver *solver, Term *formula, Term *symbol, Wide least, Wide most)
{
    Terms *terms = solver->terms;
    while (least < most) {
        const Wide middle = least + (most - least) / 2;
        if (solver_refutes(solver, formula, term_le(terms, symbol, term_constant(terms, middle))))
            least = middle + 1;
        else
            most = middle;
    }
    return least;
}

static bool fix_symbol(Solver *solver, Term **formula, Term *symbol, Wide value, Bindings *fixed, Bindings *model)
{
    Terms *terms = solver->terms;
    Term *narrowed = term_and(terms, *formula, term_eq(terms, symbol, term_constant(terms, value)));
    if (witness_value(terms, &(Witness){.values = *model}, symbol) != value &&
        solver_find(solver, narrowed, model) != ANSWER_YES)
        return false;
    // An operand of another symbol must stay as it is, or the model's value for that one would be about another term.
    *formula = term_is_operand(terms, *formula, symbol)
                   ? narrowed
                   : term_replace(terms, *formula, symbol, term_constant(terms, value));
    bind_symbol(terms, fixed, symbol, value);
    return true;
}

void witness_simplify(Solver *solver, const Query *query, Term *formula, Bindings *model)
{
    static const SymbolKind order[] = {SYMBOL_INPUT, SYMBOL_OPEN, SYMBOL_BLOCK, SYMBOL_ITERATION, SYMBOL_THREAD};
    static const int round_numbers[] = {1000, 100, 1024};
    Terms *terms = solver->terms;
    Bindings fixed = {0};
    Term *const original = formula;
    for (size_t kind = 0; kind < COUNT(order); kind++) {
        const TermList symbols = term_symbols(terms, original, order[kind]);
        for (size_t i = symbols.count; i--;) {
            Term *symbol = symbols.items[i];
            const bool is_size = order[kind] & chosen_by(BY_USER | BY_CALLER) && symbol != query->argument_count;
            bool done = false;
            for (size_t j = 0; order[kind] == SYMBOL_INPUT && is_size && j < COUNT(round_numbers) && !done; j++)
                done = fix_symbol(solver, &formula, symbol, round_numbers[j], &fixed, model);
            const Wide now = witness_value(terms, &(Witness){.values = *model}, symbol),
                       least = interval_clamp(is_size, symbol->range);
            Term *natural = term_and(terms, formula, term_le(terms, term_constant(terms, least), symbol));
            if (!done &&
                !(now > least && fix_symbol(solver, &formula, symbol,
                                            least_plausible(solver, natural, symbol, least, now), &fixed, model)))
                fix_symbol(solver, &formula, symbol, now, &fixed, model);
        }
    }
    for (size_t i = 0; i < fixed.count; i++)
        LIST_PUSH(terms->arena, *model, fixed.items[i]);
}

// The rest of the host's path only has to be passable, so one that is too hard to solve stops no witness.
bool witness_find(Solver *solver, const Query *query, const Parts *parts, const Bindings *given, Witness *witness)
{
    Terms *terms = solver->terms;
    Term *formula = parts_whole(terms, parts);
    Answer answer = solver_find(solver, formula, &witness->values);
    if (answer == ANSWER_UNKNOWN && !term_is_true(parts->rest) &&
        !solver_refutes_hard(solver, terms->one, parts->rest)) {
        formula = term_and(terms, parts->device, parts->host);
        answer = solver_find(solver, formula, &witness->values);
    }
    if (answer != ANSWER_YES)
        return false;
    if (!query->is_repeat)
        witness_simplify(solver, query, formula, &witness->values);
    for (size_t i = 0; i < given->count; i++)
        LIST_PUSH(terms->arena, witness->values, given->items[i]);
    return true;
}

void witness_complete(Solver *solver, Term *host_path, Witness *witness)
{
    Terms *terms = solver->terms;
    Term *accepted = term_without(terms, host_path, terms->one, ~chosen_by(BY_DATA | BY_NOBODY));
    accepted = term_substitute(terms, accepted, witness->values.items, witness->values.count);
    Bindings model = {0};
    if (!(accepted->depends & chosen_by(BY_CALLER)) || witness_value(terms, witness, accepted) ||
        solver_find(solver, accepted, &model) != ANSWER_YES)
        return;
    for (size_t i = 0; i < model.count; i++)
        if (model.items[i].from->kind == TERM_SYMBOL && term_symbol_kind(model.items[i].from) & chosen_by(BY_CALLER))
            LIST_PUSH(terms->arena, witness->values, model.items[i]);
}

Wide witness_value(Terms *terms, const Witness *witness, Term *term)
{
    const TermList symbols = term_symbols(terms, term, SYMBOL_ANY);
    terms_assign(terms, NULL, 0);
    for (size_t i = 0; i < symbols.count; i++)
        if (!symbols.items[i]->symbol->table)
            term_assign(terms, symbols.items[i],
                        interval_clamp(symbols.items[i]->symbol->typical, symbols.items[i]->range));
    for (size_t i = 0; i < witness->values.count; i++)
        term_assign(terms, witness->values.items[i].from, witness->values.items[i].to->constant);
    return term_evaluate(terms, term).low;
}
