#include "engine/exec/narrow.h"

#include "engine/memory/state.h"
#include "engine/term/halving.h"

enum { MOST_CHOICES = 128, MOST_PROOFS = 3, EVALUATIONS = 300, EVALUATIONS_PER_STEP = 4 };

typedef struct {
    Machine *machine;
    int choices_left, proofs_left;
} Narrowing;

static bool is_datum(const Term *term)
{
    term = term->kind == TERM_WRAP ? term->operands[0] : term;
    return term->kind == TERM_SYMBOL && term_symbol_kind(term) & (SYMBOL_DATA | SYMBOL_UNKNOWN) && !term->symbol->table;
}

static bool is_never(Machine *machine, Term *condition)
{
    if (machine_proves(machine, term_not(machine->terms, condition)))
        return true;
    if (condition->depends & ~(SYMBOL_THREAD | SYMBOL_BLOCK | SYMBOL_ITERATION))
        return false;
    machine->world->steps += EVALUATIONS / EVALUATIONS_PER_STEP;
    return halving_refutes(machine->terms, state_condition(machine->world), condition, EVALUATIONS);
}

// NULL when nothing is left. `picked` is when the whole value is this term.
static Term *narrow(Narrowing *narrowing, Term *term, Term *picked)
{
    Terms *terms = narrowing->machine->terms;
    if (is_datum(term))
        return narrowing->proofs_left-- > 0 && is_never(narrowing->machine, picked) ? NULL : term;
    if (term->kind != TERM_CHOICE || !(term->depends & (SYMBOL_DATA | SYMBOL_UNKNOWN)) ||
        narrowing->choices_left-- <= 0 || narrowing->proofs_left <= 0)
        return term;
    Term *condition = term->operands[0];
    Term *then = narrow(narrowing, term->operands[1], term_and(terms, picked, condition));
    Term *otherwise = narrow(narrowing, term->operands[2], term_and(terms, picked, term_not(terms, condition)));
    return !then ? otherwise : !otherwise ? then : term_choice(terms, condition, then, otherwise);
}

Value narrow_to_known(Machine *machine, Value value)
{
    Term *known = narrow(&(Narrowing){machine, MOST_CHOICES, MOST_PROOFS}, value.bits, machine->terms->one);
    value.bits = known ? known : value.bits;
    return value;
}
