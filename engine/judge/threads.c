#include "engine/judge/threads.h"

enum { WORK_PER_COMBINATION = 8 };

static void bind_twin(Twins *twins, Bindings *bindings, Term *symbol)
{
    Terms *terms = twins->terms;
    if (term_is_constant(symbol))
        return;
    Term *twin = map_get(&twins->by_symbol, symbol);
    if (!twin) {
        twin = term_variable(terms, symbol->symbol->kind, symbol->range, NULL);
        map_put(terms->arena, &twins->by_symbol, symbol, twin);
    }
    LIST_PUSH(terms->arena, *bindings, (Binding){symbol, twin});
}

Term *twin_of(Twins *twins, const Launch *launch, const Event *event, Term *term)
{
    Binding few[8];
    Bindings bindings = {few, 0, COUNT(few)};
    for (size_t axis = 0; axis < 3; axis++)
        bind_twin(twins, &bindings, launch->thread[axis]);
    for (size_t axis = 0; axis < 3 && twins->spans_grid; axis++)
        bind_twin(twins, &bindings, launch->block_index[axis]);
    for (size_t i = launch->outer_iterations; event && i < event->iteration_count; i++)
        bind_twin(twins, &bindings, event->iterations[i]);
    return term_substitute(twins->terms, term, bindings.items, bindings.count);
}

Term *block_threads(Terms *terms, const Launch *launch)
{
    return term_mul(terms, term_mul(terms, launch->block[0].bits, launch->block[1].bits), launch->block[2].bits);
}

Term *thread_rank(Terms *terms, const Launch *launch)
{
    Term *rank = launch->thread[2];
    for (size_t axis = 2; axis--;)
        rank = term_add(terms, term_mul(terms, rank, launch->block[axis].bits), launch->thread[axis]);
    return rank;
}

void sweep_fix(Terms *terms, Sweep *sweep, Term *symbol, int64_t value)
{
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

bool sweep_next(Terms *terms, Sweep *sweep)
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
    terms->work += WORK_PER_COMBINATION;
    terms_assign(terms, sweep->fixed.items, sweep->fixed.count);
    for (size_t i = 0; i < sweep->count; i++)
        term_assign(terms, sweep->symbols[i], sweep->values[i]);
    return true;
}
