#include "engine/exec/global.h"

#include "engine/exec/call.h"
#include "engine/memory/content.h"
#include "engine/memory/object.h"
#include "engine/memory/state.h"
#include "engine/program/effects.h"
#include "engine/trace/value.h"

static Space space_of(const IrGlobal *global)
{
    switch (global->storage) {
    case IR_IN_HOST:
        break;
    case IR_IN_DEVICE:
        return SPACE_GLOBAL;
    case IR_IN_MANAGED:
        return SPACE_MANAGED;
    case IR_IN_CONSTANT:
        return SPACE_CONSTANT;
    case IR_IN_SHARED:
    case IR_IN_DYNAMIC_SHARED:
        return SPACE_SHARED;
    }
    return SPACE_HOST;
}

// Runs the initialiser aside, as if before the entry, and makes what it wrote the initial contents.
static void initialise(Machine *machine, Routine *initialiser)
{
    World *world = machine->world;
    const World outer = *world;
    const TermList context = machine->terms->context;
    Thread *thread = machine->thread;
    Frame *frame = machine->frame;
    const size_t unrolled = machine->loops.unrolled, first_event = machine->events.count,
                 exact_limit = machine->loops.exact_limit;
    machine->terms->context = world->iterations = (TermList){0};
    machine->thread = NULL;
    machine->frame = NULL;
    machine->loops.unrolled = 1;
    machine->loops.exact_limit = 0;
    world->sharing = NULL;
    world->journal = (Writes){0};
    world->journalling = 1;
    state_start(world);
    call_routine(machine, NULL, initialiser, NULL, 0);
    for (size_t i = 0; i < world->journal.count && machine_is_live(machine); i++) {
        Object *object = world->journal.items[i].object;
        content_start(world, object, state_content(world, object));
    }
    for (size_t i = outer.objects.count; i < world->objects.count; i++)
        world->objects.items[i]->storage->is_ancient = true;
    machine->terms->context = context;
    machine->thread = thread;
    machine->frame = frame;
    machine->loops.unrolled = unrolled;
    machine->loops.exact_limit = exact_limit;
    machine->events.count = first_event;
    world->iterations = outer.iterations;
    world->sharing = outer.sharing;
    world->journal = outer.journal;
    world->journalling = outer.journalling;
    world->state = outer.state;
}

bool variable_starts_eagerly(Program *program, const Variable *variable)
{
    Routine *initialiser = variable->initialiser;
    if (!initialiser || variable->global->storage != IR_IN_HOST ||
        !(initialiser->callees.count || initialiser->variables.count > 1))
        return false;
    const Effects *effects = routine_effects(program, initialiser);
    bool changes_others = initialiser->uses_cuda || effects->calls_unseen;
    // One that reads another variable must see it as it is at that point.
    for (size_t i = 0; i < initialiser->variables.count; i++)
        changes_others |= initialiser->variables.items[i] != variable;
    for (size_t i = 0; i < effects->written.count; i++)
        changes_others |= effects->written.items[i].variable != variable;
    return changes_others;
}

Object *object_of_variable(Machine *machine, Variable *variable)
{
    Object *object = map_get(&machine->world->known_objects, variable);
    if (object)
        return object;
    const IrGlobal *global = variable->global;
    object = object_new(machine->world, space_of(global),
                        global->size_bytes >= 0 ? term_constant(machine->terms, global->size_bytes) : NULL,
                        machine_site(machine, NULL));
    object->name = global->name;
    object->made = (Site){.at = global->at};
    object->element_bytes = global->element_bytes;
    object->alignment_bytes = global->alignment_bytes;
    object->is_variable = true;
    object->storage->is_ancient = true;
    object->storage->is_const = global->is_const;
    map_put(machine->arena, &machine->world->known_objects, variable, object);
    LIST_PUSH(machine->arena, machine->used_variables, variable);
    if (global->is_defined && object->space != SPACE_SHARED && (global->is_const || machine->from_main)) {
        content_start(machine->world, object, content_zero(machine->world));
        if (variable->initialiser && !(machine->from_main && variable_starts_eagerly(machine->program, variable)))
            initialise(machine, variable->initialiser);
    }
    return object;
}

// The same variable from the side where it does not live.
static Object *twin_of(Machine *machine, Object *object, Space space)
{
    Object *twin = map_get(&machine->world->known_objects, object);
    if (!twin) {
        twin = object_new(machine->world, space, object->size, machine_site(machine, NULL));
        twin->name = object->name;
        twin->made = object->made;
        twin->element_bytes = object->element_bytes;
        twin->alignment_bytes = object->alignment_bytes;
        twin->is_variable = true;
        twin->is_shadow = space == SPACE_HOST;
        *twin->storage = (Storage){.initial = object->storage->initial,
                                   .is_ancient = true,
                                   .is_const = object->storage->is_const,
                                   .original = object};
        map_put(machine->arena, &machine->world->known_objects, object, twin);
    }
    return twin;
}

static Object *use_shared(Machine *machine, Object *object)
{
    Thread *thread = machine->thread;
    for (size_t i = 0; i < thread->shared.count; i++)
        if (thread->shared.items[i] == object)
            return object;
    LIST_PUSH(machine->arena, thread->shared, object);
    return object;
}

Object *object_of_global(Machine *machine, const IrNode *global)
{
    Variable *variable = program_variable(machine->program, global);
    if (!variable)
        return pointer_object(machine->world,
                              value_unknown(machine->world, TYPE_POINTER, SYMBOL_UNKNOWN, "an undeclared variable"));
    if (machine->thread && variable->global->storage == IR_IN_DYNAMIC_SHARED) {
        Object *buffer = machine->thread->dynamic_shared;
        if (!buffer->name) {
            buffer->name = variable->global->name;
            buffer->made.at = variable->global->at;
            buffer->element_bytes = variable->global->element_bytes;
        }
        return use_shared(machine, buffer);
    }
    Object *object = object_of_variable(machine, variable);
    if (machine->thread && object->space == SPACE_SHARED)
        return use_shared(machine, object);
    // The compiler gives device code its own copy of a host constant.
    if (machine->thread && object->space == SPACE_HOST)
        return twin_of(machine, object, SPACE_CONSTANT);
    // Its initialiser sets the device's variable itself.
    const bool is_initialiser = machine->frame->routine == variable->initialiser;
    if (!machine->thread && !is_initialiser && (object->space == SPACE_GLOBAL || object->space == SPACE_CONSTANT))
        return twin_of(machine, object, SPACE_HOST);
    return object;
}
