#include "engine/memory/object.h"

#include "engine/trace/value.h"

Object *object_new(World *world, Space space, Term *size, Site made)
{
    // Ids 0 and 1 stay unused: a choice between them would simplify into a condition.
    while (world->objects.count < 2)
        LIST_PUSH(world->arena, world->objects, NULL);
    Object *object = ARENA_NEW(world->arena, Object);
    *object = (Object){.space = space,
                       .size = size,
                       .made = made,
                       .size_argument = value_nothing(world->terms),
                       .exists = world->terms->one,
                       .id = (uint32_t)world->objects.count,
                       .storage = ARENA_NEW(world->arena, Storage)};
    LIST_PUSH(world->arena, world->objects, object);
    return object;
}

static Object *ancient_object(World *world, const void *key, Space space, Term *size)
{
    Object *object = object_new(world, space, size, (Site){0});
    object->storage->is_ancient = true;
    map_put(world->arena, &world->known_objects, key, object);
    return object;
}

Object *object_behind(World *world, Term *symbol)
{
    Object *object = map_get(&world->known_objects, symbol);
    if (!object) {
        object = ancient_object(world, symbol, SPACE_UNKNOWN, NULL);
        object->exists = term_truth(world->terms, symbol);
        object->storage->is_wild = symbol->depends & SYMBOL_UNKNOWN;
        object->storage->behind = symbol;
    }
    return object;
}

Object *object_of_routine(World *world, Routine *routine)
{
    Object *object = map_get(&world->known_objects, routine);
    if (!object) {
        object = ancient_object(world, routine, SPACE_UNKNOWN, NULL);
        object->storage->routine = routine;
        object->storage->is_const = true;
    }
    return object;
}

Object *object_of_literal(World *world, const IrNode *string)
{
    Object *object = map_get(&world->known_objects, string);
    if (!object) {
        object = ancient_object(world, string, SPACE_UNKNOWN, term_constant(world->terms, string->number));
        object->storage->text = string->text;
        object->storage->is_const = true;
    }
    return object;
}

TermList world_block_context(World *world)
{
    const TermList *context = &world->terms->context;
    TermList kept = {0};
    for (size_t i = 0; i < context->count; i++)
        if (!(context->items[i]->depends & SYMBOL_THREAD))
            LIST_PUSH(world->arena, kept, context->items[i]);
    return kept;
}

bool object_is_private(const World *world, const Object *object)
{
    return !world->sharing || object->space == SPACE_LOCAL ||
           (object->space == SPACE_HEAP && !object->storage->is_parked) || object->storage->is_ghost;
}

bool object_is_parameter(const Object *object)
{
    const Term *pointer = object ? object->storage->behind : NULL;
    return pointer && pointer->depends == SYMBOL_OPEN && !object_may_alias(object);
}

bool object_may_alias(const Object *object)
{
    const Term *pointer = object->storage->behind;
    return object->storage->is_wild || (pointer && pointer->kind == TERM_SYMBOL && pointer->symbol->may_alias);
}

void object_escape(World *world, Object *object)
{
    if (object && object->space == SPACE_UNKNOWN && world->sharing)
        world->sharing->passes_on_unknown = true;
    if (!object || object->has_escaped)
        return;
    object->has_escaped = true;
    if (!object->storage->is_const && object->space != SPACE_UNKNOWN)
        LIST_PUSH(world->arena, world->escaped, object);
    for (size_t i = 0; i < object->storage->links.count; i++)
        object_escape(world, object->storage->links.items[i].target);
}

void object_link(World *world, Object *holder, Interval bytes, Value value)
{
    if (term_is_false(value.object))
        return;
    Targets targets;
    pointer_targets(world, value, &targets);
    Storage *storage = holder->storage;
    for (size_t i = 0; i < targets.count; i++) {
        Object *target = targets.items[i].object;
        if (!target)
            continue;
        if (world->sharing && holder->space == SPACE_SHARED && target->space == SPACE_HEAP && !holder->has_escaped) {
            target->storage->is_parked = true;
            LIST_PUSH(world->arena, world->sharing->parked, target);
            continue;
        }
        // Other threads and later kernels can find it there.
        if (holder->has_escaped || object_may_alias(holder) || !object_is_private(world, holder))
            object_escape(world, target);
        Link *last = storage->links.count ? &storage->links.items[storage->links.count - 1] : NULL;
        if (last && last->target == target)
            last->bytes = interval_hull(last->bytes, bytes);
        else
            LIST_PUSH(world->arena, storage->links, (Link){target, bytes});
    }
}

Object *pointer_object(const World *world, Value pointer)
{
    const Term *id = pointer.object;
    return term_is_constant(id) && id->constant > 0 && id->constant < world->objects.count
               ? world->objects.items[(size_t)id->constant]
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

static void add_targets(World *world, Term *id, Term *when, Term *offset, Targets *out)
{
    Terms *terms = world->terms;
    if (term_is_false(when))
        return;
    if (id->kind == TERM_CHOICE) {
        Term *condition = id->operands[0];
        world->steps += when->count + 4;
        for (size_t side = 1; side <= 2; side++) {
            Term *narrowed =
                offset->kind == TERM_CHOICE && offset->operands[0] == condition ? offset->operands[side] : offset;
            Term *taken = term_and(terms, when, side == 1 ? condition : term_not(terms, condition));
            add_targets(world, id->operands[side], taken, narrowed, out);
        }
        return;
    }
    Object *object = pointer_object(world, (Value){.object = id});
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

static void escape_choices(World *world, Term *id, uint32_t stamp)
{
    if (id->visit_stamp == stamp)
        return;
    id->visit_stamp = stamp;
    for (size_t side = 1; id->kind == TERM_CHOICE && side <= 2; side++)
        escape_choices(world, id->operands[side], stamp);
    object_escape(world, pointer_object(world, (Value){.object = id}));
}

void pointer_targets(World *world, Value pointer, Targets *out)
{
    Terms *terms = world->terms;
    out->count = 0;
    if (count_leaves(pointer.object, BUDGET_POINTER_TARGETS) <= BUDGET_POINTER_TARGETS)
        add_targets(world, pointer.object, terms->one, pointer.bits, out);
    if (out->count)
        return;
    escape_choices(world, pointer.object, ++terms->stamp);
    const Value lost = value_unknown(world, TYPE_POINTER, SYMBOL_UNKNOWN, "a pointer with too many targets");
    out->items[0] = (Target){pointer_object(world, lost), terms->one, terms->zero};
    out->count = 1;
}

void pointer_escape(World *world, Value pointer)
{
    escape_choices(world, pointer.object, ++world->terms->stamp);
}

Interval value_symbol_range(IrType type)
{
    return type_range(type.kind == IR_POINTER ? TYPE_BOOL : type);
}

Value value_of_symbol(World *world, IrType type, Term *symbol)
{
    return type.kind == IR_POINTER ? value_address(world->terms, object_behind(world, symbol))
                                   : value_of(world->terms, symbol);
}

Value value_unknown(World *world, IrType type, SymbolKind kind, const char *why)
{
    if (type.kind == IR_VOID)
        return value_nothing(world->terms);
    return value_of_symbol(world, type, term_fresh(world->terms, kind, value_symbol_range(type), why));
}
