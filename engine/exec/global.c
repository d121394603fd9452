// Variables with static storage, made when they are first used.
#include "engine/exec/call.h"
#include "engine/memory/content.h"
#include "engine/memory/object.h"
#include "engine/memory/state.h"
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
    const Machine outer = *machine;
    const TermList context = machine->terms->context;
    const size_t first_object = machine->objects.count;
    machine->terms->context = machine->iterations = (TermList){0};
    machine->thread = NULL;
    machine->frame = NULL;
    machine->journal = (Writes){0};
    machine->journalling = 1;
    machine->unrolled = 1;
    state_start(machine);
    call_routine(machine, NULL, initialiser, NULL, 0);
    for (size_t i = 0; i < machine->journal.count && machine_is_live(machine); i++) {
        Object *object = machine->journal.items[i].object;
        content_start(machine, object, state_content(machine, object));
    }
    for (size_t i = first_object; i < machine->objects.count; i++)
        machine->objects.items[i]->storage->is_ancient = true;
    machine->terms->context = context;
    machine->iterations = outer.iterations;
    machine->thread = outer.thread;
    machine->frame = outer.frame;
    machine->journal = outer.journal;
    machine->journalling = outer.journalling;
    machine->unrolled = outer.unrolled;
    machine->state = outer.state;
    machine->events.count = outer.events.count;
}

Object *object_of_variable(Machine *machine, Variable *variable)
{
    Object *object = map_get(&machine->known_objects, variable);
    if (object)
        return object;
    const IrGlobal *global = variable->global;
    object = object_new(machine, space_of(global),
                        global->size_bytes >= 0 ? term_constant(machine->terms, global->size_bytes) : NULL, NULL);
    object->name = global->name;
    object->made = (Site){.at = global->at};
    object->element_bytes = global->element_bytes;
    object->is_variable = true;
    object->storage->is_ancient = true;
    object->storage->is_const = global->is_const;
    map_put(&machine->arena, &machine->known_objects, variable, object);
    LIST_PUSH(&machine->arena, machine->used_variables, variable);
    if (global->is_defined && object->space != SPACE_SHARED && (global->is_const || machine->from_main)) {
        content_start(machine, object, content_zero(machine));
        if (variable->initialiser)
            initialise(machine, variable->initialiser);
    }
    return object;
}

// The same variable from the side where it does not live.
static Object *twin_of(Machine *machine, Object *object, Space space)
{
    Object *twin = map_get(&machine->known_objects, object);
    if (!twin) {
        twin = object_new(machine, space, object->size, NULL);
        twin->name = object->name;
        twin->made = object->made;
        twin->element_bytes = object->element_bytes;
        twin->is_variable = true;
        twin->is_shadow = space == SPACE_HOST;
        *twin->storage = (Storage){.initial = object->storage->initial,
                                   .is_ancient = true,
                                   .is_const = object->storage->is_const,
                                   .original = object};
        map_put(&machine->arena, &machine->known_objects, object, twin);
    }
    return twin;
}

static Object *use_shared(Machine *machine, Object *object)
{
    Thread *thread = machine->thread;
    for (size_t i = 0; i < thread->shared.count; i++)
        if (thread->shared.items[i] == object)
            return object;
    LIST_PUSH(&machine->arena, thread->shared, object);
    return object;
}

Object *object_of_global(Machine *machine, const IrNode *global)
{
    Variable *variable = program_variable(machine->program, global);
    if (!variable)
        return pointer_object(machine, value_unknown(machine, TYPE_POINTER, SYMBOL_UNKNOWN, "an undeclared variable"));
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
