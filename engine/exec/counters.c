#include "engine/exec/counters.h"

#include "engine/memory/content.h"
#include "engine/memory/memory.h"
#include "engine/memory/object.h"
#include "engine/memory/state.h"
#include "engine/trace/cursor.h"
#include "engine/trace/value.h"

static bool is_addition(const Event *event)
{
    const Object *object = event->region.object;
    return event->is_atomic && event->stored && object && !object->storage->behind &&
           (!event->is_of_block || object->space == SPACE_SHARED) && event->site.node->op == IR_CALL &&
           type_is_integer(event->site.node->type);
}

static Addition addition_of(Machine *machine, const Event *event)
{
    const Launch *launch = event->launch;
    Addition addition = {
        term_without(machine->terms, event->path, launch->path, SYMBOL_ANY), event->region.offset, event->stored, {0}};
    for (size_t axis = 3; axis--;)
        LIST_PUSH(machine->arena, addition.indices, launch->block_index[axis]);
    for (size_t axis = 3; axis--;)
        LIST_PUSH(machine->arena, addition.indices, launch->thread[axis]);
    for (size_t i = launch->outer_iterations; i < event->iteration_count; i++)
        LIST_PUSH(machine->arena, addition.indices, event->iterations[i]);
    return addition;
}

// A block sets its own counter, before a barrier and perhaps in each round of a loop.
static bool start_in_block(Terms *terms, const Event *reset, const Event *event, Cursor *cursor)
{
    const Launch *launch = event->launch;
    if (reset->reads || !reset->stored || !term_is_constant(reset->stored) || reset > event ||
        reset->phase == event->phase || reset->region.bytes != event->region.bytes ||
        !interval_within(event->region.offset->range, reset->region.offset->range))
        return false;
    cursor->first = reset->stored->constant;
    for (size_t axis = 0; axis < 3; axis++)
        cursor->scope = term_and(terms, cursor->scope, term_not(terms, launch->block_index[axis]));
    for (size_t i = launch->outer_iterations; i < reset->iteration_count && i < event->iteration_count; i++)
        if (reset->iterations[i] == event->iterations[i])
            cursor->scope = term_and(terms, cursor->scope, term_not(terms, event->iterations[i]));
    return true;
}

static bool start_on_host(Machine *machine, const Event *event, Cursor *cursor)
{
    const Term *first = content_load(machine->world, state_content(machine->world, (Object *)event->region.object),
                                     event->region.offset, event->site.node->type)
                            .bits;
    cursor->first = first->constant;
    return term_is_constant(first);
}

static bool find_cursor(Machine *machine, ThreadEvents thread, const Event *event, Cursor *cursor)
{
    Terms *terms = machine->terms;
    Stores stores = {0};
    const Event *reset = NULL;
    size_t own = 0;
    if (!stores_find(machine, thread, event->region.object, &stores))
        return false;
    for (size_t i = 0; i < stores.count; i++) {
        const Event *other = stores.items[i];
        if (!intervals_overlap(stores_bytes_of(terms, event), stores_bytes_of(terms, other)))
            continue;
        const bool adds = is_addition(other) && other->region.bytes == event->region.bytes;
        if (!adds && (reset || cursor->additions.count))
            return false;
        own = other == event ? cursor->additions.count : own;
        if (adds)
            LIST_PUSH(machine->arena, cursor->additions, addition_of(machine, other));
        else
            reset = other;
    }
    cursor->own = &cursor->additions.items[own];
    return event->region.object->space == SPACE_SHARED ? reset && start_in_block(terms, reset, event, cursor)
                                                       : !reset && start_on_host(machine, event, cursor);
}

// No result is more than what all the other additions can add.
static void bound_result(Terms *terms, const Cursor *cursor, Term *result)
{
    Wide most = -cursor->own->amount->range.low;
    for (size_t i = 0; i < cursor->additions.count; i++) {
        const Addition *addition = &cursor->additions.items[i];
        Wide sum = addition->amount->range.high;
        if (addition->amount->range.low < 0)
            return;
        for (size_t j = 0; j < addition->indices.count; j++)
            sum = wide_mul(sum, addition->indices.items[j]->range.high + 1);
        most += wide_min(sum, UINT64_MAX);
    }
    const Interval given = {cursor->first, cursor->first + most};
    if (interval_within(given, result->range))
        result->symbol->fact = term_within(terms, result, given);
}

void counters_find(Machine *machine, ThreadEvents thread)
{
    for (const Event *event = thread.events; event < thread.events + thread.count; event++) {
        if (!is_addition(event) || !event->loaded || event->loaded->kind != TERM_SYMBOL)
            continue;
        const bool has_one_target = !(event > thread.events && event[-1].loaded == event->loaded) &&
                                    !(event + 1 < thread.events + thread.count && event[1].loaded == event->loaded);
        Cursor cursor = {.bytes = event->region.bytes->constant, .scope = machine->terms->one};
        if (!has_one_target || !find_cursor(machine, thread, event, &cursor))
            continue;
        if (event->region.object->space != SPACE_SHARED)
            bound_result(machine->terms, &cursor, event->loaded);
        event->loaded->symbol->cursor = arena_copy(machine->arena, &cursor, sizeof cursor);
    }
}

void counters_settle(Machine *machine, ThreadEvents thread)
{
    Terms *terms = machine->terms;
    if (machine->device.is_capturing || thread.launch->accepted != thread.launch->path)
        return;
    for (const Event *event = thread.events; event < thread.events + thread.count; event++) {
        Cursor *cursor = is_addition(event) && event->loaded && event->loaded->kind == TERM_SYMBOL
                             ? event->loaded->symbol->cursor
                             : NULL;
        if (!cursor || event->region.object->space == SPACE_SHARED || !term_is_constant(event->region.offset))
            continue;
        const Tally tally = cursor_tally(terms, cursor, budget_of(terms, BUDGET_QUICK_TALLY));
        Term *last = term_plus(terms, tally.total, cursor->first);
        const Value counter = value_address(terms, (Object *)event->region.object);
        if (tally.is_exact && interval_within(last->range, event->loaded->range))
            memory_store(machine->world, value_offset(terms, counter, event->region.offset->constant),
                         event->site.node->type, value_of(terms, last));
    }
}
