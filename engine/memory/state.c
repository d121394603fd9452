#include "engine/memory/state.h"

#include "engine/memory/content.h"
#include "engine/memory/object.h"

enum { SHELF_BITS = 4, SHELF_WIDTH = 1 << SHELF_BITS, TOP_SHIFT = 16, RECENT_CONDITIONS = 64 };

struct Path {
    Path *parent;
    Term *condition;
    Term *all; // made on demand
    size_t depth;
};

// A node of a trie over object ids. One of the current epoch belongs to the current state alone.
typedef struct Shelf {
    uint32_t epoch;
    void *items[SHELF_WIDTH];
} Shelf;

void state_start(Machine *machine)
{
    Path *path = ARENA_NEW(&machine->arena, Path);
    path->condition = path->all = machine->terms->one;
    machine->state = (State){path, NULL};
    machine->epoch++;
}

State state_fork(Machine *machine)
{
    machine->epoch++;
    return machine->state;
}

Checkpoint state_save(Machine *machine)
{
    return (Checkpoint){state_fork(machine), machine->scratch.used_bytes};
}

void state_restore(Machine *machine, Checkpoint checkpoint)
{
    machine->state = checkpoint.state;
    state_fork(machine);
    scratch_rewind(&machine->scratch, checkpoint.scratch_bytes);
}

static Term *look_up(const Machine *machine, Term *condition)
{
    const Path *path = machine->state.path;
    for (size_t i = 0; path && i < RECENT_CONDITIONS && !term_is_constant(condition); i++, path = path->parent) {
        if (path->condition == condition)
            return machine->terms->one;
        if (path->condition == condition->negation)
            return machine->terms->zero;
    }
    return condition;
}

Term *state_decide(const Machine *machine, Term *condition)
{
    Terms *terms = machine->terms;
    Term *decided = look_up(machine, condition),
         *all = condition->kind == TERM_NOT ? condition->operands[0] : condition;
    if (decided != condition || all->kind != TERM_ALL)
        return decided;
    bool is_true = true;
    for (size_t i = 0; i < all->count && i < RECENT_CONDITIONS; i++) {
        const Term *part = look_up(machine, all->operands[i]);
        if (term_is_false(part))
            return all == condition ? terms->zero : terms->one;
        is_true &= term_is_true(part);
    }
    return !is_true || all->count > RECENT_CONDITIONS ? condition : all == condition ? terms->one : terms->zero;
}

Term *state_narrow(const Machine *machine, Term *term)
{
    while (term->kind == TERM_CHOICE) {
        const Term *condition = state_decide(machine, term->operands[0]);
        if (!term_is_constant(condition))
            break;
        term = term->operands[condition->constant ? 1 : 2];
    }
    return term;
}

void state_assume(Machine *machine, Term *condition)
{
    condition = term_truth(machine->terms, condition);
    for (size_t i = 0; i < term_conjunct_count(condition) && machine_is_live(machine); i++) {
        Term *conjunct = state_decide(machine, term_conjunct(condition, i));
        Path *parent = machine->state.path;
        if (term_is_false(conjunct))
            machine->state.path = NULL;
        else if (!term_is_true(conjunct))
            machine->state.path =
                scratch_copy(&machine->scratch, &(Path){parent, conjunct, NULL, parent->depth + 1}, sizeof(Path));
    }
}

void state_focus(Machine *machine, Term *part)
{
    Path *parent = machine->state.path;
    machine->state.path =
        scratch_copy(&machine->scratch, &(Path){parent, machine->terms->one, part, parent->depth + 1}, sizeof(Path));
}

// The conditions of `path` after `since`, or after the nearest ancestor that knows its conjunction, with that one.
static Term *conjoin(Machine *machine, Path *path, const Path *since)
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
    Term *all = term_all(machine->terms, parts.items, parts.count);
    machine->steps += all->count / 4;
    arena_release(&scratch);
    return all;
}

