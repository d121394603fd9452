#include "engine/judge/judge.h"

#include "engine/judge/eliminate.h"
#include "engine/judge/lookup.h"
#include "engine/judge/parts.h"
#include "engine/solve/slice.h"
#include "ir/gpu.h"

enum { MAX_LOST_VALUES = 12 };

Term *parts_whole(Terms *terms, const Parts *parts)
{
    return term_all(terms, (Term *[]){parts->device, parts->host, parts->rest}, 3);
}

Parts parts_substitute(Terms *terms, const Parts *parts, const Bindings *bindings)
{
    Parts fixed = *parts;
    Term **const places[] = {&fixed.fault, &fixed.reach, &fixed.device, &fixed.host, &fixed.rest};
    term_substitute_each(terms, places, COUNT(places), bindings->items, bindings->count);
    return fixed;
}

void bind_symbol(Terms *terms, Bindings *bindings, Term *symbol, Wide value)
{
    LIST_PUSH(terms->arena, *bindings, (Binding){symbol, term_constant(terms, interval_clamp(value, symbol->range))});
}

static unsigned hidden_kinds(bool picks_data)
{
    return chosen_by(picks_data ? BY_NOBODY : BY_NOBODY | BY_DATA);
}

static Term *way_in_kernel(Terms *terms, const Query *query, Term *path)
{
    const Policy *policy = policy_of(query->kind);
    Term *way = eliminate_for_all(terms, term_without(terms, path, query->host_path, SYMBOL_ANY),
                                  hidden_kinds(policy->data_picks_branches));
    return policy->data_picks_counts ? way : eliminate_counts(terms, way);
}

// Generic code tests a rank or a block's size before it goes further, and a caller may keep to the values that do not.
// So a test of values that have no part in the fault turns away only the callers with nothing to do.
static Term *without_options(Terms *terms, Term *way, Term *fault)
{
    TermList tests = {0};
    for (size_t i = 0; i < term_conjunct_count(way) && way->depends & chosen_by(BY_CALLER); i++) {
        Term *test = term_conjunct(way, i), *has_work = NULL;
        const TermList values = term_symbols(terms, test, chosen_by(BY_CALLER));
        for (size_t j = 0; j < values.count; j++)
            if (!term_mentions(terms, fault, values.items[j]))
                has_work =
                    term_and(terms, has_work ? has_work : terms->one, term_lt(terms, terms->zero, values.items[j]));
        LIST_PUSH(terms->arena, tests, has_work ? term_or(terms, test, has_work) : test);
    }
    return tests.count ? term_all(terms, tests.items, tests.count) : way;
}

// Two negative sides make a positive area, but no caller means that.
static Term *sides_are_natural(Terms *terms, Term *size)
{
    TermList products = {0};
    Term *natural = terms->one;
    term_collect(terms, size, TERM_PRODUCT, chosen_by(BY_CALLER), &products);
    for (size_t i = 0; i < products.count; i++)
        for (size_t j = 0; j < products.items[i]->count; j++)
            if (products.items[i]->operands[j]->kind == TERM_SYMBOL)
                natural = term_and(terms, natural, term_le(terms, terms->zero, products.items[i]->operands[j]));
    return natural;
}

// An unknown condition on the host that shares nothing with the fault is taken to be passable: a file can be opened,
// a library call can succeed. In a kernel, nothing is.
static bool split_query(Solver *solver, const Query *query, Parts *parts)
{
    Terms *terms = solver->terms;
    const Policy *policy = policy_of(query->kind);
    parts->fault = eliminate_for_all(terms, query->fault, hidden_kinds(policy->data_picks_fault));
    if (term_is_false(parts->fault))
        return false;
    parts->reach = way_in_kernel(terms, query, query->path);
    parts->device = term_and(terms, parts->fault, parts->reach);
    Term *facts = solver_facts(solver, parts->device);
    for (size_t i = 0; i < term_conjunct_count(facts); i++) {
        Term *fact = term_conjunct(facts, i);
        parts->device = term_and(terms, parts->device, fact->depends & SYMBOL_UNKNOWN ? terms->zero : fact);
    }
    if (term_is_false(parts->device))
        return false;
    parts->reach = without_options(terms, parts->reach, parts->fault);
    if (query->earlier_path)
        parts->reach = term_or(terms, parts->reach, way_in_kernel(terms, query, query->earlier_path));
    if (query->size)
        parts->reach = term_and(terms, parts->reach, sides_are_natural(terms, query->size));
    Term *bearing = slice_of(terms, query->host_path, parts->device, true);
    parts->host = eliminate_for_all(terms, bearing, hidden_kinds(policy->data_picks_counts));
    parts->rest = term_without(terms, query->host_path, bearing, SYMBOLS_KNOWN);
    return !term_is_false(parts->host);
}

