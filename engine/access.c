#include "engine/access.h"

#include "engine/memory.h"
#include "engine/value.h"

Region access_region(Machine *machine, const Target *target, Value pointer, Term *bytes)
{
    Terms *terms = machine->terms;
    Object *freed = target->object ? target->object->storage->freed : NULL;
    return (Region){.object = target->object,
                    .offset = target->offset,
                    .bytes = bytes,
                    .freed = freed ? term_truth(terms, ghost_get(machine, freed)) : terms->zero,
                    .marks = pointer.marks};
}

Event *access_event(Machine *machine, EventKind kind, const IrNode *node, const Target *target, Value pointer,
                    Term *bytes)
{
    const Region region = access_region(machine, target, pointer, bytes);
    Event *event = machine_emit(machine, kind, node);
    event->path = term_and(machine->terms, event->path, target->when);
    event->region = region;
    return event;
}

static bool is_of_interest(const Machine *machine, const Access *access, const Target *target)
{
    const Object *object = target->object;
    if (!machine->thread)
        return object && object->space != SPACE_HOST && object->space != SPACE_UNKNOWN && !object->is_variable;
    if (!object || object->space != SPACE_LOCAL || !object->size || access->node->flags & IR_ACCESS ||
        access->pointer.marks->unset)
        return true;
    return !interval_within(target->offset->range, (Interval){0, object->size->range.low - access->bytes});
}

static void add_phases(Machine *machine, Event *event)
{
    event->phase = ghost_get(machine, machine->thread->phase);
    event->warp_phase = ghost_get(machine, machine->thread->warp_phase);
}

void access_emit(Machine *machine, const Access *access)
{
    if (machine->probing || !machine_is_live(machine))
        return;
    Targets targets;
    pointer_targets(machine, access->pointer, &targets);
    for (size_t i = 0; i < targets.count; i++) {
        const Target *target = &targets.items[i];
        if (!is_of_interest(machine, access, target))
            continue;
        Event *event = access_event(machine, EVENT_ACCESS, access->node, target, access->pointer,
                                    term_constant(machine->terms, access->bytes));
        event->region.node = access->address;
        event->reads = access->reads;
        event->writes = access->writes;
        event->is_atomic = access->is_atomic;
        event->stored = access->stored;
        if (machine->thread && target->object && target->object->space == SPACE_SHARED)
            add_phases(machine, event);
    }
}

// After a wait, other threads' writes are visible.
static void forget_others(Machine *machine)
{
    const Thread *thread = machine->thread;
    for (size_t i = 0; i < thread->shared.count; i++)
        memory_forget(machine, thread->shared.items[i], INTERVAL_ALL);
    for (size_t i = 0; i < thread->written.count; i++)
        memory_forget(machine, thread->written.items[i].object, thread->written.items[i].bytes);
}

static Event *advance(Machine *machine, EventKind kind, const IrNode *node, Object *counter, Term *amount)
{
    Event *event = machine_emit(machine, kind, node);
    add_phases(machine, event);
    ghost_set(machine, counter, term_add(machine->terms, ghost_get(machine, counter), amount));
    forget_others(machine);
    return event;
}

void sync_block(Machine *machine, const IrNode *node)
{
    if (machine->thread)
        advance(machine, EVENT_BARRIER, node, machine->thread->phase, machine->terms->one);
}

void sync_warp(Machine *machine, const IrNode *node)
{
    if (machine->thread)
        advance(machine, EVENT_EXCHANGE, node, machine->thread->warp_phase, machine->terms->one);
}

void sync_opaque(Machine *machine, const IrNode *node, bool is_uniform)
{
    if (!machine->thread)
        return;
    Terms *terms = machine->terms;
    const TermList *context = is_uniform ? &machine->iterations : &terms->context;
    Symbol *waits = symbol_new(terms, SYMBOL_UNKNOWN, (Interval){0, INT16_MAX}, "synchronisation that is not modelled");
    advance(machine, EVENT_EXCHANGE, node, machine->thread->phase,
            term_apply(terms, waits, context->items, context->count))
        ->is_opaque = true;
}
