#include "engine/memory/memory.h"

#include "engine/memory/content.h"
#include "engine/memory/state.h"
#include "engine/trace/value.h"

// The bytes that an access may touch. One that leaves its member array is a fault of its own.
static Interval span(const Marks *pointer, const Term *offset, const Term *bytes)
{
    Interval touched = {offset->range.low, bytes ? offset->range.high + bytes->range.high - 1 : WIDE_INFINITY};
    if (pointer->window && !(bytes && bytes->range.low > pointer->window->number)) {
        const Interval window = pointer->window_start->range;
        touched = (Interval){wide_max(touched.low, window.low),
                             wide_min(touched.high, window.high + pointer->window->number - 1)};
    }
    return touched.low <= touched.high ? touched : INTERVAL_ALL;
}

void writes_cover(Machine *machine, Writes *writes, Object *object, Interval bytes)
{
    for (size_t i = 0; i < writes->count; i++)
        if (writes->items[i].object == object) {
            writes->items[i].bytes = interval_hull(writes->items[i].bytes, bytes);
            return;
        }
    LIST_PUSH(&machine->arena, *writes, (Write){object, bytes, TYPE_NONE});
}

static void record(Machine *machine, Object *object, Content *content, Interval bytes, IrType type)
{
    state_set(machine, object, content);
    if (machine->journalling)
        LIST_PUSH(&machine->arena, machine->journal, (Write){object, bytes, type});
}

void memory_replace(Machine *machine, Object *object, Content *content, Interval bytes)
{
    record(machine, object, content, bytes, TYPE_NONE);
}

void memory_forget(Machine *machine, Object *object, Interval bytes)
{
    if (object->storage->is_const)
        return;
    for (size_t i = 0; i < object->storage->links.count; i++)
        if (intervals_overlap(object->storage->links.items[i].bytes, bytes))
            object_escape(machine, object->storage->links.items[i].target);
    if (!object_is_private(machine, object) && object->space != SPACE_SHARED)
        writes_cover(machine, &machine->thread->written, object, bytes);
    memory_replace(machine, object, content_forget(machine, object, state_content(machine, object), bytes), bytes);
}

// A thread does not know what other threads leave in the memory that they all write, so it keeps no log of it.
// Shared memory is the exception between two barriers: any other write there would be a race.
static bool keeps_log(const Machine *machine, const Object *object)
{
    return object_is_private(machine, object) || object->space == SPACE_SHARED;
}

static void forget_escaped(Machine *machine)
{
    machine->steps += machine->escaped.count;
    for (size_t i = 0; i < machine->escaped.count; i++) {
        Object *object = machine->escaped.items[i];
        if (machine->thread
                ? object->space != SPACE_HOST
                : object->space == SPACE_HOST || object->space == SPACE_PINNED || object->space == SPACE_MANAGED)
            memory_forget(machine, object, INTERVAL_ALL);
    }
}

// NULL when the write needs no log entry; else what the target holds, to go before the entry.
static Content *begin_write(Machine *machine, const Target *target, Interval bytes)
{
    if (!target->object || target->object->storage->is_wild)
        forget_escaped(machine);
    if (!target->object)
        return NULL;
    if (keeps_log(machine, target->object) && !target->object->storage->stands_for_many)
        return state_content(machine, target->object);
    memory_forget(machine, target->object, bytes);
    return NULL;
}

static void end_write(Machine *machine, const Target *target, Content *before, Content *after, Interval bytes,
                      IrType type)
{
    record(machine, target->object,
           term_is_true(target->when) ? after : content_choice(machine, target->when, after, before), bytes, type);
}

static bool covers(const Target *target, const Term *bytes)
{
    return term_is_false(target->offset) && target->object->size == bytes;
}

