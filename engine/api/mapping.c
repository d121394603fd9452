// Which memory a kernel can reach: registering the host's, and asking where a pointer points.
#include "engine/api/api.h"
#include "engine/memory/memory.h"

enum { FIRST, PAST };

// Several ranges of one object count as all that lies between them.
static Value register_host(Machine *machine, const ApiCall *call)
{
    World *world = machine->world;
    Terms *terms = machine->terms;
    Targets targets;
    pointer_targets(world, api_argument(machine, call, 0), &targets);
    for (size_t i = 0; i < targets.count; i++) {
        const Target *target = &targets.items[i];
        Object **ghosts = target->object ? target->object->storage->registered : NULL;
        for (size_t end = FIRST; end <= PAST && ghosts && !ghosts[end]; end++) {
            ghosts[end] = object_ghost(world, terms->zero);
            ghosts[end]->storage->is_ancient = true;
        }
        if (!ghosts)
            continue;
        Term *first = ghost_get(world, ghosts[FIRST]), *past = ghost_get(world, ghosts[PAST]),
             *was_none = term_le(terms, past, first);
        Term *end = term_add(terms, target->offset, api_argument(machine, call, 1).bits);
        ghost_set(world, ghosts[FIRST],
                  term_choice(terms, target->when,
                              term_choice(terms, was_none, target->offset, term_min(terms, first, target->offset)),
                              first));
        ghost_set(world, ghosts[PAST], term_choice(terms, target->when, term_max(terms, past, end), past));
        target->object->storage->registrations += !world->probing;
    }
    return api_success(machine, call);
}

static Value unregister_host(Machine *machine, const ApiCall *call)
{
    Terms *terms = machine->terms;
    Targets targets;
    pointer_targets(machine->world, api_argument(machine, call, 0), &targets);
    for (size_t i = 0; i < targets.count; i++) {
        Storage *storage = targets.items[i].object ? targets.items[i].object->storage : NULL;
        if (!storage || !storage->registered[PAST])
            continue;
        Term *left = storage->registrations > 1
                         ? term_fresh(terms, SYMBOL_UNKNOWN, (Interval){0, INT64_MAX}, "which part is still registered")
                         : terms->zero;
        ghost_set(
            machine->world, storage->registered[PAST],
            term_choice(terms, targets.items[i].when, left, ghost_get(machine->world, storage->registered[PAST])));
    }
    return api_success(machine, call);
}

static Value mapped_pointer(Machine *machine, const ApiCall *call)
{
    api_put(machine, call, api_argument(machine, call, 0), TYPE_POINTER, api_argument(machine, call, 1));
    return api_success(machine, call);
}

// A cudaMemoryType; NULL when it is not known.
static Term *memory_type(Machine *machine, const Object *object)
{
    enum { UNREGISTERED, HOST, DEVICE, MANAGED };
    const Space space = object ? object->space : SPACE_HOST;
    if (space == SPACE_UNKNOWN || (object && object->storage->registered[PAST]))
        return NULL;
    return term_constant(machine->terms, space == SPACE_HOST      ? UNREGISTERED
                                         : space == SPACE_PINNED  ? HOST
                                         : space == SPACE_MANAGED ? MANAGED
                                                                  : DEVICE);
}

static Value pointer_attributes(Machine *machine, const ApiCall *call)
{
    Terms *terms = machine->terms;
    const Value result = api_argument(machine, call, 0);
    const IrFunction *function = call->routine->function;
    memory_forget_at(machine->world, result,
                     function->parameter_count ? term_constant(terms, function->slots[0].element_bytes) : NULL);
    Targets targets;
    pointer_targets(machine->world, api_argument(machine, call, 1), &targets);
    Term *type = NULL;
    for (size_t i = 0; i < targets.count; i++) {
        Term *here = memory_type(machine, targets.items[i].object);
        here = here ? here : term_fresh(terms, SYMBOL_UNKNOWN, (Interval){0, 3}, "where a pointer points");
        type = type ? term_choice(terms, targets.items[i].when, here, type) : here;
    }
    api_put(machine, call, result, TYPE_UNSIGNED, value_of(terms, type));
    return api_success(machine, call);
}

const ApiModel api_mapping[] = {
    API_ROW_WITH("cudaHostRegister", register_host, 0, WRITES_NOTHING),
    API_ROW_WITH("cuMemHostRegister*", register_host, 0, WRITES_NOTHING),
    API_ROW_WITH("cudaHostUnregister", unregister_host, 0, WRITES_NOTHING),
    API_ROW_WITH("cuMemHostUnregister", unregister_host, 0, WRITES_NOTHING),
    API_ROW("cudaHostGetDevicePointer", mapped_pointer, 0),
    API_ROW("cuMemHostGetDevicePointer*", mapped_pointer, 0),
    API_ROW_WITH("cudaPointerGetAttributes", pointer_attributes, 0, ONLY_INFORMS),
    {0},
};
