#include "engine/solve/solver.h"

#include "engine/budget.h"
#include "engine/solve/guess.h"
#include "engine/solve/ranges.h"
#include "engine/solve/slice.h"

enum { MAX_CASES = 32 };
typedef enum { UNTRIED, BEYOND_GLANCE, BEYOND_RANGES, BEYOND_LINEAR, BEYOND_BRIEF_SMT, BEYOND_SMT, REFUTED } Refutation;

void solver_init(Solver *solver, Terms *terms, Smt *smt)
{
    *solver = (Solver){
        .terms = terms, .smt = smt, .first_smt_work = smt->work, .effort_limit = budget_of(terms, BUDGET_ENTRY_EFFORT)};
}

size_t solver_effort(const Solver *solver)
{
    enum { PER_SMT_WORK = 6, PER_SMT_QUERY = 20000 };
    return solver->terms->work + (solver->linear ? linear_work(solver->linear) : 0) +
           (solver->smt->work - solver->first_smt_work) * PER_SMT_WORK + solver->smt_queries * PER_SMT_QUERY;
}

void solver_allow_proofs(Solver *solver)
{
    solver->only_proves = true;
    solver->effort_limit = solver_effort(solver) + budget_of(solver->terms, BUDGET_PROOF_EFFORT);
}

void solver_allow(Solver *solver, size_t effort)
{
    solver->exhausted = !effort;
    solver->effort_limit = solver_effort(solver) + effort;
}

Term *solver_facts(Solver *solver, Term *condition)
{
    Terms *terms = solver->terms;
    const TermList symbols = term_symbols(terms, condition, SYMBOL_DATA | SYMBOL_UNKNOWN);
    TermList facts = {0};
    for (size_t i = 0; i < symbols.count; i++)
        if (symbols.items[i]->symbol->fact)
            LIST_PUSH(terms->arena, facts, symbols.items[i]->symbol->fact);
    return term_all(terms, facts.items, facts.count);
}

// The part of the question that matters, which also serves as the key under which its answer is remembered.
static Term *ask_linear(Solver *solver, Term *context, Term *condition, Refutation level)
{
    Terms *terms = solver->terms;
    if (term_is_false(condition) || term_is_false(context))
        return terms->zero;
    Term *few[256];
    Arena scratch = {0};
    TermList parts = {few, 0, COUNT(few)};
    LIST_PUSH(&scratch, parts, condition);
    slice_into(terms, &scratch, context, condition, false, &parts);
    Term *whole = term_all(terms, parts.items, parts.count);
    Term *facts = solver_facts(solver, whole);
    LIST_PUSH(&scratch, parts, facts);
    whole = term_and(terms, whole, facts);
    if (whole->refutation < level && !term_is_constant(whole)) {
        if (!solver->linear)
            solver->linear = linear_new(terms);
        if (solver_effort(solver) > solver->effort_limit)
            solver->exhausted |= !solver->only_proves;
        else
            whole->refutation =
                linear_refute(solver->linear, parts.items, parts.count,
                              budget_of(terms, level == BEYOND_GLANCE ? BUDGET_GLANCE_WORK : BUDGET_LINEAR_QUERY_WORK))
                    ? REFUTED
                    : level;
    }
    arena_release(&scratch);
    return whole->refutation == REFUTED ? terms->zero : whole;
}

bool solver_refutes(Solver *solver, Term *context, Term *condition)
{
    return term_is_false(ask_linear(solver, context, condition, BEYOND_LINEAR));
}

bool solver_refutes_at_a_glance(Solver *solver, Term *context, Term *condition)
{
    return term_is_false(ask_linear(solver, context, condition, BEYOND_GLANCE));
}

static bool satisfies(Terms *terms, Term *condition, const Bindings *model)
{
    terms_assign(terms, model->items, model->count);
    return term_evaluate(terms, condition).low == 1;
}

static Refutation smt_level(const Solver *solver)
{
    return solver->only_proves ? BEYOND_SMT : BEYOND_BRIEF_SMT;
}