static Value load_target(Machine *machine, const Target *target, IrType type)
{
    Object *object = target->object;
    if (!object || type.size_bytes > 8)
        return value_unknown(machine, type, SYMBOL_UNKNOWN, "a value loaded from memory");
    Content *content = state_content(machine, object);
    object->storage->last_read = machine->steps;
    if (object_is_private(machine, object))
        return content_load(machine, content, target->offset, type);
    machine->data_loads++;
    // Floating-point data rarely decides an address, and knowing it would have many kernels run twice.
    if (type.kind == IR_FLOAT && object->space != SPACE_CONSTANT && object->space != SPACE_SHARED)
        return content_datum(machine, content, target->offset, type);
    Value value = content_load(machine, content, target->offset, type);
    const Object *pointee = pointer_object(machine, value);
    const bool is_datum = pointee
                              ? pointee->space == SPACE_UNKNOWN
                              : value.bits->kind == TERM_SYMBOL && value.bits->depends & (SYMBOL_DATA | SYMBOL_OPEN);
    if (!is_datum && object->space != SPACE_SHARED)
        writes_cover(machine, &machine->thread->trusted, object,
                     span(&no_marks, target->offset, term_constant(machine->terms, type.size_bytes)));
    return value;
}

Value memory_load(Machine *machine, Value pointer, IrType type)
{
    Targets targets;
    pointer_targets(machine, pointer, &targets);
    Value value = {0};
    for (size_t i = targets.count; i--;) {
        // A load through null does not come back.
        if (!targets.items[i].object && (i || value.bits))
            continue;
        const Value here = load_target(machine, &targets.items[i], type);
        value = value.bits ? value_choice(machine, targets.items[i].when, here, value) : here;
    }
    return value;
}

// Whether knowing the value could decide an address: nothing in it is lost or data.
static bool may_be_index(Machine *machine, IrType type, Value value)
{
    if (type.kind == IR_FLOAT || value.bits->depends & SYMBOL_DATA)
        return false;
    const TermList lost = term_symbols(machine->terms, value.bits, SYMBOL_UNKNOWN);
    for (size_t i = 0; i < lost.count; i++)
        if (!lost.items[i]->symbol->is_placeholder)
            return false;
    return true;
}

void memory_store(Machine *machine, Value pointer, IrType type, Value value)
{
    Targets targets;
    pointer_targets(machine, pointer, &targets);
    Term *size = term_constant(machine->terms, type.size_bytes);
    for (size_t i = 0; i < targets.count; i++) {
        const Target *target = &targets.items[i];
        if (!target->object && term_is_false(target->offset))
            continue;
        const Interval bytes = span(pointer.marks, target->offset, size);
        Content *before = begin_write(machine, target, bytes);
        if (target->object) {
            object_link(machine, target->object, bytes, value);
            target->object->storage->holds_integers |= type.kind != IR_FLOAT;
            if (machine->probing && target->object->space == SPACE_LOCAL && !covers(target, size) &&
                may_be_index(machine, type, value))
                target->object->storage->last_index_stored = machine->steps;
        }
        if (before)
            end_write(machine, target, before,
                      content_store(machine, covers(target, size) ? NULL : before, target->offset, type, value), bytes,
                      term_is_constant(target->offset) && object_is_private(machine, target->object) ? type
                                                                                                     : TYPE_NONE);
    }
}

static Content *copy_from(Machine *machine, const Target *to, Content *before, const Target *from, Term *bytes)
{
    Content *source = state_content(machine, from->object);
    from->object->storage->last_read = machine->steps;
    if (!keeps_log(machine, from->object)) {
        machine->data_loads++;
        writes_cover(machine, &machine->thread->trusted, from->object, span(&no_marks, from->offset, bytes));
    }
    return content_copy(machine, covers(to, bytes) ? NULL : before, to->offset, bytes, source, from->offset);
}

static void copy_links(Machine *machine, Object *to, Interval written, const Target *from, Term *bytes)
{
    const Interval read = span(&no_marks, from->offset, bytes);
    const size_t count = from->object == to ? 0 : from->object->storage->links.count;
    for (size_t i = 0; i < count; i++) {
        const Link link = from->object->storage->links.items[i];
        const Wide shift = written.low - read.low;
        const bool is_exact = term_is_constant(from->offset) && written.high - written.low == read.high - read.low;
        if (intervals_overlap(link.bytes, read))
            object_link(machine, to, is_exact ? interval_add(link.bytes, (Interval){shift, shift}) : written,
                        value_address(machine, link.target));
    }
    machine->steps += count;
}

