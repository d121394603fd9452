#include "engine/exec/stores.h"

#include "engine/memory/content.h"
#include "engine/memory/memory.h"
#include "engine/memory/state.h"
#include "engine/trace/footprint.h"

enum { MAX_READS = 64, MAX_VALUE_DEPTH = 16 };

bool stores_find(const Machine *machine, ThreadEvents thread, const Object *object, Stores *stores)
{
    if (machine->world->probing || !thread.launch->is_complete || object->has_unseen_writes || object->has_escaped ||
        object->storage->stands_for_many)
        return false;
    for (const Event *event = thread.events; event < thread.events + thread.count; event++) {
        if (event->region.object != object || !event->writes)
            continue;
        if (stores->count == STORES_MOST || event->kind != EVENT_ACCESS || !term_is_constant(event->region.bytes))
            return false;
        stores->items[stores->count++] = event;
    }
    return true;
}

// An index that has not been set is a fault of its own, so only its other values count.
Interval stores_bytes_of(Terms *terms, const Event *access)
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
    if (!stores_find(machine, thread, object, &stores))
        return false;
    for (const Event *read = thread.events; read < thread.events + thread.count; read++) {
        if (read->region.object != object || !read->reads)
            continue;
        if (++reads > MAX_READS)
            return false;
        for (size_t i = 0; i < stores.count; i++)
            if (intervals_overlap(stores_bytes_of(machine->terms, read),
                                  stores_bytes_of(machine->terms, stores.items[i])) &&
                !is_own_element(machine, read, stores.items[i]))
                return false;
    }
    return reads;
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
    if (!term_is_lost(terms, stored) && stored->depth <= MAX_VALUE_DEPTH) {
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

static bool give_values(Machine *machine, const Stores *stores, const Footprint *footprints, Term *byte, Term **values)
{
    for (size_t i = 0; i < stores->count; i++) {
        const Event *store = stores->items[i];
        if (term_is_false(footprints[i].starts))
            return false;
        values[i] = value_at(machine, store, &footprints[i], byte);
        if (!values[i])
            return false;
        for (size_t j = 0; j < i; j++)
            if (!are_in_order(machine, stores->items[j], &footprints[j], store, &footprints[i]))
                return false;
    }
    return true;
}

// What the object held stays where no store can have gone.
static Content *keep_untouched(Machine *machine, const Stores *stores, const Footprint *footprints, Term *byte,
                               Content *old, Content *content)
{
    Terms *terms = machine->terms;
    Term *is_untouched = terms->one;
    Wide narrowest = TYPE_LONG.size_bytes;
    for (size_t i = 0; i < stores->count; i++) {
        is_untouched = term_and(terms, is_untouched, term_not(terms, footprints[i].may));
        narrowest = wide_min(narrowest, stores->items[i]->region.bytes->constant);
    }
    return content_keep(machine->world, content, byte, is_untouched, narrowest, old);
}

void stores_summarise(Machine *machine, ThreadEvents thread, Object *object, Interval bytes, Content *old)
{
    Terms *terms = machine->terms;
    Stores stores = {0};
    if (machine->device.is_capturing || object->storage->behind || !stores_find(machine, thread, object, &stores) ||
        !stores.count)
        return;
    for (size_t i = 0; i < stores.count; i++)
        if (!type_is_integer(stored_type(stores.items[i])) || !stores.items[i]->stored)
            return;
    Term *byte = any_byte(terms), *values[STORES_MOST];
    Footprint footprints[STORES_MOST];
    for (size_t i = 0; i < stores.count; i++) {
        Event store = *stores.items[i];
        store.path = term_without(terms, store.path, thread.launch->path, SYMBOL_ANY);
        if (term_is_lost(terms, store.path))
            return;
        footprints[i] = footprint_of(machine->solver, &store, thread.launch->outer_iterations, byte);
    }
    if (!give_values(machine, &stores, footprints, byte, values))
        return;
    Content *content = state_content(machine->world, object);
    if (content_knows_integers(old))
        content = keep_untouched(machine, &stores, footprints, byte, old, content);
    for (size_t i = 0; i < stores.count; i++)
        content =
            content_map(machine->world, content, byte, footprints[i].starts, stored_type(stores.items[i]), values[i]);
    memory_replace(machine->world, object, content, bytes);
}
