// std::vector and Thrust's vectors: a pointer to a buffer of its own, and a count.
#include "engine/api/api.h"
#include "engine/exec/access.h"
#include "engine/exec/eval.h"
#include "engine/exec/order.h"
#include "engine/memory/content.h"
#include "engine/memory/memory.h"
#include "engine/memory/object.h"
#include "engine/memory/reach.h"
#include "engine/memory/state.h"
#include "engine/trace/value.h"

enum { COUNT_OFFSET = 8 };

#define MAX_ELEMENTS ((Wide)1 << 40)

typedef struct {
    const IrNode *node;
    Value address, data;
    Term *count;
} Vector;

static Term *bytes_of(Machine *machine, const Vector *vector, Term *count)
{
    return term_times(machine->terms, count, vector->node->number);
}

static const char *name_of(const Machine *machine, const Vector *vector)
{
    const Object *holder = pointer_object(machine->world, vector->address);
    return vector->node->operands[0]->op == IR_FIELD ? vector->node->operands[0]->text : holder ? holder->name : NULL;
}

static Value new_buffer(Machine *machine, const Vector *vector, Term *count)
{
    const unsigned flags = vector->node->flags;
    const Space space = flags & IR_MANAGED ? SPACE_MANAGED : flags & IR_ON_DEVICE ? SPACE_GLOBAL : SPACE_HOST;
    Object *buffer =
        object_new(machine->world, space, bytes_of(machine, vector, count), machine_site(machine, vector->node));
    if (space == SPACE_GLOBAL)
        buffer->device = ghost_get(machine->world, machine->device.current);
    buffer->name = name_of(machine, vector);
    buffer->element_bytes = vector->node->number;
    buffer->storage->freed = object_ghost(machine->world, machine->terms->zero);
    return value_address(machine->terms, buffer);
}

static void set_data(Machine *machine, Vector *vector, Value data)
{
    vector->data = data;
    memory_store(machine->world, vector->address, TYPE_POINTER, data);
}

static void set_count(Machine *machine, const Vector *vector, Term *count)
{
    memory_store(machine->world, value_offset(machine->terms, vector->address, COUNT_OFFSET), TYPE_SIZE,
                 value_of(machine->terms, count));
}

// A count that no machine could allocate throws.
static Term *possible_count(Machine *machine, Term *count)
{
    if (count->kind == TERM_WRAP && count->range.high > INT64_MAX)
        count = count->operands[0];
    if (!term_is_constant(count) && !(count->depends & (SYMBOL_UNKNOWN | SYMBOL_DATA)))
        state_assume(machine->world, term_within(machine->terms, count, (Interval){0, MAX_ELEMENTS}));
    return count;
}

static bool has_room(Machine *machine, const Vector *vector, Term *count)
{
    const Object *buffer = pointer_object(machine->world, vector->data);
    return buffer && buffer->size &&
           machine_proves(machine, term_le(machine->terms, bytes_of(machine, vector, count), buffer->size));
}

// A vector that outgrows its buffer frees it. One that has grown before may have room for up to twice its elements.
static void outgrow(Machine *machine, const Vector *vector, Term *count, Value next)
{
    Terms *terms = machine->terms;
    Object *buffer = pointer_object(machine->world, vector->data);
    pointer_object(machine->world, next)->storage->has_spare_room =
        !term_is_false(vector->data.object) && vector->node->op == IR_VECTOR_RESIZE;
    if (!buffer || !buffer->size) {
        memory_may_release(machine->world, vector->data);
        return;
    }
    Term *wanted = bytes_of(machine, vector, count), *outgrows = term_lt(terms, buffer->size, wanted);
    if (buffer->storage->has_spare_room)
        outgrows = term_and(terms, outgrows,
                            term_or(terms, term_lt(terms, term_times(terms, buffer->size, 2), wanted),
                                    term_fresh(terms, SYMBOL_UNKNOWN, (Interval){0, 1}, "a vector's capacity")));
    buffer->released = machine_site(machine, vector->node);
    memory_release(machine->world, buffer, outgrows);
}

static void reserve(Machine *machine, Vector *vector, Term *count)
{
    if (has_room(machine, vector, count))
        return;
    const Value buffer = new_buffer(machine, vector, term_max(machine->terms, count, vector->count));
    if (!term_is_false(vector->count))
        memory_copy(machine->world, buffer, vector->data, bytes_of(machine, vector, vector->count));
    outgrow(machine, vector, count, buffer);
    set_data(machine, vector, buffer);
}

