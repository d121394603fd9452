#include "engine/memory/reach.h"

#include "engine/memory/memory.h"

static void add_linked(World *world, const Object *object, Interval bytes, size_t visit, Objects *found)
{
    for (size_t i = 0; i < object->storage->links.count; i++) {
        const Link link = object->storage->links.items[i];
        if (link.target->storage->visit != visit && intervals_overlap(link.bytes, bytes)) {
            link.target->storage->visit = visit;
            LIST_PUSH(world->arena, *found, link.target);
        }
    }
    world->steps += object->storage->links.count / 4;
}

Objects memory_beyond(World *world, Value pointer, Term *bytes, size_t depth)
{
    Objects found = {0};
    if (term_is_false(pointer.object) || !depth)
        return found;
    Targets targets;
    pointer_targets(world, pointer, &targets);
    const size_t visit = ++world->steps;
    for (size_t i = 0; i < targets.count; i++) {
        const Target *target = &targets.items[i];
        if (target->object)
            add_linked(world, target->object,
                       bytes || pointer.marks->window ? memory_span(pointer.marks, target->offset, bytes)
                                                      : INTERVAL_ALL,
                       visit, &found);
    }
    for (size_t next = 0; --depth && next < found.count;)
        for (const size_t end = found.count; next < end; next++)
            add_linked(world, found.items[next], INTERVAL_ALL, visit, &found);
    world->steps += found.count;
    return found;
}

void memory_forget_all(World *world, Objects objects)
{
    for (size_t i = 0; i < objects.count; i++) {
        objects.items[i]->has_unseen_writes |= !world->probing;
        memory_forget(world, objects.items[i], INTERVAL_ALL);
    }
}

void memory_forget_reachable(World *world, Value pointer, Term *bytes, bool read_only)
{
    memory_forget_all(world, memory_beyond(world, pointer, bytes, SIZE_MAX));
    if (!bytes && !pointer.marks->window)
        pointer.bits = world->terms->zero;
    if (!read_only)
        memory_forget_at(world, pointer, bytes);
}

void memory_release(World *world, Object *object, Term *when)
{
    Terms *terms = world->terms;
    Object *freed = object->storage->freed;
    if (!freed)
        return;
    if (!when || object->storage->stands_for_many)
        when = term_and(terms, when ? when : terms->one,
                        term_fresh(terms, SYMBOL_UNKNOWN, (Interval){0, 1}, "whether a buffer is freed"));
    ghost_set(world, freed, term_or(terms, when, ghost_get(world, freed)));
}

void memory_may_release(World *world, Value pointer)
{
    Targets targets;
    pointer_targets(world, pointer, &targets);
    for (size_t i = 0; i < targets.count; i++)
        if (targets.items[i].object)
            memory_release(world, targets.items[i].object, NULL);
}
