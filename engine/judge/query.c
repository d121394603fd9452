#include "engine/judge/query_parts.h"
#include "engine/solve/slice.h"

enum { MAX_LOST_VALUES = 12 };

Term *parts_whole(Terms *terms, const Parts *parts)
{
    return term_all(terms, (Term *[]){parts->device, parts->host, parts->rest}, 3);
}

Parts parts_substitute(Terms *terms, const Parts *parts, const Bindings *bindings)
{
    Parts fixed = *parts;
    Term **const places[] = {&fixed.fault, &fixed.way, &fixed.device, &fixed.host, &fixed.rest};
    term_substitute_each(terms, places, COUNT(places), bindings->items, bindings->count);
    return fixed;
}

void bind_symbol(Terms *terms, Bindings *bindings, Term *symbol, Wide value)
{
    LIST_PUSH(terms->arena, *bindings, (Binding){symbol, term_constant(terms, interval_clamp(value, symbol->range))});
}

// An unknown condition on the host that shares nothing with the fault is taken to be passable: a file can be opened,
// a library call can succeed. In a kernel, nothing is.
static bool split_query(Solver *solver, const Query *query, Parts *parts)
{
    Terms *terms = solver->terms;
    const unsigned hidden_in_path = SYMBOL_UNKNOWN | (query->flags & ASK_DATA_PATH ? 0 : SYMBOL_DATA);
    Term *fault =
        query_whatever(terms, query->fault, SYMBOL_UNKNOWN | (query->flags & ASK_DATA_FAULT ? 0 : SYMBOL_DATA));
    if (term_is_false(fault))
        return false;
    Term *in_kernel =
        query_whatever(terms, term_without(terms, query->path, query->host_path, SYMBOL_ANY), hidden_in_path);
    if (!(query->flags & ASK_DATA_BOUNDS))
        in_kernel = query_whatever_bounds(terms, in_kernel);
    parts->fault = fault;
    parts->way = in_kernel;
    parts->device = term_and(terms, fault, in_kernel);
    Term *facts = solver_facts(solver, parts->device);
    for (size_t i = 0; i < term_conjunct_count(facts); i++) {
        Term *fact = term_conjunct(facts, i);
        parts->device = term_and(terms, parts->device, fact->depends & SYMBOL_UNKNOWN ? terms->zero : fact);
    }
    if (term_is_false(parts->device))
        return false;
    Term *bearing = slice_of(terms, query->host_path, parts->device, true);
    parts->host =
        query_whatever(terms, bearing, query->flags & ASK_DATA_BOUNDS ? hidden_in_path : SYMBOL_UNKNOWN | SYMBOL_DATA);
    parts->rest = term_without(terms, query->host_path, bearing, SYMBOLS_KNOWN);
    return !term_is_false(parts->host);
}

// An open value may follow from the inputs, so it is not enough that each sample fails for some input of its own.
static bool one_input_fails_for_every_caller(Solver *solver, const Query *query, const Parts *parts,
                                             const Witness *witness)
{
    Terms *terms = solver->terms;
    const TermList inputs = term_symbols(terms, parts->fault, SYMBOL_INPUT);
    if (!inputs.count)
        return true;
    Bindings chosen = {0}, sample = {0};
    for (size_t i = 0; i < inputs.count; i++)
        bind_symbol(terms, &chosen, inputs.items[i], witness_value(terms, witness, inputs.items[i]));
    const Parts fixed = parts_substitute(terms, parts, &chosen);
    return fails_for_every_caller(solver, query, &fixed, &sample);
}

static bool find_ordinary(Solver *solver, const Query *query, Parts parts, Bindings given, Witness *witness)
{
    Terms *terms = solver->terms;
    if ((parts.device->depends & SYMBOL_INPUT || query->fault->depends & SYMBOL_OPEN) && query->flags & ASK_LIMIT)
        return false;
    if ((parts.device->depends | parts.host->depends) & SYMBOL_INPUT)
        parts.host = term_and(terms, parts.host, inputs_are_ordinary(solver, query, &parts));
    Bindings sample = {0};
    if (!fails_for_every_caller(solver, query, &parts, &sample))
        return false;
    const Parts sampled = parts_substitute(terms, &parts, &sample);
    const bool has_samples = sample.count;
    for (size_t i = 0; i < given.count; i++)
        LIST_PUSH(terms->arena, sample, given.items[i]);
    return inputs_find_witness(solver, query, &sampled, &sample, witness) &&
           (!has_samples || one_input_fails_for_every_caller(solver, query, &parts, witness));
}

// The values that the host lost track of and that the fault rests on: the same in every thread, whatever they are.
static TermList lost_values(Terms *terms, const Query *query)
{
    Term *in_kernel = term_without(terms, query->path, query->host_path, SYMBOL_ANY);
    TermList hidden = {0}, lost = {0};
    term_collect(terms, query->fault, TERM_SYMBOL, SYMBOL_DATA | SYMBOL_UNKNOWN, &hidden);
    term_collect(terms, in_kernel, TERM_SYMBOL, SYMBOL_DATA | SYMBOL_UNKNOWN, &hidden);
    for (size_t i = 0; i < hidden.count; i++) {
        Term *symbol = hidden.items[i];
        const bool is_in_fault = term_mentions(terms, query->fault, symbol);
        if (term_mentions(terms, query->host_path, symbol) || (query->amount && is_in_fault) ||
            (query->size && term_mentions(terms, query->size, symbol)))
            LIST_PUSH(terms->arena, lost, symbol);
        else if (is_in_fault && term_symbol_kind(symbol) == SYMBOL_UNKNOWN)
            return (TermList){0};
    }
    return lost;
}

