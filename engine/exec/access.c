#include "engine/exec/access.h"

#include "engine/memory/memory.h"
#include "engine/memory/state.h"
#include "engine/trace/value.h"

// Registration pins whole pages, and where the object starts in its first page is not known.
static void find_mapping(Machine *machine, Region *region)
{
    enum { PAGE_BYTES = 4096 };
    Terms *terms = machine->terms;
    const Object *object = region->object;
    region->unmapped = region->unregistered = object && object->space == SPACE_HOST ? terms->one : terms->zero;
    if (!object || !object->storage->registered[0])
        return;
    Term *first = ghost_get(machine->world, object->storage->registered[0]),
         *past = ghost_get(machine->world, object->storage->registered[1]);
    Term *end = term_add(terms, region->offset, region->bytes), *is_none = term_le(terms, past, first);
    region->unregistered = term_or(terms, term_lt(terms, region->offset, first), term_lt(terms, past, end));
    region->unmapped = term_or(terms, is_none,
                               term_or(terms, term_le(terms, term_plus(terms, region->offset, PAGE_BYTES), first),
                                       term_le(terms, term_plus(terms, past, PAGE_BYTES), end)));
}

// Two tests of one unknown thing may agree, so the path may rule this target out although no term shows it.
static bool is_guess(Machine *machine, const Target *target, Value pointer)
{
    if (!target->object || !(target->when->depends & ~SYMBOLS_KNOWN) ||
        term_is_true(state_decide(machine->world, target->when)))
        return false;
    Targets targets;
    pointer_targets(machine->world, pointer, &targets);
    for (size_t i = 0; i < targets.count; i++) {
        const Object *other = targets.items[i].object;
        if (other && other->size && (other->space != target->object->space || other->size != target->object->size))
            return !machine_proves(machine, target->when);
    }
    return false;
}

Region access_region(Machine *machine, const Target *target, Value pointer, Term *bytes)
{
    Terms *terms = machine->terms;
    const Storage *storage = target->object ? target->object->storage : &(Storage){0};
    Region region = {.object = target->object,
                     .offset = target->offset,
                     .bytes = bytes,
                     .freed = storage->has_ended ? terms->one
                              : storage->freed   ? term_truth(terms, ghost_get(machine->world, storage->freed))
                                                 : terms->zero,
                     .has_unseen_writes = target->object && target->object->has_unseen_writes,
                     .is_guess = is_guess(machine, target, pointer),
                     .marks = pointer.marks};
    find_mapping(machine, &region);
    return region;
}

Event *access_event(Machine *machine, EventKind kind, const IrNode *node, const Target *target, Value pointer,
                    Term *bytes)
{
    const Region region = access_region(machine, target, pointer, bytes);
    Event *event = machine_emit(machine, kind, node);
    event->path = term_and(machine->terms, event->path, target->when);
    event->region = region;
    event->points_there = target->when;
    return event;
}

static bool is_of_interest(const Machine *machine, const Access *access, const Target *target)
{
    const Object *object = target->object;
    if (!machine->thread)
        return object && (object->space == SPACE_HOST ? object->storage->registered[0] != NULL
                                                      : object->space == SPACE_MANAGED ||
                                                            (object->space != SPACE_UNKNOWN && !object->is_variable));
    if (!object || object->space != SPACE_LOCAL || !object->size || access->node->flags & IR_ACCESS ||
        access->pointer.marks->unset || access->extent || object->storage->has_ended)
        return true;
    return !interval_within(target->offset->range, (Interval){0, object->size->range.low - access->bytes});
}

static bool reads_back(Machine *machine, const Access *access, const Target *target)
{
    const Content *copied =
        !machine->thread && access->reads && target->object ? target->object->storage->read_back : NULL;
    return copied && copied == state_content(machine->world, target->object);
}

static void add_phases(Machine *machine, Event *event)
{
    event->phase = ghost_get(machine->world, machine->thread->phase);
    event->grid_phase = ghost_get(machine->world, machine->thread->grid_phase);
    event->warp_phase = ghost_get(machine->world, machine->thread->warp_phase);
}

void access_emit(Machine *machine, const Access *access)
{
    if (machine->world->probing || !machine_is_live(machine))
        return;
    Targets targets;
    pointer_targets(machine->world, access->pointer, &targets);
    for (size_t i = 0; i < targets.count; i++) {
        const Target *target = &targets.items[i];
        const bool is_plain = is_of_interest(machine, access, target);
        if (!is_plain && !reads_back(machine, access, target))
            continue;
        Event *event =
            access_event(machine, is_plain ? EVENT_ACCESS : EVENT_READ_BACK, access->node, target, access->pointer,
                         access->extent ? access->extent : term_constant(machine->terms, access->bytes));
        event->region.node = access->address;
        event->reads = access->reads;
        event->writes = access->writes;
        event->is_atomic = access->is_atomic || (target->object && target->object->storage->is_remote);
        event->stored = access->stored;
        event->stray = access->stray;
        event->alignment_bytes = access->alignment_bytes;
        if (machine->thread && target->object && target->object->space != SPACE_LOCAL)
            add_phases(machine, event);
    }
}

