#include "engine/memory/state.h"

#include "engine/memory/content.h"
#include "engine/memory/object.h"

enum { TRIE_BITS = 4, TRIE_WIDTH = 1 << TRIE_BITS, TOP_SHIFT = 16, RECENT_CONDITIONS = 64 };

struct Path {
    Path *parent;
    Term *condition;
    Term *all; // made on demand
    size_t depth;
};

// A node of a trie over object ids. One of the current epoch belongs to the current state alone.
typedef struct TrieNode {
    uint32_t epoch;
    void *items[TRIE_WIDTH];
} TrieNode;

void state_start(World *world)
{
    Path *path = ARENA_NEW(world->arena, Path);
    path->condition = path->all = world->terms->one;
    world->state = (State){path, NULL};
    world->epoch++;
}

State state_fork(World *world)
{
    world->epoch++;
    return world->state;
}

Checkpoint state_save(World *world)
{
    return (Checkpoint){state_fork(world), world->scratch.used_bytes};
}

void state_restore(World *world, Checkpoint checkpoint)
{
    world->state = checkpoint.state;
    state_fork(world);
    scratch_rewind(&world->scratch, checkpoint.scratch_bytes);
}

static Term *look_up(const World *world, Term *condition)
{
    const Path *path = world->state.path;
    for (size_t i = 0; path && i < RECENT_CONDITIONS && !term_is_constant(condition); i++, path = path->parent) {
        if (path->condition == condition)
            return world->terms->one;
        if (path->condition == condition->negation)
            return world->terms->zero;
    }
    return condition;
}

Term *state_decide(const World *world, Term *condition)
{
    Terms *terms = world->terms;
    Term *decided = look_up(world, condition), *all = condition->kind == TERM_NOT ? condition->operands[0] : condition;
    if (decided != condition || all->kind != TERM_ALL)
        return decided;
    bool is_true = true;
    for (size_t i = 0; i < all->count && i < RECENT_CONDITIONS; i++) {
        const Term *part = look_up(world, all->operands[i]);
        if (term_is_false(part))
            return all == condition ? terms->zero : terms->one;
        is_true &= term_is_true(part);
    }
    return !is_true || all->count > RECENT_CONDITIONS ? condition : all == condition ? terms->one : terms->zero;
}

Term *state_narrow(const World *world, Term *term)
{
    while (term->kind == TERM_CHOICE) {
        const Term *condition = state_decide(world, term->operands[0]);
        if (!term_is_constant(condition))
            break;
        term = term->operands[condition->constant ? 1 : 2];
    }
    return term;
}

void state_assume(World *world, Term *condition)
{
    condition = term_truth(world->terms, condition);
    for (size_t i = 0; i < term_conjunct_count(condition) && world_is_live(world); i++) {
        Term *conjunct = state_decide(world, term_conjunct(condition, i));
        Path *parent = world->state.path;
        if (term_is_false(conjunct))
            world->state.path = NULL;
        else if (!term_is_true(conjunct))
            world->state.path =
                scratch_copy(&world->scratch, &(Path){parent, conjunct, NULL, parent->depth + 1}, sizeof(Path));
    }
}

void state_focus(World *world, Term *part)
{
    Path *parent = world->state.path;
    world->state.path =
        scratch_copy(&world->scratch, &(Path){parent, world->terms->one, part, parent->depth + 1}, sizeof(Path));
}

// The conditions of `path` after `since`, or after the nearest ancestor that knows its conjunction, with that one.
static Term *conjoin(World *world, Path *path, const Path *since)
{
    Term *few[256];
    Arena scratch = {0};
    TermList parts = {few, 0, COUNT(few)};
    for (; path && path != since; path = path->parent) {
        const bool is_known = !since && path->all;
        LIST_PUSH(&scratch, parts, is_known ? path->all : path->condition);
        if (is_known)
            break;
    }
    Term *all = term_all(world->terms, parts.items, parts.count);
    world->steps += all->count / 4;
    arena_release(&scratch);
    return all;
}

