// Which of the user's inputs are ordinary, and trying round ones.
#include "engine/budget.h"
#include "engine/judge/query_parts.h"
#include "engine/term/shape.h"

// An input that the program does not check is ordinary between these; one that it does, wherever it is accepted.
enum { LEAST_ORDINARY = 16, MOST_ORDINARY = 1 << 16, MOST_CHECKED = 1 << 30 };

// A bound on a product or a quotient is that of an allocation or a grid, not a check that the program makes.
static Term *own_checks(Terms *terms, Term *host)
{
    TermList checks = {0};
    for (size_t i = 0; i < term_conjunct_count(host); i++) {
        TermList atoms = {0};
        term_collect(terms, term_conjunct(host, i), TERM_PRODUCT, SYMBOL_INPUT, &atoms);
        term_collect(terms, term_conjunct(host, i), TERM_DIV, SYMBOL_INPUT, &atoms);
        if (!atoms.count)
            LIST_PUSH(terms->arena, checks, term_conjunct(host, i));
    }
    return term_all(terms, checks.items, checks.count);
}

// Inputs that nothing checks are taken to be equal, since their users may know of relations that the code does not.
Term *inputs_are_ordinary(Solver *solver, const Query *query, const Parts *parts)
{
    Terms *terms = solver->terms;
    Term *core = term_and(terms, parts->device, parts->host),
         *host = own_checks(terms, term_and(terms, parts->host, parts->rest));
    const TermList inputs = term_symbols(terms, core, SYMBOL_INPUT);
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

// The inputs and open values that multiply or divide something other than a constant.
static TermList factors_of(Terms *terms, const Query *query, Term *formula)
{
    TermList atoms = {0}, inputs = {0}, factors = {0};
    term_collect(terms, formula, TERM_PRODUCT, SYMBOL_INPUT | SYMBOL_OPEN, &atoms);
    term_collect(terms, formula, TERM_DIV, SYMBOL_INPUT | SYMBOL_OPEN, &atoms);
    term_collect(terms, formula, TERM_MOD, SYMBOL_INPUT | SYMBOL_OPEN, &atoms);
    term_collect(terms, formula, TERM_REAL, SYMBOL_INPUT | SYMBOL_OPEN, &atoms);
    for (size_t i = 0; i < atoms.count; i++) {
        Term *atom = atoms.items[i];
        const bool divides = atom->kind == TERM_DIV || atom->kind == TERM_MOD;
        term_collect(terms, divides ? atom->operands[1] : atom, TERM_SYMBOL, SYMBOL_INPUT | SYMBOL_OPEN, &inputs);
    }
    for (size_t i = 0; i < inputs.count; i++)
        if (inputs.items[i] != query->argument_count && !term_is_operand(terms, formula, inputs.items[i]))
            LIST_PUSH(terms->arena, factors, inputs.items[i]);
    return factors;
}

// Solvers rarely decide products, but a round number for each factor leaves them a linear question.
bool inputs_find_witness(Solver *solver, const Query *query, const Parts *parts, const Bindings *given,
                         Witness *witness)
{
    static const int round_numbers[] = {1000, 1024, 100, 64, 3};
    Terms *terms = solver->terms;
    const TermList factors = factors_of(terms, query, term_and(terms, parts->device, parts->host));
    const size_t failures = solver->smt_failures;
    for (size_t round = 0; round < COUNT(round_numbers) && factors.count && solver->smt_failures == failures; round++) {
        Bindings sample = {0};
        for (size_t i = 0; i < factors.count; i++)
            bind_symbol(terms, &sample, factors.items[i], round_numbers[round]);
        const Parts fixed = parts_substitute(terms, parts, &sample);
        for (size_t i = 0; i < given->count; i++)
            LIST_PUSH(terms->arena, sample, given->items[i]);
        if (witness_find(solver, query, &fixed, &sample, witness))
            return true;
    }
    return (!factors.count || solver->smt_failures < BUDGET_SMT_FAILURES) &&
           witness_find(solver, query, parts, given, witness);
}