static void resize(Machine *machine, Vector *vector, Term *count, const Value *element)
{
    Terms *terms = machine->terms;
    reserve(machine, vector, count);
    Object *buffer = pointer_object(machine->world, vector->data),
           *source = element ? pointer_object(machine->world, *element) : NULL;
    Term *added = term_max(terms, term_sub(terms, count, vector->count), terms->zero),
         *start = bytes_of(machine, vector, vector->count);
    Value end = vector->data;
    end.bits = term_add(terms, end.bits, start);
    set_count(machine, vector, count);
    if (!buffer || term_is_false(added))
        return;
    if (!source) {
        memory_forget_at(machine->world, end, bytes_of(machine, vector, added));
        return;
    }
    memory_copy(machine->world, end, *element, bytes_of(machine, vector, terms->one));
    Content *before = term_is_false(start) && bytes_of(machine, vector, added) == buffer->size
                          ? NULL
                          : state_content(machine->world, buffer);
    if (added != terms->one)
        memory_replace(machine->world, buffer,
                       content_tile(machine->world, before, start, added, vector->node->number,
                                    state_content(machine->world, source), element->bits),
                       INTERVAL_ALL);
}

static void assign(Machine *machine, Vector *vector, Term *count, const Value *source)
{
    const Value buffer = has_room(machine, vector, count) ? vector->data : new_buffer(machine, vector, count);
    const Object *origin = source ? pointer_object(machine->world, *source) : NULL;
    if (origin && origin->size_node && (origin->space == SPACE_PINNED || origin->space == SPACE_MANAGED))
        access_emit(machine, &(Access){.node = vector->node,
                                       .pointer = *source,
                                       .bytes = vector->node->number,
                                       .extent = bytes_of(machine, vector, count),
                                       .reads = true});
    if (source)
        memory_copy(machine->world, buffer, *source, bytes_of(machine, vector, count));
    else
        memory_forget_at(machine->world, buffer, NULL);
    if (buffer.object != vector->data.object)
        outgrow(machine, vector, count, buffer);
    set_data(machine, vector, buffer);
    set_count(machine, vector, count);
}

static void destroy(Machine *machine, const Vector *vector)
{
    Targets targets;
    pointer_targets(machine->world, vector->data, &targets);
    for (size_t i = 0; i < targets.count; i++) {
        Object *buffer = targets.items[i].object;
        if (buffer && buffer->storage->freed) {
            buffer->released = machine_site(machine, vector->node);
            memory_release(machine->world, buffer, targets.items[i].when);
        }
    }
}

// Whatever made the vector, its buffer holds its elements; its capacity may be more, so that is not a size to blame.
static Value data(Machine *machine, Vector *vector)
{
    const Object *buffer = pointer_object(machine->world, vector->data);
    if (buffer && buffer->storage->is_wild && !machine->thread && !machine->world->probing &&
        !machine->world->iterations.count) {
        const Value made = new_buffer(machine, vector, vector->count);
        if (vector->count->depends & (SYMBOL_OPEN | SYMBOL_DATA))
            pointer_object(machine->world, made)->size = NULL;
        set_data(machine, vector, made);
    }
    return vector->data;
}

Value eval_vector(Machine *machine, const IrNode *node)
{
    Vector vector = {.node = node, .address = eval(machine, node->operands[0])};
    const Value wanted = node->count > 1 ? eval(machine, node->operands[1]) : value_nothing(machine->terms);
    const Value extra = node->count > 2 ? eval(machine, node->operands[2]) : value_nothing(machine->terms);
    Term *count = possible_count(machine, wanted.bits);
    if (!machine_is_live(machine) || node->number < 1)
        return value_unknown(machine->world, node->type, SYMBOL_UNKNOWN, "a vector of empty elements");
    vector.data = memory_load(machine->world, vector.address, TYPE_POINTER);
    vector.count =
        memory_load(machine->world, value_offset(machine->terms, vector.address, COUNT_OFFSET), TYPE_SIZE).bits;
    if (node->op == IR_VECTOR_DATA)
        return data(machine, &vector);
    if (node->op == IR_VECTOR_SIZE)
        return value_of(machine->terms, vector.count);
    // Thrust waits for its own copies and fills, and to free is to wait.
    const Object *source = pointer_object(machine->world, extra);
    if (node->flags & (IR_ON_DEVICE | IR_MANAGED) ||
        (node->count > 2 && (!source || source->space == SPACE_GLOBAL || source->space == SPACE_UNKNOWN)))
        order_await_all(machine, node);
    if (node->op == IR_VECTOR_ASSIGN)
        assign(machine, &vector, count, node->count > 2 ? &extra : NULL);
    else if (node->op == IR_VECTOR_RESIZE)
        resize(machine, &vector, count, node->count > 2 ? &extra : NULL);
    else if (node->op == IR_VECTOR_RESERVE)
        reserve(machine, &vector, count);
    else
        destroy(machine, &vector);
    return value_nothing(machine->terms);
}
