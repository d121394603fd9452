#include "engine/exec/stores.h"

#include "engine/memory/content.h"
#include "engine/memory/memory.h"
#include "engine/memory/state.h"
#include "engine/trace/footprint.h"

enum { MAX_STORES = 8, MAX_READS = 64, MAX_VALUE_DEPTH = 16 };

typedef struct {
    const Event *items[MAX_STORES];
    size_t count;
} Stores;

// False when some write to the object has no event, or there are too many.
static bool find_stores(const Machine *machine, ThreadEvents thread, const Object *object, Stores *stores)
{
    if (machine->world->probing || !thread.launch->is_complete || object->has_unseen_writes || object->has_escaped ||
        object->storage->stands_for_many)
        return false;
    for (const Event *event = thread.events; event < thread.events + thread.count; event++) {
        if (event->region.object != object || !event->writes)
            continue;
        if (stores->count == MAX_STORES || event->kind != EVENT_ACCESS || !term_is_constant(event->region.bytes))
            return false;
        stores->items[stores->count++] = event;
    }
    return true;
}

// An index that has not been set is a fault of its own, so only its other values count.
static Interval bytes_of(Terms *terms, const Event *access)
{
    const Region *region = &access->region;
    TermList choices = {0};
    if (region->marks->unset)
        term_collect(terms, region->offset, TERM_CHOICE, SYMBOL_DATA, &choices);
    Term *offset = region->offset;
    for (size_t side = 1; side <= 2 && choices.count; side++) {
        const Term *value = choices.items[0]->operands[side];
        if (value->kind == TERM_SYMBOL && value->symbol->is_unset)
            offset = term_replace(terms, offset, choices.items[0], choices.items[0]->operands[3 - side]);
    }
    return (Interval){offset->range.low, offset->range.high + region->bytes->range.high - 1};
}

static Term *any_byte(Terms *terms)
{
    return term_variable(terms, SYMBOL_OPEN, (Interval){0, INT64_MAX}, NULL);
}

static bool is_own_element(Machine *machine, const Event *read, const Event *write)
{
    Terms *terms = machine->terms;
    if (read->region.offset != write->region.offset || read->region.bytes != write->region.bytes ||
        !term_is_true(term_without(terms, read->path, write->path, SYMBOL_ANY)))
        return false;
    const Footprint footprint = footprint_of(machine->solver, read, read->launch->outer_iterations, any_byte(terms));
    return footprint.is_unique && !term_is_false(footprint.starts);
}

bool stores_spare_other_readers(Machine *machine, ThreadEvents thread, const Object *object)
{
    Stores stores = {0};
    size_t reads = 0;
    if (!find_stores(machine, thread, object, &stores))
        return false;
    for (const Event *read = thread.events; read < thread.events + thread.count; read++) {
        if (read->region.object != object || !read->reads)
            continue;
        if (++reads > MAX_READS)
            return false;
        for (size_t i = 0; i < stores.count; i++)
            if (intervals_overlap(bytes_of(machine->terms, read), bytes_of(machine->terms, stores.items[i])) &&
                !is_own_element(machine, read, stores.items[i]))
                return false;
    }
    return reads;
}

static void give_cursor(Machine *machine, const Event *addition, Term *first)
{
    Terms *terms = machine->terms;
    const Launch *launch = addition->launch;
    Cursor cursor = {first->constant,
                     addition->stored->constant,
                     term_without(terms, addition->path, launch->path, SYMBOL_ANY),
                     {0},
                     -1};
    for (size_t axis = 3; axis--;)
        LIST_PUSH(machine->arena, cursor.indices, launch->block_index[axis]);
    for (size_t axis = 3; axis--;)
        LIST_PUSH(machine->arena, cursor.indices, launch->thread[axis]);
    for (size_t i = launch->outer_iterations; i < addition->iteration_count; i++)
        LIST_PUSH(machine->arena, cursor.indices, addition->iterations[i]);
    Wide most = 1;
    for (size_t i = 0; i < cursor.indices.count; i++)
        most = wide_mul(most, cursor.indices.items[i]->range.high + 1);
    const Interval given = {cursor.first, cursor.first + wide_mul(most - 1, cursor.step)};
    if (!interval_within(given, addition->loaded->range))
        return;
    addition->loaded->symbol->fact = term_within(terms, addition->loaded, given);
    addition->loaded->symbol->cursor = arena_copy(machine->arena, &cursor, sizeof cursor);
}

