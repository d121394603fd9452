// Applies a function's summary to memory.
#include "engine/exec/global.h"
#include "engine/exec/havoc.h"
#include "engine/memory/memory.h"
#include "engine/memory/reach.h"
#include "engine/program/effects.h"

// A place in the present state. `bytes` is NULL for the whole object.
typedef struct {
    Value pointer;
    Term *bytes;
    Objects beyond;
    Value holder; // where the pointer was loaded from, if it was
} Found;

static Found find(Machine *machine, const Place *place, const Value *arguments, size_t count)
{
    Terms *terms = machine->terms;
    Found found = {.pointer = place->variable       ? value_address(terms, object_of_variable(machine, place->variable))
                              : place->slot < count ? arguments[place->slot]
                                                    : value_nothing(terms)};
    for (size_t i = 0; i < place->load_count && !term_is_false(found.pointer.object); i++) {
        found.holder = value_offset(terms, found.pointer, place->loads[i]);
        found.pointer = memory_load(machine->world, found.holder, TYPE_POINTER);
    }
    if (place->bytes.low > -INT64_MAX) {
        found.pointer = value_offset(terms, found.pointer, place->bytes.low);
        found.bytes = term_constant(terms, wide_min(place->bytes.high - place->bytes.low + 1, INT64_MAX));
    }
    if (place->is_beyond) {
        found.beyond = memory_beyond(machine->world, found.pointer, found.bytes, SIZE_MAX);
        found.pointer = value_nothing(terms);
    }
    machine->world->steps++;
    return found;
}

static Found *find_all(Machine *machine, Places places, const Value *arguments, size_t count)
{
    Found *found = ARENA_ARRAY(machine->arena, Found, places.count);
    for (size_t i = 0; i < places.count; i++)
        found[i] = find(machine, &places.items[i], arguments, count);
    return found;
}

static void forget(Machine *machine, const Found *found, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        memory_forget_all(machine->world, found[i].beyond);
        memory_forget_at(machine->world, found[i].pointer, found[i].bytes);
    }
}

// A pointer that has been forgotten, as at the head of a loop, may be any that was ever stored in its place.
static void release(Machine *machine, const Found *found)
{
    World *world = machine->world;
    memory_may_release(world, found->pointer);
    Objects more = found->beyond;
    const Object *object = pointer_object(world, found->pointer);
    if (found->holder.object && !term_is_false(found->pointer.object) && (!object || object_may_alias(object)))
        more = memory_beyond(world, found->holder, term_constant(machine->terms, TYPE_POINTER.size_bytes), 1);
    for (size_t i = 0; i < more.count; i++)
        memory_release(world, more.items[i], NULL);
}

static void havoc_variables(Machine *machine)
{
    World *world = machine->world;
    const Variables *variables = machine_known_variables(machine);
    for (size_t i = 0; i < variables->count; i++) {
        Variable *variable = variables->items[i];
        const IrGlobal *global = variable->global;
        if (global->is_const || global->storage >= IR_IN_SHARED ||
            (machine->thread && global->storage != IR_IN_DEVICE && global->storage != IR_IN_MANAGED))
            continue;
        const Value address = value_address(machine->terms, object_of_variable(machine, variable));
        const Found found = {.pointer = address, .beyond = memory_beyond(world, address, NULL, SIZE_MAX)};
        pointer_escape(world, address);
        for (size_t j = 0; j < found.beyond.count; j++) {
            memory_release(world, found.beyond.items[j], NULL);
            object_escape(world, found.beyond.items[j]);
        }
        world->suspecting++;
        forget(machine, &found, 1);
        world->suspecting--;
        world->steps++;
    }
}

void havoc_effects(Machine *machine, Routine *routine, const Value *arguments, size_t count)
{
    World *world = machine->world;
    const Effects *effects = routine_effects(machine->program, routine);
    const Found *written = find_all(machine, effects->written, arguments, count),
                *released = find_all(machine, effects->released, arguments, count),
                *kept = find_all(machine, effects->kept, arguments, count),
                *returned = find_all(machine, effects->returned, arguments, count);
    for (size_t i = 0; i < effects->released.count; i++)
        release(machine, &released[i]);
    for (size_t i = 0; i < effects->kept.count + effects->returned.count; i++) {
        const Found *address = i < effects->kept.count ? &kept[i] : &returned[i - effects->kept.count];
        pointer_escape(world, address->pointer);
        for (size_t j = 0; j < address->beyond.count; j++)
            object_escape(world, address->beyond.items[j]);
    }
    forget(machine, written, effects->written.count);
    // It may write through an address that it has stored itself, where the summary names what was there before.
    for (size_t i = 0; i < effects->written.count; i++) {
        const Place *place = &effects->written.items[i];
        if (place->load_count && !place->is_beyond && effects->kept.count &&
            find(machine, place, arguments, count).pointer.object != written[i].pointer.object) {
            for (size_t j = 0; j < effects->kept.count; j++) {
                memory_forget_all(world, kept[j].beyond);
                memory_forget_at(world, kept[j].pointer, NULL);
            }
            break;
        }
    }
    if (effects->is_vast)
        havoc_variables(machine);
    if (effects->calls_unseen) {
        havoc_globals(machine);
        havoc_loans(machine, "");
    }
    if (effects->sets_device)
        havoc_device(machine);
    for (size_t i = 0; effects->resets_device && i < world->objects.count; i++)
        if (world->objects.items[i] && world->objects.items[i]->device)
            memory_release(world, world->objects.items[i], NULL);
    machine->throws++;
}
