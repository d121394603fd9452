#include "engine/query.h"

#include "engine/term_shape.h"

// An input that the program does not check is ordinary between these; one that it does, wherever it is accepted.
enum { LEAST_ORDINARY = 16, MOST_ORDINARY = 1 << 16, MOST_CHECKED = 1 << 30, MAX_OPEN_SYMBOLS = 24 };

#define KNOWN_SYMBOLS (SYMBOL_THREAD | SYMBOL_BLOCK | SYMBOL_ITERATION | SYMBOL_INPUT | SYMBOL_DEVICE)

// A query without what a witness may not rest on.
typedef struct {
    Term *device; // the fault, and the thread's way to it
    Term *way;    // that way alone
    Term *host;   // the conditions on the host that bear on those
    Term *rest;   // the host's other conditions, as far as they are about known symbols
} Parts;

static Term *whole(Terms *terms, const Parts *parts)
{
    return term_all(terms, (Term *[]){parts->device, parts->host, parts->rest}, 3);
}

static Parts substitute(Terms *terms, const Parts *parts, const Bindings *bindings)
{
    return (Parts){term_substitute(terms, parts->device, bindings->items, bindings->count),
                   term_substitute(terms, parts->way, bindings->items, bindings->count),
                   term_substitute(terms, parts->host, bindings->items, bindings->count),
                   term_substitute(terms, parts->rest, bindings->items, bindings->count)};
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
    parts->way = in_kernel;
    parts->device = term_and(terms, fault, in_kernel);
    Term *facts = solver_facts(solver, parts->device);
    for (size_t i = 0; i < term_conjunct_count(facts); i++) {
        Term *fact = term_conjunct(facts, i);
        parts->device = term_and(terms, parts->device, fact->depends & SYMBOL_UNKNOWN ? terms->zero : fact);
    }
    if (term_is_false(parts->device))
        return false;
    Term *bearing = solver_slice(solver, query->host_path, parts->device, true);
    parts->host =
        query_whatever(terms, bearing, query->flags & ASK_DATA_BOUNDS ? hidden_in_path : SYMBOL_UNKNOWN | SYMBOL_DATA);
    parts->rest = term_without(terms, query->host_path, bearing, KNOWN_SYMBOLS);
    return !term_is_false(parts->host);
}

static Wide clamp(Wide value, Interval range)
{
    return wide_max(wide_min(value, range.high), range.low);
}

static void bind(Terms *terms, Bindings *bindings, Term *symbol, Wide value)
{
    LIST_PUSH(terms->arena, *bindings, (Binding){symbol, term_constant(terms, clamp(value, symbol->range))});
}

static TermList symbols_of(Terms *terms, Term *term, unsigned kinds)
{
    TermList symbols = {0};
    term_collect(terms, term, TERM_SYMBOL, kinds, &symbols);
    return symbols;
}

// Inputs that nothing checks are taken to be equal, since their users may know of relations that the code does not.
static Term *ordinary_inputs(Solver *solver, const Query *query, const Parts *parts)
{
    Terms *terms = solver->terms;
    Term *core = term_and(terms, parts->device, parts->host), *host = term_and(terms, parts->host, parts->rest);
    const TermList inputs = symbols_of(terms, core, SYMBOL_INPUT);
    Term *ordinary = terms->one, *unchecked = NULL;
    for (size_t i = 0; i < inputs.count; i++) {
        Term *input = inputs.items[i];
        if (input == query->argument_count)
            continue;
        Term *given = input->symbol->argument && query->argument_count
                          ? term_lt(terms, term_constant(terms, input->symbol->argument), query->argument_count)
                          : terms->one;
        Term *accepted = term_and(terms, host, given);
        const bool is_checked =
            solver_refutes(solver, accepted, term_le(terms, term_constant(terms, MOST_CHECKED), input));
        const Interval range = is_checked ? (Interval){1, MOST_CHECKED} : (Interval){LEAST_ORDINARY, MOST_ORDINARY};
        ordinary = term_and(terms, ordinary, term_within(terms, input, range));
        if (!is_checked && unchecked)
            ordinary = term_and(terms, ordinary, term_eq(terms, input, unchecked));
        if (!is_checked)
            unchecked = input;
    }
    TermList wraps = {0};
    term_collect(terms, core, TERM_WRAP, SYMBOL_INPUT, &wraps);
    for (size_t i = 0; i < wraps.count; i++) {
        const Interval type = wrap_type(wraps.items[i]);
        const bool is_host_size = !(wraps.items[i]->depends & (SYMBOL_THREAD | SYMBOL_BLOCK));
        ordinary = term_and(terms, ordinary,
                            term_within(terms, wraps.items[i]->operands[0],
                                        (Interval){is_host_size ? type.low : -WIDE_INFINITY, type.high}));
    }
    return ordinary;
}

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
    // A symbol that is an operand of data must stay as it is, or the model's data would be about other terms.
    *formula = (*formula)->depends & SYMBOL_DATA ? narrowed
                                                 : term_replace(terms, *formula, symbol, term_constant(terms, value));
    bind(terms, fixed, symbol, value);
    return true;
}