static bool depends_on(const Parts *parts, unsigned choosers)
{
    return (parts->device->depends | parts->host->depends) & chosen_by(choosers);
}

// Whether every caller fails, once the symbols that `fixed` lists have their values in the witness.
static bool fails_for_every_caller(Solver *solver, const Parts *parts, const TermList *fixed, const Witness *witness)
{
    Terms *terms = solver->terms;
    Bindings values = {0};
    for (size_t i = 0; i < fixed->count; i++)
        bind_symbol(terms, &values, fixed->items[i], witness_value(terms, witness, fixed->items[i]));
    const Parts left = parts_substitute(terms, parts, &values);
    return !depends_on(&left, BY_CALLER) || callers_find_passing(solver, &left) == ANSWER_NO;
}

static bool is_extreme(Terms *terms, const Query *query, Term *condition)
{
    return policy_of(query->kind)->is_past_limit &&
           (query->fault->depends & chosen_by(BY_CALLER) ||
            (condition->depends & chosen_by(BY_USER) && !inputs_reach_limits(terms, condition)));
}

// The user chooses before the caller, since what a caller passes may follow from the inputs.
static bool find_ordinary(Solver *solver, const Query *query, Parts parts, const Bindings *given, Witness *witness)
{
    Terms *terms = solver->terms;
    if (query->is_guess || policy_of(query->kind)->best == OUTCOME_LATENT || is_extreme(terms, query, parts.device))
        return false;
    if (depends_on(&parts, BY_USER))
        parts.host = term_and(terms, parts.host, inputs_are_ordinary(solver, query, &parts));
    if (!depends_on(&parts, BY_CALLER))
        return inputs_find_witness(solver, query, &parts, given, witness);
    Bindings caller = {0};
    if (callers_seed_passes(solver, &parts, &caller) ||
        (!caller.count && solver_refutes(solver, query->path, query->fault)))
        return false;
    const TermList inputs = term_symbols(terms, term_and(terms, parts.device, parts.host), chosen_by(BY_USER));
    const Parts called = parts_substitute(terms, &parts, &caller);
    for (size_t i = 0; i < given->count; i++)
        LIST_PUSH(terms->arena, caller, given->items[i]);
    if (!inputs.count)
        return fails_for_every_caller(solver, &parts, &inputs, witness) &&
               inputs_find_witness(solver, query, &called, &caller, witness);
    // Only the roundest inputs are tried. A search would end at some for which the real caller does not get here.
    Query for_round_inputs = *query;
    for_round_inputs.is_repeat = false;
    return inputs_find_witness(solver, &for_round_inputs, &called, &caller, witness) &&
           fails_for_every_caller(solver, &parts, &inputs, witness);
}

// A kernel is written for some shapes of block only, so with no launch in view even a latent fault holds for all.
static bool find_latent(Solver *solver, const Query *query, const Parts *parts, const Bindings *given, Witness *witness)
{
    Terms *terms = solver->terms;
    if (solver_refutes(solver, query->path, query->fault) || !inputs_find_witness(solver, query, parts, given, witness))
        return false;
    if (!query->unseen_shape.count)
        return true;
    const TermList chosen =
        term_symbols(terms, term_and(terms, parts->device, parts->host), chosen_by(BY_USER | BY_CALLER));
    TermList arguments = {0};
    for (size_t i = 0; i < chosen.count; i++)
        if (!term_list_has(&query->unseen_shape, chosen.items[i]))
            LIST_PUSH(terms->arena, arguments, chosen.items[i]);
    return fails_for_every_caller(solver, parts, &arguments, witness);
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
    // One caller that passes, or the typical device, settles a question sooner than a proof would.
    if (!depends_on(&parts, BY_CALLER | BY_DEVICE) && solver_refutes(solver, query->path, query->fault))
        return (Witness){.outcome = OUTCOME_IMPOSSIBLE};
    const bool can_be_latent = query->is_guess || depends_on(&parts, BY_USER | BY_CALLER),
               is_chosen =
                   depends_on(&parts, BY_USER | BY_CALLER | BY_DATA) || parts.rest->depends & chosen_by(BY_USER);
    if (query->seeks_latent && !can_be_latent)
        return witness;
    const TermList properties = term_symbols(terms, parts_whole(terms, &parts), chosen_by(BY_DEVICE));
    Bindings typical = {0};
    for (size_t i = 0; i < properties.count; i++)
        bind_symbol(terms, &typical, properties.items[i], properties.items[i]->symbol->typical);
    parts = parts_substitute(terms, &parts, &typical);
    if (!can_be_latent && solver_refutes_hard(solver, terms->one, parts_whole(terms, &parts)))
        return witness;
    if (!(query->seeks_latent ? find_latent(solver, query, &parts, &typical, &witness)
                              : find_ordinary(solver, query, parts, &typical, &witness)))
        return witness;
    if (is_contradictory(solver, query->host_path))
        return (Witness){.outcome = OUTCOME_IMPOSSIBLE};
    witness.outcome = query->seeks_latent ? OUTCOME_LATENT
                      : is_chosen         ? OUTCOME_POSSIBLE
                                          : policy_of(query->kind)->best;
    if (!query->is_repeat)
        witness_complete(solver, query->host_path, &witness);
    return witness;
}

