// Seeks a caller that gets to the fault's place and for which no thread fails, by counterexample-guided search.
#include "engine/budget.h"
#include "engine/judge/parts.h"
#include "engine/judge/project.h"
#include "engine/term/shape.h"

typedef struct {
    Solver *solver;
    Term *accepted; // the host lets the caller through, and some thread gets to the place
    Term *fails;
} Search;

static void rewrite(Search *search, const Bindings *bindings)
{
    term_substitute_each(search->solver->terms, (Term * *[]){&search->accepted, &search->fails}, 2, bindings->items,
                         bindings->count);
}

// Plain variables, each with the range that the accepted callers leave it. Most signs and wraps then fold away.
static void narrow(Search *search)
{
    Terms *terms = search->solver->terms;
    const TermList open = term_symbols(terms, term_and(terms, search->accepted, search->fails), chosen_by(BY_CALLER));
    Bindings narrowed = {0};
    for (size_t i = 0; i < open.count; i++) {
        Term *symbol = open.items[i];
        Interval range = symbol->range;
        for (size_t j = 0; j < term_conjunct_count(search->accepted); j++) {
            Term *conjunct = term_conjunct(search->accepted, j);
            Sum sum;
            sum_of(&sum, conjunct->kind == TERM_AT_MOST_ZERO ? conjunct->operands[0] : terms->zero);
            if (sum.count == 1 && sum.atoms[0] == symbol && sum.coefficients[0] == 1)
                range.high = wide_min(range.high, -sum.constant);
            else if (sum.count == 1 && sum.atoms[0] == symbol && sum.coefficients[0] == -1)
                range.low = wide_max(range.low, sum.constant);
        }
        for (Wide least = 1; least >= 0 && range.low < least; least--)
            if (solver_refutes(search->solver, search->accepted, term_lt(terms, symbol, term_constant(terms, least))))
                range.low = least;
        if (range.low <= range.high)
            LIST_PUSH(terms->arena, narrowed, (Binding){symbol, term_variable(terms, SYMBOL_OPEN, range, NULL)});
    }
    rewrite(search, &narrowed);
}

// A caller that escapes the fault only because its sizes wrap is no excuse.
static void exclude_wraps(Search *search)
{
    Terms *terms = search->solver->terms;
    for (Term *wrap = terms->one; wrap;) {
        TermList wraps = {0};
        term_collect(terms, search->accepted, TERM_WRAP, chosen_by(BY_CALLER), &wraps);
        term_collect(terms, search->fails, TERM_WRAP, chosen_by(BY_CALLER), &wraps);
        wrap = NULL;
        for (size_t i = 0; i < wraps.count && !wrap; i++)
            if (wraps.items[i]->depends == chosen_by(BY_CALLER) && wrap_type(wraps.items[i]).high >= INT32_MAX)
                wrap = wraps.items[i];
        if (!wrap)
            continue;
        rewrite(search, &(Bindings){&(Binding){wrap, wrap->operands[0]}, 1, 1});
        search->accepted = term_and(terms, search->accepted, term_within(terms, wrap->operands[0], wrap_type(wrap)));
    }
}

// The model's values for the symbols of these kinds in `formula`, after `values`.
static Bindings with_values(Terms *terms, Bindings values, Term *formula, unsigned kinds, const Bindings *model)
{
    const TermList symbols = term_symbols(terms, formula, kinds);
    for (size_t i = 0; i < symbols.count; i++)
        bind_symbol(terms, &values, symbols.items[i],
                    witness_value(terms, &(Witness){.values = *model}, symbols.items[i]));
    return values;
}

// The conjuncts of `condition` that do not hold for every accepted caller. Many small proofs succeed where one fails.
static Term *beyond_accepted(Search *search, Term *condition)
{
    Terms *terms = search->solver->terms;
    TermList kept = {0};
    for (size_t i = 0; i < term_conjunct_count(condition); i++) {
        Term *conjunct = term_conjunct(condition, i);
        if (!term_has_conjunct(search->accepted, conjunct) &&
            !solver_refutes(search->solver, search->accepted, term_not(terms, conjunct)))
            LIST_PUSH(terms->arena, kept, conjunct);
    }
    return term_all(terms, kept.items, kept.count);
}