// Turns any model into the one that a reader expects: round inputs, and the first thread that fails.
static void simplify_model(Solver *solver, const Query *query, Term *formula, Bindings *model)
{
    static const SymbolKind order[] = {SYMBOL_INPUT, SYMBOL_OPEN, SYMBOL_BLOCK, SYMBOL_ITERATION, SYMBOL_THREAD};
    static const int round_numbers[] = {1000, 100, 1024};
    Terms *terms = solver->terms;
    Bindings fixed = {0};
    Term *const original = formula;
    for (size_t kind = 0; kind < COUNT(order); kind++) {
        const TermList symbols = symbols_of(terms, original, order[kind]);
        for (size_t i = symbols.count; i--;) {
            Term *symbol = symbols.items[i];
            const bool is_size = order[kind] & (SYMBOL_INPUT | SYMBOL_OPEN) && symbol != query->argument_count;
            bool done = false;
            for (size_t j = 0; order[kind] == SYMBOL_INPUT && is_size && j < COUNT(round_numbers) && !done; j++)
                done = fix_symbol(solver, &formula, symbol, round_numbers[j], &fixed, model);
            const Wide now = witness_value(terms, &(Witness){.values = *model}, symbol),
                       least = clamp(is_size, symbol->range);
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

typedef enum { SAMPLE_PASSES, SAMPLE_FAILS, SAMPLE_REFUSED } SampleResult;

static SampleResult try_sample(Solver *solver, const Parts *parts, const Bindings *sample)
{
    const Parts fixed = substitute(solver->terms, parts, sample);
    if (solver_refutes(solver, fixed.rest, fixed.host))
        return SAMPLE_REFUSED;
    Bindings model = {0};
    return solver_find(solver, term_and(solver->terms, fixed.device, fixed.host), &model) == ANSWER_YES ? SAMPLE_FAILS
                                                                                                        : SAMPLE_PASSES;
}

// The smallest positive values that the host's conditions accept, for code that round numbers do not reach.
static bool smallest_sample(Solver *solver, const Query *query, const Parts *parts, const TermList *open,
                            Bindings *sample)
{
    Terms *terms = solver->terms;
    Term *accepted = term_and(terms, parts->host, parts->rest);
    Bindings model = {0};
    for (size_t i = 0; i < open->count; i++)
        if (open->items[i]->range.high > 1 && term_mentions(terms, parts->device, open->items[i]))
            accepted = term_and(terms, accepted, term_lt(terms, terms->zero, open->items[i]));
    if (solver_find(solver, accepted, &model) != ANSWER_YES)
        return false;
    simplify_model(solver, query, accepted, &model);
    for (size_t i = 0; i < open->count; i++)
        bind(terms, sample, open->items[i],
             term_mentions(terms, accepted, open->items[i])
                 ? witness_value(terms, &(Witness){.values = model}, open->items[i])
                 : 1);
    return true;
}

// Zero is what an offset or a flag often is. For a size it is no sample, since nothing then runs.
static bool passes_with_zeros(Solver *solver, const Parts *parts, const TermList *open)
{
    for (size_t zero = 0; zero <= open->count; zero++) {
        Bindings sample = {0};
        for (size_t i = 0; i < open->count; i++)
            bind(solver->terms, &sample, open->items[i], i != zero && zero < open->count);
        const Parts fixed = substitute(solver->terms, parts, &sample);
        if (!solver_refutes(solver, fixed.host, fixed.way) && try_sample(solver, parts, &sample) == SAMPLE_PASSES)
            return true;
    }
    return false;
}

// Code that is not in view may keep any contract, so a fault counts only if every sample of what it could pass fails:
// all alike, each one large, each one small. `chosen` gets the last such sample.
static bool fails_for_every_caller(Solver *solver, const Query *query, const Parts *parts, const TermList *open,
                                   Bindings *chosen)
{
    static const int alike[] = {1, 2, 3, 32, 33, 256, 512, 1024, 1000};
    enum { SMALL = 1, LARGE = 1 << 20 };
    if (open->count > MAX_OPEN_SYMBOLS)
        return false;
    for (size_t round = 0; round < COUNT(alike) + 2 * open->count; round++) {
        const size_t odd_one = (round - COUNT(alike)) / 2;
        Bindings sample = {0};
        for (size_t i = 0; i < open->count; i++)
            bind(solver->terms, &sample, open->items[i],
                 round < COUNT(alike)            ? alike[round]
                 : (i == odd_one) == (round % 2) ? LARGE
                                                 : SMALL);
        const SampleResult result = try_sample(solver, parts, &sample);
        if (result == SAMPLE_PASSES)
            return false;
        if (result == SAMPLE_FAILS && round < COUNT(alike))
            *chosen = sample;
    }
    Bindings smallest = {0};
    if (passes_with_zeros(solver, parts, open) || !smallest_sample(solver, query, parts, open, &smallest) ||
        try_sample(solver, parts, &smallest) != SAMPLE_FAILS)
        return false;
    if (!chosen->count)
        *chosen = smallest;
    return true;
}

// The rest of the host's path only has to be passable, so one that is too hard to solve stops no witness.
static bool find_witness(Solver *solver, const Query *query, const Parts *parts, const Bindings *given,
                         Witness *witness)
{
    Terms *terms = solver->terms;
    Term *formula = whole(terms, parts);
    Answer answer = solver_find(solver, formula, &witness->values);
    if (answer == ANSWER_UNKNOWN && !term_is_true(parts->rest) &&
        !solver_refutes_hard(solver, terms->one, parts->rest)) {
        formula = term_and(terms, parts->device, parts->host);
        answer = solver_find(solver, formula, &witness->values);
    }
    if (answer != ANSWER_YES)
        return false;
    if (!query->is_repeat)
        simplify_model(solver, query, formula, &witness->values);
    for (size_t i = 0; i < given->count; i++)
        LIST_PUSH(terms->arena, witness->values, given->items[i]);
    return true;
}

static bool find_ordinary(Solver *solver, const Query *query, Parts parts, Bindings given, Witness *witness)
{
    Terms *terms = solver->terms;
    if ((parts.device->depends & SYMBOL_INPUT || query->fault->depends & SYMBOL_OPEN) && query->flags & ASK_LIMIT)
        return false;
    if ((parts.device->depends | parts.host->depends) & SYMBOL_INPUT)
        parts.host = term_and(terms, parts.host, ordinary_inputs(solver, query, &parts));
    const TermList open = symbols_of(terms, term_and(terms, parts.device, parts.host), SYMBOL_OPEN);
    Bindings sample = {0};
    if (open.count && !fails_for_every_caller(solver, query, &parts, &open, &sample))
        return false;
    parts = substitute(terms, &parts, &sample);
    for (size_t i = 0; i < given.count; i++)
        LIST_PUSH(terms->arena, sample, given.items[i]);
    return find_witness(solver, query, &parts, &sample, witness);
}

// A host value that was lost track of is at least the same wherever it is used, so a fault that holds for every sample
// of it counts, as it does for an open one.
static Witness ask_for_any(Solver *solver, const Query *query, const TermList *lost)
{
    enum { MAX_LOST_VALUES = 3 };
    Terms *terms = solver->terms;
    Bindings opened = {0};
    if (!lost->count || lost->count > MAX_LOST_VALUES || query->flags & ASK_OPENED)
        return (Witness){.outcome = OUTCOME_UNDECIDED};
    for (size_t i = 0; i < lost->count; i++)
        LIST_PUSH(terms->arena, opened,
                  (Binding){lost->items[i], term_variable(terms, SYMBOL_OPEN, lost->items[i]->range, NULL)});
    Query open = *query;
    open.fault = term_substitute(terms, query->fault, opened.items, opened.count);
    open.path = term_substitute(terms, query->path, opened.items, opened.count);
    open.host_path = term_substitute(terms, query->host_path, opened.items, opened.count);
    open.flags |= ASK_OPENED;
    open.wants_latent = false;
    Witness witness = query_ask(solver, &open);
    for (size_t i = 0; i < opened.count && witness.outcome > OUTCOME_LATENT; i++) {
        Term *value = term_constant(terms, witness_value(terms, &witness, opened.items[i].to));
        LIST_PUSH(terms->arena, witness.values, (Binding){opened.items[i].from, value});
    }
    return witness;
}

// Those of a copy's size; or those of a kernel's launch that the fault itself is free of.
static TermList lost_values(Terms *terms, const Query *query)
{
    if (query->flags & ASK_ANY_SIZE)
        return symbols_of(terms, query->fault, SYMBOL_DATA | SYMBOL_UNKNOWN);
    TermList lost = {0};
    if (!(query->host_path->depends & (SYMBOL_DATA | SYMBOL_UNKNOWN)) || query->fault->depends & SYMBOL_UNKNOWN)
        return lost;
    const TermList used =
        symbols_of(terms, term_without(terms, query->path, query->host_path, SYMBOL_ANY), SYMBOL_DATA | SYMBOL_UNKNOWN);
    for (size_t i = 0; i < used.count; i++)
        if (term_mentions(terms, query->host_path, used.items[i]) && !term_mentions(terms, query->fault, used.items[i]))
            LIST_PUSH(terms->arena, lost, used.items[i]);
    return lost;
}

Witness query_ask(Solver *solver, const Query *query)
{
    Terms *terms = solver->terms;
    Witness witness = {.outcome = OUTCOME_UNDECIDED};
    Parts parts;
    if (solver_refutes(solver, query->path, query->fault))
        return (Witness){.outcome = OUTCOME_IMPOSSIBLE};
    if (solver->exhausted)
        return witness;
    if (!split_query(solver, query, &parts) ||
        (query->flags == ASK_ANY_SIZE && query->fault->depends & (SYMBOL_DATA | SYMBOL_UNKNOWN))) {
        const TermList lost = lost_values(terms, query);
        return ask_for_any(solver, query, &lost);
    }
    const unsigned core = parts.device->depends | parts.host->depends;
    const TermList properties = symbols_of(terms, whole(terms, &parts), SYMBOL_DEVICE);
    Bindings typical = {0};
    for (size_t i = 0; i < properties.count; i++)
        bind(terms, &typical, properties.items[i], properties.items[i]->symbol->typical);
    parts = substitute(terms, &parts, &typical);
    if (!(core & (SYMBOL_INPUT | SYMBOL_OPEN)) && solver_refutes_hard(solver, terms->one, whole(terms, &parts)))
        return witness;
    if (find_ordinary(solver, query, parts, typical, &witness))
        witness.outcome = (core | parts.rest->depends) & (SYMBOL_INPUT | SYMBOL_OPEN | SYMBOL_DATA) ? OUTCOME_POSSIBLE
                                                                                                    : OUTCOME_CERTAIN;
    else if (query->wants_latent && core & (SYMBOL_INPUT | SYMBOL_OPEN) &&
             find_witness(solver, query, &parts, &typical, &witness))
        witness.outcome = OUTCOME_LATENT;
    return witness;
}

Wide witness_value(Terms *terms, const Witness *witness, Term *term)
{
    const TermList symbols = symbols_of(terms, term, SYMBOL_ANY);
    terms_assign(terms, NULL, 0);
    for (size_t i = 0; i < symbols.count; i++)
        term_assign(terms, symbols.items[i], clamp(symbols.items[i]->symbol->typical, symbols.items[i]->range));
    for (size_t i = 0; i < witness->values.count; i++)
        term_assign(terms, witness->values.items[i].from, witness->values.items[i].to->constant);
    return term_evaluate(terms, term).low;
}
