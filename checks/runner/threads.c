// The other threads of a block: one of them as symbols, or all of them by value.
#include "checks/runner/pass.h"

enum { WORK_PER_COMBINATION = 8 };

static void bind_twin(Pass *pass, Bindings *bindings, Term *symbol)
{
    Terms *terms = pass_terms(pass);
    if (term_is_constant(symbol))
        return;
    Term *twin = map_get(&pass->twins, symbol);
    if (!twin) {
        twin = term_variable(terms, symbol->symbol->kind, symbol->range, NULL);
        map_put(terms->arena, &pass->twins, symbol, twin);
    }
    LIST_PUSH(terms->arena, *bindings, (Binding){symbol, twin});
}

Term *other_thread(Pass *pass, const Launch *launch, const Event *event, Term *term)
{
    Binding few[8];
    Bindings bindings = {few, 0, COUNT(few)};
    for (size_t axis = 0; axis < 3; axis++)
        bind_twin(pass, &bindings, launch->thread[axis]);
    for (size_t i = launch->outer_iterations; event && i < event->iteration_count; i++)
        bind_twin(pass, &bindings, event->iterations[i]);
    return term_substitute(pass_terms(pass), term, bindings.items, bindings.count);
}

Term *launch_block_threads(Pass *pass, const Launch *launch)
{
    Terms *terms = pass_terms(pass);
    return term_mul(terms, term_mul(terms, launch->block[0].bits, launch->block[1].bits), launch->block[2].bits);
}

Term *thread_rank(Pass *pass, const Launch *launch)
{
    Terms *terms = pass_terms(pass);
    Term *rank = launch->thread[2];
    for (size_t axis = 2; axis--;)
        rank = term_add(terms, term_mul(terms, rank, launch->block[axis].bits), launch->thread[axis]);
    return rank;
}

void sweep_fix(Pass *pass, Sweep *sweep, Term *symbol, int64_t value)
{
    Terms *terms = pass_terms(pass);
    LIST_PUSH(terms->arena, sweep->fixed, (Binding){symbol, term_constant(terms, value)});
}

bool sweep_add(Sweep *sweep, Term *symbol)
{
    if (sweep->count == COUNT(sweep->symbols))
        return false;
    if (!term_is_constant(symbol))
        sweep->symbols[sweep->count++] = symbol;
    return true;
}

int64_t sweep_size(const Sweep *sweep)
{
    Wide size = 1;
    for (size_t i = 0; i < sweep->count; i++)
        size = wide_mul(size, sweep->symbols[i]->range.high - sweep->symbols[i]->range.low + 1);
    return (int64_t)wide_min(size, INT32_MAX);
}

bool sweep_next(Pass *pass, Sweep *sweep)
{
    size_t carry = 0;
    while (sweep->has_started && carry < sweep->count && sweep->values[carry] == sweep->symbols[carry]->range.high)
        carry++;
    if (sweep->has_started && carry == sweep->count)
        return sweep->has_started = false;
    if (sweep->has_started)
        sweep->values[carry]++;
    for (size_t i = 0; i < (sweep->has_started ? carry : sweep->count); i++)
        sweep->values[i] = (int64_t)sweep->symbols[i]->range.low;
    sweep->has_started = true;
    pass_terms(pass)->work += WORK_PER_COMBINATION;
    terms_assign(pass_terms(pass), sweep->fixed.items, sweep->fixed.count);
    for (size_t i = 0; i < sweep->count; i++)
        term_assign(pass_terms(pass), sweep->symbols[i], sweep->values[i]);
    return true;
}
