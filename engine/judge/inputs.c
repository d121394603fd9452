// Which of the user's inputs are ordinary, and trying round ones.
#include "engine/judge/parts.h"
#include "engine/term/shape.h"

// A bound on a product or a quotient is that of an allocation or a grid, not a check that the program makes.
static Term *own_checks(Terms *terms, Term *host)
{
    TermList checks = {0};
    for (size_t i = 0; i < term_conjunct_count(host); i++) {
        TermList atoms = {0};
        term_collect(terms, term_conjunct(host, i), TERM_PRODUCT, chosen_by(BY_USER), &atoms);
        term_collect(terms, term_conjunct(host, i), TERM_DIV, chosen_by(BY_USER), &atoms);
        if (!atoms.count)
            LIST_PUSH(terms->arena, checks, term_conjunct(host, i));
    }
    return term_all(terms, checks.items, checks.count);
}

bool inputs_reach_limits(Terms *terms, Term *term)
{
    const TermList inputs = term_symbols(terms, term, chosen_by(BY_USER));
    for (size_t i = 0; i < inputs.count; i++)
        if (ordinary_of(inputs.items[i])->reaches_limits)
            return true;
    return false;
}

Term *inputs_are_ordinary(Solver *solver, const Query *query, const Parts *parts)
{
    Terms *terms = solver->terms;
    Term *core = term_and(terms, parts->device, parts->host),
         *host = own_checks(terms, term_and(terms, parts->host, parts->rest));
    const TermList inputs = term_symbols(terms, core, chosen_by(BY_USER));
    Term *ordinary = terms->one;
    for (size_t i = 0; i < inputs.count; i++) {
        Term *input = inputs.items[i];
        if (input == query->argument_count)
            continue;
        Term *given = input->symbol->argument && query->argument_count
                          ? term_lt(terms, term_constant(terms, input->symbol->argument), query->argument_count)
                          : terms->one;
        Term *accepted = term_and(terms, host, given);
        const Ordinary *values = ordinary_of(input);
        const bool is_checked =
            solver_refutes(solver, accepted, term_le(terms, term_constant(terms, values->checked.high), input));
        ordinary =
            term_and(terms, ordinary, term_within(terms, input, is_checked ? values->checked : values->unchecked));
        if (values->multiple)
            ordinary = term_and(terms, ordinary,
                                term_not(terms, term_mod(terms, input, term_constant(terms, values->multiple))));
    }
    TermList wraps = {0};
    term_collect(terms, core, TERM_WRAP, chosen_by(BY_USER), &wraps);
    for (size_t i = 0; i < wraps.count; i++) {
        if (inputs_reach_limits(terms, wraps.items[i]))
            continue;
        const Interval type = wrap_type(wraps.items[i]);
        const bool is_host_size = !(wraps.items[i]->depends & (SYMBOL_THREAD | SYMBOL_BLOCK));
        ordinary = term_and(terms, ordinary,
                            term_within(terms, wraps.items[i]->operands[0],
                                        (Interval){is_host_size ? type.low : -WIDE_INFINITY, type.high}));
    }
    return ordinary;
}

// The inputs and open values that multiply or divide something other than a constant.
static TermList factors_of(Terms *terms, const Query *query, Term *formula)
{
    TermList atoms = {0}, inputs = {0}, factors = {0};
    term_collect(terms, formula, TERM_PRODUCT, chosen_by(BY_USER | BY_CALLER), &atoms);
    term_collect(terms, formula, TERM_DIV, chosen_by(BY_USER | BY_CALLER), &atoms);
    term_collect(terms, formula, TERM_MOD, chosen_by(BY_USER | BY_CALLER), &atoms);
    term_collect(terms, formula, TERM_REAL, chosen_by(BY_USER | BY_CALLER), &atoms);
    for (size_t i = 0; i < atoms.count; i++) {
        Term *atom = atoms.items[i];
        const bool divides = atom->kind == TERM_DIV || atom->kind == TERM_MOD;
        term_collect(terms, divides ? atom->operands[1] : atom, TERM_SYMBOL, chosen_by(BY_USER | BY_CALLER), &inputs);
    }
    for (size_t i = 0; i < inputs.count; i++)
        if (inputs.items[i] != query->argument_count && !term_is_operand(terms, formula, inputs.items[i]))
            LIST_PUSH(terms->arena, factors, inputs.items[i]);
    return factors;
}

static bool try_sample(Solver *solver, const Query *query, const Parts *parts, Bindings sample, const Bindings *given,
                       Witness *witness)
{
    const Parts fixed = parts_substitute(solver->terms, parts, &sample);
    for (size_t i = 0; i < given->count; i++)
        LIST_PUSH(solver->terms->arena, sample, given->items[i]);
    return witness_find(solver, query, &fixed, &sample, witness);
}

// Round numbers that are all alike stay below every limit, so each factor in turn is made the large one.
static bool try_one_large(Solver *solver, const Query *query, const Parts *parts, const TermList *factors,
                          const Bindings *given, Witness *witness)
{
    enum { MAX_FACTORS = 6, MAX_FAILURES = 2 };
    static const struct {
        int small, large_bits;
    } shapes[] = {{1024, 33}, {1024, 23}, {64, 21}, {64, 15}};
    Terms *terms = solver->terms;
    const size_t failures = solver->smt_failures;
    for (size_t round = 0; round < COUNT(shapes) && factors->count <= MAX_FACTORS; round++)
        for (size_t large = 0; large < factors->count && solver->smt_failures < failures + MAX_FAILURES; large++) {
            const Wide value = (Wide)1 << shapes[round].large_bits;
            if (value > factors->items[large]->range.high)
                continue;
            Bindings sample = {0};
            for (size_t i = 0; i < factors->count; i++)
                bind_symbol(terms, &sample, factors->items[i], i == large ? value : shapes[round].small);
            if (try_sample(solver, query, parts, sample, given, witness))
                return true;
        }
    return false;
}

// Solvers rarely decide products, but a round number for each factor leaves them a linear question.
bool inputs_find_witness(Solver *solver, const Query *query, const Parts *parts, const Bindings *given,
                         Witness *witness)
{
    static const int round_numbers[][2] = {{1000, 1000}, {1024, 1024}, {1000, 100}, {100, 1000},
                                           {100, 100},   {64, 64},     {3, 3}};
    Terms *terms = solver->terms;
    Term *core = term_and(terms, parts->device, parts->host);
    const TermList factors = factors_of(terms, query, core);
    const size_t failures = solver->smt_failures;
    for (size_t round = 0; round < COUNT(round_numbers) && factors.count && solver->smt_failures == failures; round++) {
        Bindings sample = {0};
        for (size_t i = 0; i < factors.count; i++)
            bind_symbol(terms, &sample, factors.items[i], round_numbers[round][i % 2]);
        if (try_sample(solver, query, parts, sample, given, witness))
            return true;
    }
    if (solver->smt_failures == failures && witness_find(solver, query, parts, given, witness))
        return true;
    return solver->smt_failures != failures && policy_of(query->kind)->is_past_limit &&
           inputs_reach_limits(terms, core) && try_one_large(solver, query, parts, &factors, given, witness);
}