// Whether the caller is one that is sought. If a thread fails, `untried` loses the callers for which one like it does.
static Answer try_caller(Search *search, const Bindings *candidate, Term **untried)
{
    Terms *terms = search->solver->terms;
    Bindings model = with_values(terms, (Bindings){0}, search->fails, chosen_by(BY_CALLER), candidate), thread = {0};
    Term *fails = term_substitute(terms, search->fails, model.items, model.count);
    const Answer answer = solver_find(search->solver, fails, &thread);
    if (answer != ANSWER_YES)
        return answer == ANSWER_NO ? ANSWER_YES : ANSWER_UNKNOWN;
    // Data at a place that the caller chooses is another term once the caller is fixed.
    TermList chosen = term_symbols(terms, search->fails, ~chosen_by(BY_CALLER));
    term_collect(terms, search->fails, TERM_REAL, chosen_by(BY_DATA), &chosen);
    const size_t caller_count = model.count;
    for (size_t i = 0; i < chosen.count; i++) {
        Term *fixed = term_substitute(terms, chosen.items[i], model.items, caller_count);
        bind_symbol(terms, &model, chosen.items[i], witness_value(terms, &(Witness){.values = thread}, fixed));
    }
    Term *const before = *untried;
    for (Projection way = 0; way < PROJECTION_COUNT && !term_is_false(*untried); way++) {
        Term *covered = project(terms, search->fails, &model, way);
        if (!term_is_false(covered))
            *untried = term_and(terms, *untried, term_not(terms, beyond_accepted(search, covered)));
    }
    return *untried == before ? ANSWER_UNKNOWN : ANSWER_NO;
}

static Answer find_passing(Solver *solver, Term *const *conditions)
{
    Terms *terms = solver->terms;
    Search search = {solver, conditions[0], conditions[1]};
    exclude_wraps(&search);
    narrow(&search);
    Term *untried = terms->one;
    for (size_t round = 0; round < BUDGET_CALLER_ROUNDS; round++) {
        Bindings candidate = {0};
        Answer answer = solver_find(solver, term_and(terms, search.accepted, untried), &candidate);
        if (answer != ANSWER_YES)
            return round ? answer : ANSWER_UNKNOWN;
        answer = try_caller(&search, &candidate, &untried);
        if (answer != ANSWER_NO)
            return answer;
        // The thread that gets there must not fail either.
        if (!round)
            untried = term_and(terms, untried, term_not(terms, beyond_accepted(&search, search.fails)));
    }
    return ANSWER_UNKNOWN;
}

Answer callers_find_passing(Solver *solver, const Parts *parts)
{
    Terms *terms = solver->terms;
    Term *const conditions[] = {term_and(terms, parts->host, parts->reach),
                                term_and(terms, parts->host, parts->device)};
    return solver_search(solver, conditions, COUNT(conditions), find_passing);
}

bool callers_seed_passes(Solver *solver, const Parts *parts, Bindings *failing)
{
    static const int seeds[] = {1, 1024, 1000};
    Terms *terms = solver->terms;
    const TermList open = term_symbols(terms, term_and(terms, parts->device, parts->host), chosen_by(BY_CALLER));
    for (size_t round = 0; round < COUNT(seeds); round++) {
        Bindings seed = {0};
        for (size_t i = 0; i < open.count; i++)
            bind_symbol(terms, &seed, open.items[i], seeds[round]);
        const Parts fixed = parts_substitute(terms, parts, &seed);
        Term *accepted = term_and(terms, fixed.host, fixed.reach);
        if (solver_refutes_at_a_glance(solver, fixed.rest, accepted))
            continue;
        const Answer fails = solver_find(solver, term_and(terms, fixed.host, fixed.device), &(Bindings){0});
        if (fails == ANSWER_YES)
            *failing = seed;
        else if (fails == ANSWER_UNKNOWN || solver_find(solver, accepted, &(Bindings){0}) != ANSWER_NO)
            return true;
    }
    return false;
}
