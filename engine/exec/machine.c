#include "engine/exec/machine.h"

#include "engine/budget.h"
#include "engine/memory/object.h"
#include "engine/memory/state.h"

enum { STEPS_PER_PROOF = 100 };

const char machine_kernel_spent[] = "the budget of steps for one kernel was spent";

Site machine_site(const Machine *machine, const IrNode *node)
{
    const Call *call = machine->frame ? machine->frame->call : NULL;
    return (Site){node, node && node->at.file ? node->at : call ? call->at : (Range){0}, call};
}

Event *machine_emit(Machine *machine, EventKind kind, const IrNode *node)
{
    const Event *last = machine->events.count ? &machine->events.items[machine->events.count - 1] : NULL;
    const size_t depth = machine->world->iterations.count;
    Term *const *iterations = NULL;
    if (depth && last && last->iteration_count == depth &&
        last->iterations[depth - 1] == machine->world->iterations.items[depth - 1])
        iterations = last->iterations;
    else if (depth)
        iterations = (Term *const *)arena_copy(machine->arena, (const void *)machine->world->iterations.items,
                                               depth * sizeof(Term *));
    LIST_PUSH(machine->arena, machine->events,
              (Event){.kind = kind,
                      .site = machine_site(machine, node),
                      .launch = machine->thread ? machine->thread->launch : NULL,
                      .on_device = machine->thread != NULL,
                      .path = machine->world->probing ? machine->terms->one : state_condition(machine->world),
                      .iterations = iterations,
                      .iteration_count = depth});
    return &machine->events.items[machine->events.count - 1];
}

bool machine_proves(Machine *machine, Term *condition)
{
    if (term_is_constant(condition))
        return term_is_true(condition);
    machine->world->steps += STEPS_PER_PROOF;
    return solver_refutes_at_a_glance(machine->solver, state_condition(machine->world),
                                      term_not(machine->terms, condition));
}

bool machine_is_spent(const Machine *machine)
{
    const World *world = machine->world;
    const size_t limit = machine->thread ? machine->budget.kernel_deadline : machine->budget.step_limit;
    return world->steps > limit ||
           solver_effort(machine->solver) > (machine->thread ? machine->budget.kernel_effort_limit
                                                             : 2 * budget_of(machine->terms, BUDGET_JOB_EFFORT)) ||
           machine->arena->total_bytes >> 20 > BUDGET_JOB_MEGABYTES || world->objects.count > BUDGET_OBJECTS / 2;
}

bool machine_is_hurried(const Machine *machine)
{
    return machine->thread ? machine->thread->is_hurried
                           : (machine->world->steps > machine->budget.hurry_limit ||
                              solver_effort(machine->solver) > budget_of(machine->terms, BUDGET_JOB_EFFORT) * 3 / 2 ||
                              machine->arena->total_bytes >> 20 > BUDGET_JOB_MEGABYTES / 2);
}

void machine_open(Machine *machine, Routine *routine, const char *why)
{
    const bool on_device = machine->thread;
    if (!routine->function->body || routine->library.model)
        return;
    for (size_t i = 0; i < machine->openings.count; i++)
        if (machine->openings.items[i].routine == routine && machine->openings.items[i].on_device == on_device)
            return;
    LIST_PUSH(machine->arena, machine->openings, (Opening){routine, why, on_device});
}

void machine_cut(Machine *machine, const IrNode *node, const char *what)
{
    if (machine->thread)
        machine->thread->launch->is_complete = false;
    for (size_t i = 0; i < machine->budget.cuts.count; i++)
        if (machine->budget.cuts.items[i].what == what)
            return;
    LIST_PUSH(machine->arena, machine->budget.cuts, (Cut){machine_site(machine, node).at, what});
}

void machine_name(Machine *machine, Value value, const char *text)
{
    const Object *object = pointer_object(machine->world, value);
    const Term *term = object && object->storage->behind && term_is_false(value.bits) ? object->exists : value.bits;
    const bool is_opaque = term->kind == TERM_SYMBOL || term->kind == TERM_REAL || (object && term == object->exists) ||
                           (!machine->thread && term->kind != TERM_SUM && term->kind != TERM_PRODUCT &&
                            term->kind != TERM_WRAP && term->depends & SYMBOL_UNKNOWN);
    if (!text || !is_opaque || term->depends & (SYMBOL_THREAD | SYMBOL_BLOCK) ||
        (machine->frame && machine->frame->routine->function->is_system))
        return;
    // A loop's counter has no one value.
    if (term->depends == SYMBOL_ITERATION)
        return;
    Name *name = map_get(&machine->names, term);
    if (!name)
        map_put(machine->arena, &machine->names, term, name = ARENA_NEW(machine->arena, Name));
    if (!name->text || machine->call_depth < name->call_depth)
        *name = (Name){text, machine->call_depth};
}

void machine_blame(Machine *machine, const IrNode *node)
{
    if (node && node->at.file)
        machine->terms->cause = &node->at;
    else if (machine->frame)
        machine->terms->cause = &machine->frame->call->at;
}