void memory_copy(Machine *machine, Value target, Value source, Term *bytes)
{
    Targets to, from;
    pointer_targets(machine, target, &to);
    pointer_targets(machine, source, &from);
    for (size_t i = 0; i < to.count; i++) {
        const Target *end = &to.items[i];
        if (!end->object)
            continue;
        const Interval written = span(&no_marks, end->offset, bytes);
        Content *before = begin_write(machine, end, written), *after = NULL;
        for (size_t j = 0; j < from.count; j++) {
            if (!from.items[j].object)
                continue;
            end->object->storage->holds_integers |= from.items[j].object->storage->holds_integers;
            if (from.items[j].object->storage->last_index_stored)
                end->object->storage->last_index_stored = machine->steps;
            copy_links(machine, end->object, written, &from.items[j], bytes);
            if (machine->thread && from.items[j].object->space == SPACE_SHARED)
                machine->thread->passes_on_unknown = true;
            Content *copied = before ? copy_from(machine, end, before, &from.items[j], bytes) : NULL;
            after = after ? content_choice(machine, from.items[j].when, copied, after) : copied;
        }
        if (after)
            end_write(machine, end, before, after, written, TYPE_NONE);
        else if (before)
            memory_forget(machine, end->object, written);
    }
}

void memory_fill(Machine *machine, Value target, Term *byte, Term *bytes)
{
    Targets targets;
    pointer_targets(machine, target, &targets);
    for (size_t i = 0; i < targets.count; i++) {
        const Target *end = &targets.items[i];
        const Interval written = span(&no_marks, end->offset, bytes);
        Content *before = end->object ? begin_write(machine, end, written) : NULL;
        if (before)
            end_write(machine, end, before,
                      content_fill(machine, covers(end, bytes) ? NULL : before, end->offset, bytes, byte), written,
                      TYPE_NONE);
    }
}

void memory_forget_at(Machine *machine, Value pointer, Term *bytes)
{
    Targets targets;
    pointer_targets(machine, pointer, &targets);
    for (size_t i = 0; i < targets.count; i++)
        if (targets.items[i].object)
            memory_forget(machine, targets.items[i].object, span(pointer.marks, targets.items[i].offset, bytes));
}

static void forget_linked(Machine *machine, Object *object, Interval bytes, size_t visit)
{
    if (object->storage->routine)
        routine_skip(object->storage->routine, "it is called from code that is not in view");
    for (size_t i = 0; i < object->storage->links.count; i++) {
        const Link link = object->storage->links.items[i];
        if (link.target->storage->visit == visit || !intervals_overlap(link.bytes, bytes))
            continue;
        link.target->storage->visit = visit;
        machine->steps++;
        object_escape(machine, link.target);
        forget_linked(machine, link.target, INTERVAL_ALL, visit);
        memory_forget(machine, link.target, INTERVAL_ALL);
    }
}

void memory_forget_reachable(Machine *machine, Value pointer, Term *bytes, bool read_only)
{
    if (term_is_false(pointer.object))
        return;
    Targets targets;
    pointer_targets(machine, pointer, &targets);
    const size_t visit = ++machine->steps;
    for (size_t i = 0; i < targets.count; i++) {
        Object *object = targets.items[i].object;
        if (!object)
            continue;
        const Interval reach =
            bytes || pointer.marks->window ? span(pointer.marks, targets.items[i].offset, bytes) : INTERVAL_ALL;
        object->storage->visit = visit;
        forget_linked(machine, object, reach, visit);
        if (!read_only)
            memory_forget(machine, object, reach);
        if (!bytes && !read_only)
            object_escape(machine, object);
    }
}

Term *ghost_get(Machine *machine, Object *ghost)
{
    return content_load(machine, state_content(machine, ghost), machine->terms->zero, TYPE_LONG).bits;
}

void ghost_set(Machine *machine, Object *ghost, Term *value)
{
    memory_store(machine, value_address(machine, ghost), TYPE_LONG, value_of(machine, value));
}
