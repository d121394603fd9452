#include "engine/memory/object.h"

#include "engine/memory/content.h"
#include "engine/trace/value.h"

Object *object_new(Machine *machine, Space space, Term *size, const IrNode *node)
{
    // Ids 0 and 1 stay unused: a choice between them would simplify into a condition.
    while (machine->objects.count < 2)
        LIST_PUSH(&machine->arena, machine->objects, NULL);
    Object *object = ARENA_NEW(&machine->arena, Object);
    *object = (Object){.space = space,
                       .size = size,
                       .made = machine_site(machine, node),
                       .size_argument = value_nothing(machine),
                       .exists = machine->terms->one,
                       .id = (uint32_t)machine->objects.count,
                       .storage = ARENA_NEW(&machine->arena, Storage)};
    LIST_PUSH(&machine->arena, machine->objects, object);
    return object;
}

Object *object_ghost(Machine *machine, Term *value)
{
    Object *ghost = object_new(machine, SPACE_HOST, term_constant(machine->terms, TYPE_LONG.size_bytes), NULL);
    ghost->storage->is_ghost = true;
    content_start(machine, ghost,
                  content_store(machine, NULL, machine->terms->zero, TYPE_LONG, value_of(machine, value)));
    return ghost;
}

static Object *ancient_object(Machine *machine, const void *key, Space space, Term *size)
{
    Object *object = object_new(machine, space, size, NULL);
    object->storage->is_ancient = true;
    map_put(&machine->arena, &machine->known_objects, key, object);
    return object;
}

Object *object_behind(Machine *machine, Term *symbol)
{
    Object *object = map_get(&machine->known_objects, symbol);
    if (!object) {
        object = ancient_object(machine, symbol, SPACE_UNKNOWN, NULL);
        object->exists = term_truth(machine->terms, symbol);
        object->storage->is_wild = symbol->depends & SYMBOL_UNKNOWN;
        content_start(machine, object, content_behind(machine, symbol));
    }
    return object;
}

Object *object_of_routine(Machine *machine, Routine *routine)
{
    Object *object = map_get(&machine->known_objects, routine);
    if (!object) {
        object = ancient_object(machine, routine, SPACE_UNKNOWN, NULL);
        object->storage->routine = routine;
        object->storage->is_const = true;
    }
    return object;
}

Object *object_of_literal(Machine *machine, const IrNode *string)
{
    Object *object = map_get(&machine->known_objects, string);
    if (!object) {
        object = ancient_object(machine, string, SPACE_UNKNOWN, term_constant(machine->terms, string->number));
        object->storage->text = string->text;
        object->storage->is_const = true;
    }
    return object;
}

bool object_is_private(const Machine *machine, const Object *object)
{
    return !machine->thread || object->space == SPACE_LOCAL ||
           (object->space == SPACE_HEAP && !object->storage->is_parked) || object->storage->is_ghost;
}

void object_escape(Machine *machine, Object *object)
{
    if (object && object->space == SPACE_UNKNOWN && machine->thread)
        machine->thread->passes_on_unknown = true;
    if (!object || object->has_escaped)
        return;
    object->has_escaped = true;
    if (!object->storage->is_const && object->space != SPACE_UNKNOWN)
        LIST_PUSH(&machine->arena, machine->escaped, object);
    for (size_t i = 0; i < object->storage->links.count; i++)
        object_escape(machine, object->storage->links.items[i].target);
}

void object_link(Machine *machine, Object *holder, Interval bytes, Value value)
{
    if (term_is_false(value.object))
        return;
    Targets targets;
    pointer_targets(machine, value, &targets);
    Storage *storage = holder->storage;
    for (size_t i = 0; i < targets.count; i++) {
        Object *target = targets.items[i].object;
        if (!target)
            continue;
        if (machine->thread && holder->space == SPACE_SHARED && target->space == SPACE_HEAP && !holder->has_escaped) {
            target->storage->is_parked = true;
            LIST_PUSH(&machine->arena, machine->thread->parked, target);
            continue;
        }
        machine->constants_hold_pointers |= holder->space == SPACE_CONSTANT;
        // Other threads and later kernels can find it there.
        if (holder->has_escaped || !object_is_private(machine, holder))
            object_escape(machine, target);
        Link *last = storage->links.count ? &storage->links.items[storage->links.count - 1] : NULL;
        if (last && last->target == target)
            last->bytes = interval_hull(last->bytes, bytes);
        else
            LIST_PUSH(&machine->arena, storage->links, (Link){target, bytes});
    }
}

Object *pointer_object(const Machine *machine, Value pointer)
{
    const Term *id = pointer.object;
    return term_is_constant(id) && id->constant > 0 && id->constant < machine->objects.count
               ? machine->objects.items[(size_t)id->constant]
               : NULL;
}

// More than `most` when there are too many, or one is no object's id.
static size_t count_leaves(const Term *id, size_t most)
{
    if (id->kind != TERM_CHOICE || !most)
        return term_is_constant(id) ? 1 : most + 1;
    const size_t first = count_leaves(id->operands[1], most - 1);
    return first >= most ? most + 1 : first + count_leaves(id->operands[2], most - first);
}

static void add_targets(Machine *machine, Term *id, Term *when, Term *offset, Targets *out)
{
    Terms *terms = machine->terms;
    if (term_is_false(when))
        return;
    if (id->kind == TERM_CHOICE) {
        Term *condition = id->operands[0];
        machine->steps += when->count + 4;
        for (size_t side = 1; side <= 2; side++) {
            Term *narrowed =
                offset->kind == TERM_CHOICE && offset->operands[0] == condition ? offset->operands[side] : offset;
            Term *taken = term_and(terms, when, side == 1 ? condition : term_not(terms, condition));
            add_targets(machine, id->operands[side], taken, narrowed, out);
        }
        return;
    }
    Object *object = pointer_object(machine, (Value){.object = id});
    if (object)
        object->storage->is_touched = true;
    for (size_t i = 0; i < out->count; i++) {
        Target *same = &out->items[i];
        if (same->object == object) {
            same->offset = term_choice(terms, when, offset, same->offset);
            same->when = term_or(terms, same->when, when);
            return;
        }
    }
    out->items[out->count++] = (Target){object, when, offset};
}

static void escape_choices(Machine *machine, Term *id, uint32_t stamp)
{
    if (id->visit_stamp == stamp)
        return;
    id->visit_stamp = stamp;
    for (size_t side = 1; id->kind == TERM_CHOICE && side <= 2; side++)
        escape_choices(machine, id->operands[side], stamp);
    object_escape(machine, pointer_object(machine, (Value){.object = id}));
}

void pointer_targets(Machine *machine, Value pointer, Targets *out)
{
    Terms *terms = machine->terms;
    out->count = 0;
    if (count_leaves(pointer.object, BUDGET_POINTER_TARGETS) <= BUDGET_POINTER_TARGETS)
        add_targets(machine, pointer.object, terms->one, pointer.bits, out);
    if (out->count)
        return;
    escape_choices(machine, pointer.object, ++terms->stamp);
    const Value lost = value_unknown(machine, TYPE_POINTER, SYMBOL_UNKNOWN, "a pointer with too many targets");
    out->items[0] = (Target){pointer_object(machine, lost), terms->one, terms->zero};
    out->count = 1;
}

void pointer_escape(Machine *machine, Value pointer)
{
    escape_choices(machine, pointer.object, ++machine->terms->stamp);
}