void access_note_loaded(Machine *machine, const IrNode *node, size_t first_event, Term *value)
{
    for (size_t i = first_event; i < machine->events.count; i++)
        if (machine->events.items[i].site.node == node)
            machine->events.items[i].loaded = value;
}

void access_emit_unknown(Machine *machine, const IrNode *node)
{
    if (machine->world->probing || !machine_is_live(machine))
        return;
    Terms *terms = machine->terms;
    access_event(machine, EVENT_ACCESS, node, &(Target){NULL, terms->one, terms->zero}, value_nothing(terms),
                 terms->zero)
        ->is_opaque = true;
}

// After a wait, other threads' writes are visible.
static void forget_others(Machine *machine)
{
    const Thread *thread = machine->thread;
    for (size_t i = 0; i < thread->shared.count; i++)
        memory_forget(machine->world, thread->shared.items[i], INTERVAL_ALL);
    for (size_t i = 0; i < thread->sharing.written.count; i++)
        memory_forget(machine->world, thread->sharing.written.items[i].object, thread->sharing.written.items[i].bytes);
}

static Event *advance(Machine *machine, EventKind kind, const IrNode *node, Object *counter, Term *amount)
{
    Event *event = machine_emit(machine, kind, node);
    add_phases(machine, event);
    ghost_set(machine->world, counter, term_add(machine->terms, ghost_get(machine->world, counter), amount));
    forget_others(machine);
    return event;
}

void sync_block(Machine *machine, const IrNode *node)
{
    if (machine->thread)
        advance(machine, EVENT_BARRIER, node, machine->thread->phase, machine->terms->one);
}

void sync_grid(Machine *machine, const IrNode *node)
{
    if (!machine->thread)
        return;
    Object *counter = machine->thread->grid_phase;
    advance(machine, EVENT_BARRIER, node, machine->thread->phase, machine->terms->one)->spans_blocks = true;
    ghost_set(machine->world, counter, term_plus(machine->terms, ghost_get(machine->world, counter), 1));
}

// Whether the mask names the launch's peer lane. One that is not known may name it, which errs towards no race.
static Term *names_peer(Machine *machine, Term *mask, int *cases_left)
{
    Terms *terms = machine->terms;
    Launch *launch = machine->thread->launch;
    if (!term_is_constant(mask)) {
        TermList choices = {0};
        term_collect(terms, mask, TERM_CHOICE, SYMBOL_ANY, &choices);
        if (!choices.count || mask->depends & ~SYMBOLS_KNOWN || --*cases_left < 0)
            return terms->one;
        Term *choice = choices.items[choices.count - 1];
        Term *then = names_peer(machine, term_replace(terms, mask, choice, choice->operands[1]), cases_left);
        return term_choice(terms, choice->operands[0], then,
                           names_peer(machine, term_replace(terms, mask, choice, choice->operands[2]), cases_left));
    }
    const uint32_t lanes = (uint32_t)mask->constant;
    if (!lanes || lanes == UINT32_MAX)
        return lanes ? terms->one : terms->zero;
    if (!launch->peer_lane)
        launch->peer_lane = term_variable(terms, SYMBOL_THREAD, (Interval){0, GPU_WARP_THREADS - 1}, NULL);
    Term *named = terms->zero;
    for (int first = 0, end = 0; first < GPU_WARP_THREADS; first = ++end) {
        while (end < GPU_WARP_THREADS && lanes >> end & 1)
            end++;
        if (first < end)
            named = term_or(terms, named, term_within(terms, launch->peer_lane, (Interval){first, end - 1}));
    }
    return named;
}

void sync_warp(Machine *machine, const IrNode *node, Term *mask)
{
    int cases_left = 2 * GPU_WARP_THREADS;
    if (machine->thread)
        advance(machine, EVENT_EXCHANGE, node, machine->thread->warp_phase, names_peer(machine, mask, &cases_left));
}

void sync_opaque(Machine *machine, const IrNode *node, bool is_uniform)
{
    if (!machine->thread)
        return;
    Terms *terms = machine->terms;
    const TermList *context = is_uniform ? &machine->world->iterations : &terms->context;
    Symbol *waits = symbol_new(terms, SYMBOL_UNKNOWN, (Interval){0, INT16_MAX}, "synchronisation that is not modelled");
    Event *event = advance(machine, EVENT_EXCHANGE, node, machine->thread->phase,
                           term_apply(terms, waits, context->items, context->count));
    event->is_opaque = event->spans_blocks = true;
}

void sync_within_block(Machine *machine, const IrNode *node)
{
    sync_opaque(machine, node, true);
    if (machine->thread)
        machine->events.items[machine->events.count - 1].spans_blocks = false;
}
