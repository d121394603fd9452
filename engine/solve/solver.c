#include "engine/solve/solver.h"

#include "engine/budget.h"
#include "engine/solve/guess.h"
#include "engine/solve/ranges.h"
#include "engine/solve/slice.h"

enum { MAX_CASES = 32 };
typedef enum { UNTRIED, BEYOND_GLANCE, BEYOND_RANGES, BEYOND_LINEAR, BEYOND_BRIEF_SMT, BEYOND_SMT, REFUTED } Refutation;

void solver_init(Solver *solver, Terms *terms, SolverStore *store)
{
    *solver = (Solver){.terms = terms, .store = store, .effort_limit = budget_of(terms, BUDGET_ENTRY_EFFORT)};
}

void solver_store_release(SolverStore *store)
{
    smt_release(&store->smt);
    memo_release(&store->memo);
}

size_t solver_effort(const Solver *solver)
{
    return solver->terms->work + (solver->linear ? linear_work(solver->linear) : 0) + solver->other_effort;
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

// A recalled answer costs what it once did, so that a budget ends at the same question whatever was asked before.
static const Recollection *recall(Solver *solver, Term *condition, Pattern pattern, Bindings *model)
{
    const Recollection *known = memo_recall(&solver->store->memo, solver->terms, condition, pattern, model);
    solver->other_effort += known ? known->effort : 0;
    return known;
}

// `whole` is the conjunction of `parts`, whose order guides linear reasoning.
static bool refutes_cheaply(Solver *solver, Term *whole, TermList parts, Stage stage)
{
    Terms *terms = solver->terms;
    const Pattern pattern = pattern_of(terms, &whole, 1, stage);
    const Recollection *known = recall(solver, whole, pattern, NULL);
    if (known)
        return known->answer == ANSWER_NO;
    if (!solver->linear)
        solver->linear = linear_new(terms);
    const size_t start = solver_effort(solver);
    const bool is_refuted =
        stage == STAGE_RANGES
            ? ranges_refute(terms, whole)
            : linear_refute(solver->linear, parts.items, parts.count,
                            budget_of(terms, stage == STAGE_GLANCE ? BUDGET_GLANCE_WORK : BUDGET_LINEAR_QUERY_WORK));
    memo_store(&solver->store->memo, terms, whole, pattern,
               (Recollection){is_refuted ? ANSWER_NO : ANSWER_UNKNOWN, solver_effort(solver) - start}, NULL);
    return is_refuted;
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
        if (solver_effort(solver) > solver->effort_limit)
            solver->exhausted |= !solver->only_proves;
        else
            whole->refutation =
                refutes_cheaply(solver, whole, parts, level == BEYOND_GLANCE ? STAGE_GLANCE : STAGE_LINEAR) ? REFUTED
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

// Z3 is spared the questions of an outline on which it keeps failing.
static size_t *failures_on(Solver *solver, Pattern pattern)
{
    const void *key = (const void *)(uintptr_t)(pattern.outline | 1); // NOLINT(performance-no-int-to-ptr)
    size_t *failures = map_get(&solver->stubborn_outlines, key);
    if (!failures)
        map_put(solver->terms->arena, &solver->stubborn_outlines, key,
                failures = ARENA_NEW(solver->terms->arena, size_t));
    return failures;
}

static Answer ask_z3(Solver *solver, Term *condition, Bindings *model)
{
    enum { PER_SMT_WORK = 6, PER_SMT_QUERY = 20000 };
    Smt *smt = &solver->store->smt;
    const uint64_t before = smt->work;
    const size_t work = budget_of(solver->terms, solver->only_proves ? BUDGET_SMT_PROOF_WORK : BUDGET_SMT_FINDING_WORK);
    const Answer answer = smt_solve(smt, solver->terms, condition, (unsigned)work, model);
    solver->other_effort += (smt->work - before) * PER_SMT_WORK + PER_SMT_QUERY;
    return answer;
}

static Answer seek_model(Solver *solver, Term *condition, Bindings *model)
{
    Terms *terms = solver->terms;
    const Pattern pattern = pattern_of(terms, &condition, 1, solver->only_proves ? STAGE_SMT : STAGE_BRIEF_SMT);
    const Recollection *known = recall(solver, condition, pattern, model);
    if (known)
        return known->answer;
    const size_t start = solver_effort(solver);
    Answer answer = ANSWER_YES;
    if (!guess_model(terms, condition, model)) {
        size_t *failures = failures_on(solver, pattern);
        if (*failures >= budget_of(terms, BUDGET_SMT_FAILURES))
            return ANSWER_UNKNOWN;
        answer = ask_z3(solver, condition, model);
        *failures = answer == ANSWER_UNKNOWN ? *failures + 1 : 0;
    }
    memo_store(&solver->store->memo, terms, condition, pattern, (Recollection){answer, solver_effort(solver) - start},
               model);
    return answer;
}

static Answer ask_smt(Solver *solver, Term *condition, Bindings *model)
{
    if (solver_effort(solver) > solver->effort_limit) {
        solver->exhausted |= !solver->only_proves;
        return ANSWER_UNKNOWN;
    }
    const Answer answer = seek_model(solver, condition, model);
    solver->smt_failures += answer == ANSWER_UNKNOWN;
    if (answer != ANSWER_YES && !term_is_constant(condition))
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
        whole->refutation = refutes_cheaply(solver, whole, (TermList){0}, STAGE_RANGES) ? REFUTED : BEYOND_RANGES;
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

Answer solver_search(Solver *solver, Term *const *conditions, size_t count, SolverSearch search)
{
    const Pattern pattern = pattern_of(solver->terms, conditions, count, STAGE_CALLERS);
    const Recollection *known = recall(solver, NULL, pattern, NULL);
    if (known)
        return known->answer;
    size_t *failures = failures_on(solver, pattern);
    if (*failures >= budget_of(solver->terms, BUDGET_SMT_FAILURES))
        return ANSWER_UNKNOWN;
    const size_t start = solver_effort(solver);
    const Answer answer = search(solver, conditions);
    *failures = answer == ANSWER_UNKNOWN ? *failures + 1 : 0;
    if (solver_effort(solver) <= solver->effort_limit && !pattern.has_table)
        memo_store(&solver->store->memo, solver->terms, NULL, pattern,
                   (Recollection){answer, solver_effort(solver) - start}, NULL);
    return answer;
}
