// What the host is presumed to keep to, for the judge to test a finding against.
#include "engine/solve/solver.h"

void solver_presume(Solver *solver, Term *path, Term *condition)
{
    if (!term_is_constant(condition))
        LIST_PUSH(solver->terms->arena, solver->presumptions, (Binding){path, condition});
}

static bool leads_to(Term *earlier, Term *path)
{
    for (size_t i = term_conjunct_count(earlier); i--;)
        if (!term_has_conjunct(path, term_conjunct(earlier, i)))
            return false;
    return true;
}

Term *solver_presumptions(Solver *solver, Term *path)
{
    Term *all = solver->terms->one;
    for (size_t i = 0; i < solver->presumptions.count; i++) {
        const Binding presumption = solver->presumptions.items[i];
        if (!term_has_conjunct(all, presumption.to) && leads_to(presumption.from, path))
            all = term_and(solver->terms, all, presumption.to);
    }
    return all;
}