Term *state_condition(World *world)
{
    Path *path = world->state.path;
    if (!path)
        return world->terms->zero;
    if (!path->all)
        path->all = conjoin(world, path, NULL);
    return path->all;
}

Term *path_since(World *world, Path *path, const Path *since)
{
    return path ? conjoin(world, path, since) : world->terms->zero;
}

static Content *initial_content(World *world, Object *object)
{
    if (!object->storage->initial)
        content_start(world, object,
                      object->storage->behind ? content_behind(world, object->storage->behind)
                                              : content_initial(world, object));
    return object->storage->initial;
}

Content *state_content_in(World *world, State state, Object *object)
{
    void *node = state.memory;
    for (int shift = TOP_SHIFT; node && shift >= 0; shift -= TRIE_BITS)
        node = ((TrieNode *)node)->items[object->id >> shift & (TRIE_WIDTH - 1)];
    return node ? node : initial_content(world, object);
}

Content *state_content(World *world, Object *object)
{
    return state_content_in(world, world->state, object);
}

static TrieNode *own(World *world, TrieNode *node)
{
    if (!node || node->epoch != world->epoch) {
        node = scratch_copy(&world->scratch, node ? node : &(TrieNode){0}, sizeof(TrieNode));
        node->epoch = world->epoch;
    }
    return node;
}

void state_set(World *world, const Object *object, Content *content)
{
    TrieNode *node = world->state.memory = own(world, world->state.memory);
    for (int shift = TOP_SHIFT; shift > 0; shift -= TRIE_BITS) {
        void **item = &node->items[object->id >> shift & (TRIE_WIDTH - 1)];
        node = *item = own(world, *item);
    }
    node->items[object->id & (TRIE_WIDTH - 1)] = content;
}

static Content *join_contents(World *world, Term *condition, Content *then, Content *otherwise, uint32_t id)
{
    Object *object = world->objects.items[id];
    // What only one side has made is only used on that side.
    if ((!then || !otherwise) && !object->storage->is_ancient && !object->storage->is_ghost &&
        !object->storage->initial)
        return then ? then : otherwise;
    return content_choice(world, condition, then ? then : initial_content(world, object),
                          otherwise ? otherwise : initial_content(world, object));
}

static TrieNode *join_tries(World *world, Term *condition, TrieNode *then, TrieNode *otherwise, int shift,
                            uint32_t first_id)
{
    if (then == otherwise)
        return then;
    TrieNode *joined = own(world, NULL);
    world->steps++;
    for (uint32_t i = 0; i < TRIE_WIDTH; i++) {
        void *a = then ? then->items[i] : NULL, *b = otherwise ? otherwise->items[i] : NULL;
        const uint32_t id = first_id + (i << shift);
        if (a == b)
            joined->items[i] = a;
        else if (shift)
            joined->items[i] = join_tries(world, condition, a, b, shift - TRIE_BITS, id);
        else
            joined->items[i] = join_contents(world, condition, a, b, id);
    }
    return joined;
}

Term *state_join(World *world, State other)
{
    Terms *terms = world->terms;
    const State current = world->state;
    if (!other.path)
        return terms->zero;
    if (!current.path) {
        world->state = other;
        return terms->one;
    }
    Path *a = other.path, *b = current.path, *first_a = NULL, *first_b = NULL;
    while (a != b) {
        if (a->depth >= b->depth) {
            first_a = a;
            a = a->parent;
        } else {
            first_b = b;
            b = b->parent;
        }
    }
    Term *only_other = path_since(world, other.path, a), *only_current = path_since(world, current.path, a);
    Term *picks = only_other;
    if (first_a && first_b && first_a->condition->negation == first_b->condition)
        picks = first_a->condition;
    else if (first_b && (!first_a || current.path->depth < other.path->depth))
        picks = term_not(terms, only_current);
    world->state = (State){a, join_tries(world, picks, other.memory, current.memory, TOP_SHIFT, 0)};
    state_assume(world, term_or(terms, only_other, only_current));
    return picks;
}