// A fault that holds whatever the lost values are counts, as if a caller chose them.
static Witness ask_with_lost_open(Solver *solver, const Query *query, const TermList *lost)
{
    Terms *terms = solver->terms;
    Bindings opened = {0};
    for (size_t i = 0; i < lost->count; i++)
        LIST_PUSH(terms->arena, opened,
                  (Binding){lost->items[i], term_variable(terms, SYMBOL_OPEN, lost->items[i]->range, NULL)});
    Query open = *query;
    Term **const places[] = {&open.fault, &open.path, &open.host_path, &open.earlier_path, &open.size};
    term_substitute_each(terms, places, COUNT(places), opened.items, opened.count);
    Witness witness = ask(solver, &open);
    if (witness.outcome < OUTCOME_POSSIBLE)
        return (Witness){.outcome = OUTCOME_UNDECIDED};
    for (size_t i = 0; i < opened.count; i++) {
        Term *value = term_constant(terms, witness_value(terms, &witness, opened.items[i].to));
        LIST_PUSH(terms->arena, witness.values, (Binding){opened.items[i].from, value});
    }
    return witness;
}

static bool rests_on_related(Terms *terms, Term *fault)
{
    const TermList lost = term_symbols(terms, fault, chosen_by(BY_NOBODY));
    for (size_t i = 0; i < lost.count; i++)
        if (lost.items[i]->symbol->is_related)
            return true;
    return false;
}

static Witness judge(Solver *solver, const Query *query)
{
    Terms *terms = solver->terms;
    const Witness undecided = {.outcome = OUTCOME_UNDECIDED};
    if (is_extreme(terms, query, query->fault) && !query->seeks_latent)
        return undecided;
    if (solver_refutes_at_a_glance(solver, query->path, query->fault))
        return (Witness){.outcome = OUTCOME_IMPOSSIBLE};
    if (solver->exhausted)
        return undecided;
    const Witness witness = ask(solver, query);
    if (witness.outcome != OUTCOME_UNDECIDED || query->seeks_latent || !policy_of(query->kind)->caller_picks_lost ||
        query->is_guess || !((query->fault->depends | query->path->depends) & hidden_kinds(false)) ||
        rests_on_related(terms, query->fault))
        return witness;
    TermList lost = lost_amount(terms, query);
    if (!lost.count)
        lost = lost_values(terms, query);
    return lost.count && lost.count <= MAX_LOST_VALUES ? ask_with_lost_open(solver, query, &lost) : undecided;
}

// Code that is not in view could change any variable, and the host could run off the end of a member array into the
// next. A fault that needs either is most likely none.
static bool is_far_fetched(Solver *solver, const Query *query)
{
    Terms *terms = solver->terms;
    Term *whole = term_all(terms, (Term *[]){query->fault, query->path, query->host_path}, 3),
         *likely = term_as_before(terms, term_and(terms, whole, solver_presumptions(solver, query->host_path)));
    return likely != whole && solver_refutes_hard(solver, likely, term_without(terms, likely, whole, SYMBOL_ANY));
}

Witness judge_ask(Solver *solver, const Query *query)
{
    Terms *terms = solver->terms;
    Query asked = *query;
    if (policy_of(query->kind)->is_race && query->block_threads &&
        query->block_threads->depends & chosen_by(BY_CALLER)) {
        Term *has_warp = term_le(terms, term_constant(terms, GPU_WARP_THREADS), query->block_threads);
        asked.path = term_and(terms, asked.path, has_warp);
        asked.host_path = term_and(terms, asked.host_path, has_warp);
    }
    Witness witness = judge(solver, &asked);
    if (witness.outcome == OUTCOME_UNDECIDED && !solver->exhausted &&
        (asked.fault->depends | asked.path->depends) & SYMBOL_UNKNOWN)
        witness = lookup_ask(solver, &asked, judge);
    return witness.outcome >= OUTCOME_POSSIBLE && is_far_fetched(solver, &asked)
               ? (Witness){.outcome = OUTCOME_UNDECIDED}
               : witness;
}