// The size of a copy as one lost value, however it was worked out, when the fault rests on nothing else that is lost.
static TermList lost_amount(Terms *terms, const Query *query)
{
    TermList lost = {0};
    Term *core = query->amount;
    while (core && (core->kind == TERM_WRAP || core->kind == TERM_SUM) && core->count == 1)
        core = core->operands[0];
    if (core && core->depends & ~SYMBOLS_KNOWN &&
        !(term_replace(terms, query->fault, core, term_variable(terms, SYMBOL_INPUT, core->range, NULL))->depends &
          ~SYMBOLS_KNOWN))
        LIST_PUSH(terms->arena, lost, core);
    return lost;
}

// Unknown conditions that are each passable need not be so together. Each group that shares symbols is one question.
static bool is_contradictory(Solver *solver, Term *path)
{
    Terms *terms = solver->terms;
    Term *asked = terms->one;
    for (size_t i = 0; i < term_conjunct_count(path); i++) {
        Term *seed = term_conjunct(path, i);
        if (!(seed->depends & ~SYMBOLS_KNOWN) || term_has_conjunct(asked, seed))
            continue;
        Term *group = slice_of(terms, path, seed, false);
        if (solver_refutes_hard(solver, terms->one, group))
            return true;
        asked = term_and(terms, asked, group);
    }
    return false;
}

static Witness ask(Solver *solver, const Query *query)
{
    Terms *terms = solver->terms;
    Witness witness = {.outcome = OUTCOME_UNDECIDED};
    Parts parts;
    if (!split_query(solver, query, &parts))
        return witness;
    const unsigned core = parts.device->depends | parts.host->depends;
    // One sample that passes settles a question about open values or the device sooner than a proof would.
    const bool is_sampled = core & (SYMBOL_OPEN | SYMBOL_DEVICE) && !query->wants_latent;
    if (!is_sampled && solver_refutes(solver, query->path, query->fault))
        return (Witness){.outcome = OUTCOME_IMPOSSIBLE};
    const TermList properties = term_symbols(terms, parts_whole(terms, &parts), SYMBOL_DEVICE);
    Bindings typical = {0};
    for (size_t i = 0; i < properties.count; i++)
        bind_symbol(terms, &typical, properties.items[i], properties.items[i]->symbol->typical);
    parts = parts_substitute(terms, &parts, &typical);
    if (!(core & (SYMBOL_INPUT | SYMBOL_OPEN)) && solver_refutes_hard(solver, terms->one, parts_whole(terms, &parts)))
        return witness;
    if (!(query->flags & ASK_LATENT) && find_ordinary(solver, query, parts, typical, &witness))
        witness.outcome = (core | parts.rest->depends) & (SYMBOL_INPUT | SYMBOL_OPEN | SYMBOL_DATA) ? OUTCOME_POSSIBLE
                                                                                                    : OUTCOME_CERTAIN;
    else if (query->wants_latent && core & (SYMBOL_INPUT | SYMBOL_OPEN) &&
             inputs_find_witness(solver, query, &parts, &typical, &witness))
        witness.outcome = OUTCOME_LATENT;
    if (witness.outcome != OUTCOME_UNDECIDED && is_contradictory(solver, query->host_path))
        return (Witness){.outcome = OUTCOME_IMPOSSIBLE};
    return witness;
}

// A fault that holds for every sample of the lost values counts, as it does for open ones.
static Witness ask_for_any(Solver *solver, const Query *query, const TermList *lost)
{
    Terms *terms = solver->terms;
    Bindings opened = {0};
    for (size_t i = 0; i < lost->count; i++)
        LIST_PUSH(terms->arena, opened,
                  (Binding){lost->items[i], term_variable(terms, SYMBOL_OPEN, lost->items[i]->range, NULL)});
    Query open = *query;
    Term **const places[] = {&open.fault, &open.path, &open.host_path};
    term_substitute_each(terms, places, COUNT(places), opened.items, opened.count);
    open.wants_latent = false;
    Witness witness = ask(solver, &open);
    if (witness.outcome < OUTCOME_POSSIBLE)
        return (Witness){.outcome = OUTCOME_UNDECIDED};
    for (size_t i = 0; i < opened.count; i++) {
        Term *value = term_constant(terms, witness_value(terms, &witness, opened.items[i].to));
        LIST_PUSH(terms->arena, witness.values, (Binding){opened.items[i].from, value});
    }
    return witness;
}

Witness query_ask(Solver *solver, const Query *query)
{
    const Witness undecided = {.outcome = OUTCOME_UNDECIDED};
    if (query->flags & ASK_LIMIT && query->fault->depends & (SYMBOL_OPEN | SYMBOL_INPUT) && !query->wants_latent)
        return undecided;
    if (solver_refutes_at_a_glance(solver, query->path, query->fault))
        return (Witness){.outcome = OUTCOME_IMPOSSIBLE};
    if (solver->exhausted)
        return undecided;
    const Witness witness = ask(solver, query);
    if (witness.outcome != OUTCOME_UNDECIDED || query->flags & (ASK_LIMIT | ASK_NO_SAMPLES | ASK_LATENT) ||
        !((query->fault->depends | query->path->depends) & (SYMBOL_DATA | SYMBOL_UNKNOWN)))
        return witness;
    TermList lost = lost_amount(solver->terms, query);
    if (!lost.count)
        lost = lost_values(solver->terms, query);
    if (!lost.count || lost.count > MAX_LOST_VALUES)
        return witness;
    Witness sampled = ask_for_any(solver, query, &lost);
    sampled.was_sampled = true;
    return sampled;
}