Term *state_condition(Machine *machine)
{
    Path *path = machine->state.path;
    if (!path)
        return machine->terms->zero;
    if (!path->all)
        path->all = conjoin(machine, path, NULL);
    return path->all;
}

Term *path_since(Machine *machine, Path *path, const Path *since)
{
    return path ? conjoin(machine, path, since) : machine->terms->zero;
}

static Content *initial_content(Machine *machine, Object *object)
{
    if (!object->storage->initial)
        content_start(machine, object, content_initial(machine, object));
    return object->storage->initial;
}

Content *state_content_in(Machine *machine, State state, Object *object)
{
    void *node = state.memory;
    for (int shift = TOP_SHIFT; node && shift >= 0; shift -= SHELF_BITS)
        node = ((Shelf *)node)->items[object->id >> shift & (SHELF_WIDTH - 1)];
    return node ? node : initial_content(machine, object);
}

Content *state_content(Machine *machine, Object *object)
{
    return state_content_in(machine, machine->state, object);
}

static Shelf *own(Machine *machine, Shelf *shelf)
{
    if (!shelf || shelf->epoch != machine->epoch) {
        shelf = scratch_copy(&machine->scratch, shelf ? shelf : &(Shelf){0}, sizeof(Shelf));
        shelf->epoch = machine->epoch;
    }
    return shelf;
}

void state_set(Machine *machine, const Object *object, Content *content)
{
    Shelf *shelf = machine->state.memory = own(machine, machine->state.memory);
    for (int shift = TOP_SHIFT; shift > 0; shift -= SHELF_BITS) {
        void **item = &shelf->items[object->id >> shift & (SHELF_WIDTH - 1)];
        shelf = *item = own(machine, *item);
    }
    shelf->items[object->id & (SHELF_WIDTH - 1)] = content;
}

static Content *join_contents(Machine *machine, Term *condition, Content *then, Content *otherwise, uint32_t id)
{
    Object *object = machine->objects.items[id];
    // What only one side has made is only used on that side.
    if ((!then || !otherwise) && !object->storage->is_ancient && !object->storage->is_ghost &&
        !object->storage->initial)
        return then ? then : otherwise;
    return content_choice(machine, condition, then ? then : initial_content(machine, object),
                          otherwise ? otherwise : initial_content(machine, object));
}

static Shelf *join_shelves(Machine *machine, Term *condition, Shelf *then, Shelf *otherwise, int shift,
                           uint32_t first_id)
{
    if (then == otherwise)
        return then;
    Shelf *joined = own(machine, NULL);
    machine->steps++;
    for (uint32_t i = 0; i < SHELF_WIDTH; i++) {
        void *a = then ? then->items[i] : NULL, *b = otherwise ? otherwise->items[i] : NULL;
        const uint32_t id = first_id + (i << shift);
        if (a == b)
            joined->items[i] = a;
        else if (shift)
            joined->items[i] = join_shelves(machine, condition, a, b, shift - SHELF_BITS, id);
        else
            joined->items[i] = join_contents(machine, condition, a, b, id);
    }
    return joined;
}

Term *state_join(Machine *machine, State other)
{
    Terms *terms = machine->terms;
    const State current = machine->state;
    if (!other.path)
        return terms->zero;
    if (!current.path) {
        machine->state = other;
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
    Term *only_other = path_since(machine, other.path, a), *only_current = path_since(machine, current.path, a);
    Term *picks = only_other;
    if (first_a && first_b && first_a->condition->negation == first_b->condition)
        picks = first_a->condition;
    else if (first_b && (!first_a || current.path->depth < other.path->depth))
        picks = term_not(terms, only_current);
    machine->state = (State){a, join_shelves(machine, picks, other.memory, current.memory, TOP_SHIFT, 0)};
    state_assume(machine, term_or(terms, only_other, only_current));
    return picks;
}
