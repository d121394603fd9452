// Samples the values that code out of view could pass.
#include "engine/judge/query_parts.h"

enum { MAX_OPEN_SYMBOLS = 24, MAX_THINLY_SAMPLED = 4, SMALL = 1, MANY_DIVISORS = 40320 };

typedef enum { SAMPLE_PASSES, SAMPLE_FAILS, SAMPLE_REFUSED } SampleResult;

static SampleResult try_sample(Solver *solver, const Parts *parts, const Bindings *sample)
{
    Terms *terms = solver->terms;
    Term *host = term_substitute(terms, parts->host, sample->items, sample->count);
    if (solver_refutes(solver, parts->rest, host))
        return SAMPLE_REFUSED;
    Term *device = term_substitute(terms, parts->device, sample->items, sample->count);
    Bindings model = {0};
    return solver_find(solver, term_and(terms, device, host), &model) == ANSWER_YES ? SAMPLE_FAILS : SAMPLE_PASSES;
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

// One value large and the others small, or the other way round. Large is the most of these that the host accepts.
static bool passes_apart(Solver *solver, const Parts *parts, const TermList *open, size_t one, bool is_large)
{
    static const int large[] = {1 << 20, 1 << 14, 1 << 10, 1 << 6};
    SampleResult result = SAMPLE_REFUSED;
    for (size_t round = 0; round < (is_large ? COUNT(large) : 1) && result == SAMPLE_REFUSED; round++) {
        Bindings sample = {0};
        for (size_t i = 0; i < open->count; i++)
            bind_symbol(solver->terms, &sample, open->items[i], (i == one) == is_large ? large[round] : SMALL);
        result = try_sample(solver, parts, &sample);
    }
    return result == SAMPLE_PASSES;
}

// The host may refuse every sample but those that fail, so each value of the fault is also raised alone in one of
// those.
static bool passes_when_raised(Solver *solver, const Parts *parts, const Bindings *failing)
{
    Terms *terms = solver->terms;
    static const int64_t huge[] = {1 << 28, (int64_t)1 << 40};
    for (size_t i = 0; i < failing->count * COUNT(huge); i++) {
        const size_t raised = i / COUNT(huge);
        if (!term_mentions(terms, parts->fault, failing->items[raised].from))
            continue;
        Bindings sample = {0};
        for (size_t j = 0; j < failing->count; j++)
            bind_symbol(terms, &sample, failing->items[j].from,
                        j == raised ? huge[i % COUNT(huge)] : failing->items[j].to->constant);
        if (try_sample(solver, parts, &sample) == SAMPLE_PASSES)
            return true;
    }
    return false;
}

// No round number is the status or the mode that a choice in the fault tests for, so each side gets a sample.
static bool passes_by_choice(Solver *solver, const Parts *parts, const TermList *open, const Bindings *failing)
{
    Terms *terms = solver->terms;
    TermList choices = {0};
    term_collect(terms, parts->fault, TERM_CHOICE, SYMBOL_OPEN, &choices);
    term_collect(terms, parts->fault, TERM_IS_ZERO, SYMBOL_OPEN, &choices);
    for (size_t i = 0; i < 2 * choices.count; i++) {
        Term *choice = choices.items[i / 2], *test = choice->kind == TERM_CHOICE ? choice->operands[0] : choice;
        Bindings model = {0}, sample = {0};
        if (test->depends != SYMBOL_OPEN || test->kind == TERM_AT_MOST_ZERO ||
            solver_find(solver, i % 2 ? test : term_not(terms, test), &model) != ANSWER_YES)
            continue;
        for (size_t j = 0; j < open->count; j++)
            bind_symbol(terms, &sample, open->items[j],
                        witness_value(
                            terms, &(Witness){.values = term_mentions(terms, test, open->items[j]) ? model : *failing},
                            open->items[j]));
        if (try_sample(solver, parts, &sample) == SAMPLE_PASSES)
            return true;
    }
    return false;
}

// The first samples are: all values alike, each one large, each one small, zeros, and the smallest that are accepted.
bool fails_for_every_caller(Solver *solver, const Query *query, const Parts *parts, Bindings *chosen)
{
    static const int alike[] = {1, 2, 3, 32, 33, 256, 512, MANY_DIVISORS, 1024, 1000};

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
    for (size_t i = 0; i < 2 * open.count; i++)
        if (passes_apart(solver, parts, &open, i / 2, i % 2 == 0))
            return false;
    // One sample is too little to go on when many values have a part in the fault.
    if (!chosen->count && term_symbols(terms, parts->fault, SYMBOL_OPEN).count > MAX_THINLY_SAMPLED)
        return false;
    Bindings smallest = {0};
    if (passes_with_zeros(solver, parts, &open) || !smallest_sample(solver, query, parts, &open, &smallest) ||
        try_sample(solver, parts, &smallest) != SAMPLE_FAILS)
        return false;
    if (!chosen->count)
        *chosen = smallest;
    return !passes_when_raised(solver, parts, chosen) && !passes_by_choice(solver, parts, &open, chosen);
}