static Answer ask_smt(Solver *solver, Term *condition, Bindings *model)
{
    if (solver_effort(solver) > solver->effort_limit) {
        solver->exhausted |= !solver->only_proves;
        return ANSWER_UNKNOWN;
    }
    if (guess_model(solver->terms, condition, model))
        return ANSWER_YES;
    solver->smt_queries++;
    const Answer answer = smt_solve(
        solver->smt, solver->terms, condition,
        (unsigned)budget_of(solver->terms, solver->only_proves ? BUDGET_SMT_PROOF_WORK : BUDGET_SMT_FINDING_WORK),
        model);
    solver->smt_failures += answer == ANSWER_UNKNOWN;
    condition->refutation = answer == ANSWER_NO ? REFUTED : smt_level(solver);
    return answer;
}

// A symbol with few values that takes part in a product, a division or a choice; NULL when there is none.
static Term *small_symbol(Terms *terms, Term *condition)
{
    static const TermKind awkward[] = {TERM_PRODUCT, TERM_CHOICE, TERM_BITWISE};
    for (size_t kind = 0; kind < COUNT(awkward); kind++) {
        TermList atoms = {0}, symbols = {0};
        term_collect(terms, condition, awkward[kind], SYMBOL_ITERATION | SYMBOL_OPEN, &atoms);
        for (size_t i = 0; i < atoms.count; i++)
            term_collect(terms, atoms.items[i], TERM_SYMBOL, SYMBOL_ITERATION | SYMBOL_OPEN, &symbols);
        for (size_t i = 0; i < symbols.count; i++)
            if (symbols.items[i]->range.high - symbols.items[i]->range.low < MAX_CASES)
                return symbols.items[i];
    }
    return NULL;
}

static bool refutes_by_cases(Solver *solver, Term *condition)
{
    Terms *terms = solver->terms;
    Term *symbol = small_symbol(terms, condition);
    for (Wide value = symbol ? symbol->range.high : 0; symbol && value >= symbol->range.low; value--)
        if (!solver_refutes(solver, terms->one, term_replace(terms, condition, symbol, term_constant(terms, value))))
            return false;
    return symbol;
}

bool solver_refutes_by_ranges(Solver *solver, Term *condition)
{
    Term *whole = ask_linear(solver, solver->terms->one, condition, BEYOND_GLANCE);
    if (!term_is_constant(whole) && whole->refutation == BEYOND_GLANCE)
        whole->refutation = ranges_refute(solver->terms, whole) ? REFUTED : BEYOND_RANGES;
    return term_is_false(whole) || whole->refutation == REFUTED;
}

bool solver_refutes_hard(Solver *solver, Term *context, Term *condition)
{
    Term *whole = ask_linear(solver, context, condition, BEYOND_LINEAR);
    Bindings model = {0};
    if (term_is_false(whole) || whole->refutation >= smt_level(solver))
        return term_is_false(whole);
    if (refutes_by_cases(solver, whole))
        whole->refutation = REFUTED;
    return whole->refutation == REFUTED || ask_smt(solver, whole, &model) == ANSWER_NO;
}

Answer solver_find(Solver *solver, Term *condition, Bindings *model)
{
    Bindings found = {0};
    if (solver_refutes(solver, solver->terms->one, condition))
        return ANSWER_NO;
    const Answer answer = ask_smt(solver, condition, &found);
    if (answer != ANSWER_YES)
        return answer;
    // Arithmetic on data can give any result. Other floating-point arithmetic must really give the model's.
    size_t kept = 0;
    for (size_t i = 0; i < found.count; i++)
        if (found.items[i].from->kind == TERM_SYMBOL || found.items[i].from->depends & SYMBOL_DATA)
            found.items[kept++] = found.items[i];
    found.count = kept;
    if (!satisfies(solver->terms, condition, &found))
        return ANSWER_UNKNOWN;
    *model = found;
    return ANSWER_YES;
}
