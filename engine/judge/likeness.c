#include "engine/judge/likeness.h"

#include "engine/term/map.h"
#include "engine/term/walk.h"

typedef struct {
    Arena arena;
    Map numbers; // of the terms, symbols and objects met so far
    uint64_t hash;
} Hasher;

static void add_number(Hasher *hasher, uint64_t number)
{
    hasher->hash = (hasher->hash ^ number) * 0x9e3779b97f4a7c15U + 1;
    hasher->hash ^= hasher->hash >> 32;
}

static void add_wide(Hasher *hasher, Wide number)
{
    add_number(hasher, (uint64_t)number);
    add_number(hasher, (uint64_t)(number / ((Wide)1 << 64)));
}

// Adds the thing's place in the order of appearance, and returns whether it is new.
static bool add_identity(Hasher *hasher, const void *thing)
{
    size_t *number = thing ? map_get(&hasher->numbers, thing) : &(size_t){0};
    const bool is_new = !number;
    if (is_new) {
        number = ARENA_ARRAY(&hasher->arena, size_t, 1);
        *number = hasher->numbers.keys.count + 1;
        map_put(&hasher->arena, &hasher->numbers, thing, number);
    }
    add_number(hasher, *number);
    return is_new;
}

static void add_term(Hasher *hasher, const Term *term)
{
    if (!add_identity(hasher, term))
        return;
    add_number(hasher, (uint64_t)term->count << 8 | term->kind);
    add_wide(hasher, term->constant);
    add_wide(hasher, term->range.low);
    add_wide(hasher, term->range.high);
    for (size_t i = 0; i < term->count; i++) {
        add_wide(hasher, term->kind == TERM_SUM ? term->coefficients[i] : 0);
        add_term(hasher, term->operands[i]);
    }
    if (term->kind == TERM_SYMBOL && add_identity(hasher, term->symbol)) {
        add_number(hasher, (uint64_t)term->symbol->kind << 1 | term->symbol->is_trip_count);
        add_number(hasher, (uint64_t)term->symbol->typical);
        add_term(hasher, term->symbol->fact);
    }
}

// Of an access to other memory, only whether and when it writes matters.
static void add_event(Hasher *hasher, const Event *event, Space space)
{
    const Object *object = event->region.object;
    const bool matters = event->phase && (!object || (object->space == SPACE_SHARED) == (space == SPACE_SHARED));
    add_number(hasher, (uintptr_t)event->site.node);
    add_number(hasher, object ? object->space : SPACE_UNKNOWN);
    if (matters || event->writes)
        add_term(hasher, event->thread_path);
    if (!matters)
        return;
    if (add_identity(hasher, object) && object) {
        add_term(hasher, object->size);
        add_number(hasher, object->has_escaped);
    }
    const Term *const parts[] = {event->region.offset, event->region.bytes, event->stored, event->phase,
                                 event->warp_phase};
    for (size_t i = 0; i < COUNT(parts); i++)
        add_term(hasher, parts[i]);
}

static bool shares_symbol(const Hasher *hasher, Terms *terms, Term *term)
{
    const TermList symbols = term_symbols(terms, term, SYMBOL_ANY);
    for (size_t i = 0; i < symbols.count; i++)
        if (map_get(&hasher->numbers, symbols.items[i]->symbol))
            return true;
    return false;
}

uint64_t launch_likeness(Terms *terms, const Launch *launch, Space space)
{
    Hasher hasher = {.hash = (uintptr_t)launch->kernel};
    for (size_t axis = 0; axis < 3; axis++) {
        add_term(&hasher, launch->grid[axis].bits);
        add_term(&hasher, launch->block[axis].bits);
        add_term(&hasher, launch->thread[axis]);
        add_term(&hasher, launch->block_index[axis]);
    }
    for (size_t i = 0; i < launch->event_count; i++)
        add_event(&hasher, &launch->events[i], space);
    for (size_t known = 0; known != hasher.numbers.keys.count;) {
        known = hasher.numbers.keys.count;
        for (size_t i = 0; i < term_conjunct_count(launch->accepted); i++)
            if (shares_symbol(&hasher, terms, term_conjunct(launch->accepted, i)))
                add_term(&hasher, term_conjunct(launch->accepted, i));
    }
    arena_release(&hasher.arena);
    return hasher.hash;
}