void stores_find_cursors(Machine *machine, ThreadEvents thread)
{
    for (const Event *event = thread.events; event < thread.events + thread.count; event++) {
        const Region *region = &event->region;
        Stores stores = {0};
        if (!event->is_atomic || event->is_of_block || !event->loaded || event->loaded->kind != TERM_SYMBOL ||
            !event->stored || !term_is_constant(event->stored) || event->stored->constant < 1 || !region->object ||
            region->object->space == SPACE_SHARED || region->object->storage->behind ||
            !type_is_integer(event->site.node->type) || !term_is_constant(region->offset) ||
            !find_stores(machine, thread, region->object, &stores))
            continue;
        size_t writers = 0;
        for (size_t i = 0; i < stores.count; i++)
            writers += intervals_overlap(bytes_of(machine->terms, event), bytes_of(machine->terms, stores.items[i]));
        const bool has_one_target = !(event > thread.events && event[-1].loaded == event->loaded) &&
                                    !(event + 1 < thread.events + thread.count && event[1].loaded == event->loaded);
        Term *first = content_load(machine->world, state_content(machine->world, (Object *)region->object),
                                   region->offset, event->site.node->type)
                          .bits;
        if (writers == 1 && has_one_target && term_is_constant(first))
            give_cursor(machine, event, first);
    }
}

static IrType stored_type(const Event *store)
{
    const IrNode *node = store->site.node;
    if (node->op != IR_STORE && node->op != IR_UPDATE)
        return TYPE_NONE;
    return node->operands[1]->type.kind == IR_VOID ? node->type : node->operands[1]->type;
}

// The value at `byte`: a formula, or else data within the range of what was stored. NULL when nothing is known.
static Term *value_at(Machine *machine, const Event *store, const Footprint *footprint, Term *byte)
{
    Terms *terms = machine->terms;
    Term *stored = store->stored;
    if (!(stored->depends & (SYMBOL_DATA | SYMBOL_UNKNOWN)) && stored->depth <= MAX_VALUE_DEPTH) {
        // Several threads or rounds may store at one place, and any of them may be the last.
        bool is_one_value = true;
        for (size_t i = 0; i < footprint->owner.count; i++)
            is_one_value &= term_mentions(terms, store->region.offset, footprint->owner.items[i].from) ||
                            !term_mentions(terms, stored, footprint->owner.items[i].from);
        if (is_one_value)
            return term_substitute(terms, stored, footprint->owner.items, footprint->owner.count);
    }
    if (interval_within(type_range(stored_type(store)), stored->range) ||
        stored->range.high - stored->range.low >= INT32_MAX)
        return NULL;
    TermList operands = {0};
    LIST_PUSH(machine->arena, operands, byte);
    for (size_t i = 0; i < machine->world->iterations.count; i++)
        LIST_PUSH(machine->arena, operands, machine->world->iterations.items[i]);
    return term_apply(terms, symbol_new(terms, SYMBOL_DATA, stored->range, "a value loaded from memory"),
                      operands.items, operands.count);
}

// A thread's stores to its own element come in the order of the program. Others must be to different places.
static bool are_in_order(Machine *machine, const Event *a, const Footprint *of_a, const Event *b, const Footprint *of_b)
{
    const bool is_same_place = a->region.offset == b->region.offset && a->region.bytes == b->region.bytes;
    if (is_same_place && of_a->is_unique && of_b->is_unique && a->iteration_count == a->launch->outer_iterations &&
        b->iteration_count == a->iteration_count)
        return true;
    return a->region.bytes == b->region.bytes && !term_is_false(of_a->starts) && !term_is_false(of_b->starts) &&
           solver_refutes(machine->solver, of_a->may, of_b->may);
}

void stores_summarise(Machine *machine, ThreadEvents thread, Object *object, Interval bytes)
{
    Terms *terms = machine->terms;
    Stores stores = {0};
    if (machine->device.is_capturing || object->storage->behind || !find_stores(machine, thread, object, &stores))
        return;
    for (size_t i = 0; i < stores.count; i++)
        if (!type_is_integer(stored_type(stores.items[i])) || !stores.items[i]->stored ||
            term_without(terms, stores.items[i]->path, thread.launch->path, SYMBOL_ANY)->depends &
                (SYMBOL_DATA | SYMBOL_UNKNOWN))
            return;
    Term *byte = any_byte(terms), *values[MAX_STORES];
    Footprint footprints[MAX_STORES];
    for (size_t i = 0; i < stores.count; i++) {
        Event store = *stores.items[i];
        store.path = term_without(terms, store.path, thread.launch->path, SYMBOL_ANY);
        footprints[i] = footprint_of(machine->solver, &store, thread.launch->outer_iterations, byte);
        values[i] = term_is_false(footprints[i].starts) ? NULL : value_at(machine, &store, &footprints[i], byte);
        if (!values[i])
            return;
        for (size_t j = 0; j < i; j++)
            if (!are_in_order(machine, stores.items[j], &footprints[j], stores.items[i], &footprints[i]))
                return;
    }
    Content *content = state_content(machine->world, object);
    for (size_t i = 0; i < stores.count; i++)
        content =
            content_map(machine->world, content, byte, footprints[i].starts, stored_type(stores.items[i]), values[i]);
    if (stores.count)
        memory_replace(machine->world, object, content, bytes);
}
