// Samples the values that code out of view could pass.
#include "engine/query_parts.h"

enum { MAX_OPEN_SYMBOLS = 24 };

typedef enum { SAMPLE_PASSES, SAMPLE_FAILS, SAMPLE_REFUSED } SampleResult;

static SampleResult try_sample(Solver *solver, const Parts *parts, const Bindings *sample)
{
    const Parts fixed = parts_substitute(solver->terms, parts, sample);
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
    witness_simplify(solver, query, accepted, &model);
    for (size_t i = 0; i < open->count; i++)
        bind_symbol(terms, sample, open->items[i],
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
            bind_symbol(solver->terms, &sample, open->items[i], i != zero && zero < open->count);
        const Parts fixed = parts_substitute(solver->terms, parts, &sample);
        if (!solver_refutes(solver, fixed.host, fixed.way) && try_sample(solver, parts, &sample) == SAMPLE_PASSES)
            return true;
    }
    return false;
}

// A sample that the host refuses says nothing of the fault when only its other values are to blame, so the fault's own
// are tried once more, with the others left to the solver.
static SampleResult try_alike(Solver *solver, const Parts *parts, const TermList *open, int value, Bindings *sample)
{
    Terms *terms = solver->terms;
    Bindings own = {0};
    for (size_t i = 0; i < open->count; i++) {
        bind_symbol(terms, sample, open->items[i], value);
        if (term_mentions(terms, parts->fault, open->items[i]))
            bind_symbol(terms, &own, open->items[i], value);
    }
    const SampleResult result = try_sample(solver, parts, sample);
    return result == SAMPLE_REFUSED && own.count && own.count < open->count &&
                   try_sample(solver, parts, &own) == SAMPLE_PASSES
               ? SAMPLE_PASSES
               : result;
}

// The samples are: all values alike, each one large, each one small, zeros, and the smallest that are accepted.
bool fails_for_every_caller(Solver *solver, const Query *query, const Parts *parts, Bindings *chosen)
{
    static const int alike[] = {1, 2, 3, 32, 33, 256, 512, 1024, 1000};
    enum { SMALL = 1, LARGE = 1 << 20 };
    Terms *terms = solver->terms;
    const TermList open = term_symbols(terms, term_and(terms, parts->device, parts->host), SYMBOL_OPEN);
    if (!open.count || open.count > MAX_OPEN_SYMBOLS)
        return !open.count;
    for (size_t round = 0; round < COUNT(alike); round++) {
        Bindings sample = {0};
        const SampleResult result = try_alike(solver, parts, &open, alike[round], &sample);
        if (result == SAMPLE_PASSES)
            return false;
        if (result == SAMPLE_FAILS)
            *chosen = sample;
    }
    for (size_t round = 0; round < 2 * open.count; round++) {
        Bindings sample = {0};
        for (size_t i = 0; i < open.count; i++)
            bind_symbol(terms, &sample, open.items[i], (i == round / 2) != (round % 2) ? LARGE : SMALL);
        if (try_sample(solver, parts, &sample) == SAMPLE_PASSES)
            return false;
    }
    Bindings smallest = {0};
    if (passes_with_zeros(solver, parts, &open) || !smallest_sample(solver, query, parts, &open, &smallest) ||
        try_sample(solver, parts, &smallest) != SAMPLE_FAILS)
        return false;
    if (!chosen->count)
        *chosen = smallest;
    return true;
}
