#include "engine/memory/memory.h"

#include "engine/memory/content.h"
#include "engine/memory/state.h"
#include "engine/trace/value.h"

#include <string.h>

Interval memory_span(const Marks *pointer, const Term *offset, const Term *bytes)
{
    Interval touched = {offset->range.low, bytes ? offset->range.high + bytes->range.high - 1 : WIDE_INFINITY};
    if (pointer->window && !(bytes && bytes->range.low > pointer->window_size->range.high)) {
        const Interval window = pointer->window_start->range;
        touched = (Interval){wide_max(touched.low, window.low),
                             wide_min(touched.high, window.high + pointer->window_size->range.high - 1)};
    }
    return touched.low <= touched.high ? touched : INTERVAL_ALL;
}

void writes_cover(World *world, Writes *writes, Object *object, Interval bytes)
{
    for (size_t i = 0; i < writes->count; i++)
        if (writes->items[i].object == object) {
            writes->items[i].bytes = interval_hull(writes->items[i].bytes, bytes);
            return;
        }
    LIST_PUSH(world->arena, *writes, (Write){.object = object, .bytes = bytes, .type = TYPE_NONE});
}

static void record(World *world, Content *content, Write write)
{
    state_set(world, write.object, content);
    if (world->journalling)
        LIST_PUSH(world->arena, world->journal, write);
}

void memory_replace(World *world, Object *object, Content *content, Interval bytes)
{
    record(world, content, (Write){.object = object, .bytes = bytes});
}

void memory_forget(World *world, Object *object, Interval bytes)
{
    memory_forget_write(world, (Write){.object = object, .bytes = bytes, .is_suspected = world->suspecting});
}

void memory_forget_write(World *world, Write write)
{
    Object *object = write.object;
    const Interval bytes = write.bytes;
    if (object->storage->is_const)
        return;
    for (size_t i = 0; i < object->storage->links.count; i++)
        if (intervals_overlap(object->storage->links.items[i].bytes, bytes))
            object_escape(world, object->storage->links.items[i].target);
    if (!object_is_private(world, object) && object->space != SPACE_SHARED)
        writes_cover(world, &world->sharing->written, object, bytes);
    Content *before = state_content(world, object), *content = content_forget(world, object, before, bytes);
    // A variable that still has its initial value may well be waiting for that other code to set it.
    if (write.is_suspected && !world->sharing && before != object->storage->initial)
        content_recall(content, before);
    write.type = TYPE_NONE;
    record(world, write.stripe.period ? content_stripe(content, before, write.stripe) : content, write);
}

// A thread does not know what other threads leave in the memory that they all write, so it keeps no log of it.
// Shared memory is the exception between two barriers: any other write there would be a race.
static bool keeps_log(const World *world, const Object *object)
{
    return object_is_private(world, object) || object->space == SPACE_SHARED;
}

// A floating-point store changes nothing that is known of an object without such numbers, and a scalar has one place.
static bool may_be_hit(const World *world, const Object *object, const Target *target, IrType type)
{
    if (type.kind == IR_FLOAT && !object->storage->holds_reals)
        return false;
    if (object->is_variable && object->storage->slot && object->storage->slot->type.kind != IR_VOID &&
        !term_is_false(target->offset))
        return false;
    return world->sharing ? object->space != SPACE_HOST
                          : object->space == SPACE_HOST || object->space == SPACE_PINNED ||
                                object->space == SPACE_MANAGED || type.kind == IR_VOID;
}

static void forget_aliases(World *world, const Target *target, IrType type)
{
    if (target->object && !object_may_alias(target->object))
        return;
    world->steps += world->escaped.count;
    world->suspecting++;
    for (size_t i = 0; i < world->escaped.count; i++)
        if (may_be_hit(world, world->escaped.items[i], target, type))
            memory_forget(world, world->escaped.items[i], INTERVAL_ALL);
    world->suspecting--;
}

// NULL when the write needs no log entry; else what the target holds, to go before the entry.
static Content *begin_write(World *world, const Target *target, Interval bytes, IrType type)
{
    forget_aliases(world, target, type);
    if (!target->object)
        return NULL;
    if (keeps_log(world, target->object) && !target->object->storage->stands_for_many)
        return state_content(world, target->object);
    memory_forget(world, target->object, bytes);
    return NULL;
}

static Stripe stripe_of(Term *offset, Wide bytes)
{
    Wide period = 0;
    for (size_t i = 0; offset->kind == TERM_SUM && i < offset->count; i++)
        period = wide_gcd(period, offset->coefficients[i]);
    const Wide phase = period ? offset->constant - period * wide_floor_div(offset->constant, period) : 0;
    return bytes < period && phase + bytes <= period ? (Stripe){period, {phase, phase + bytes - 1}} : (Stripe){0};
}

static void end_write(World *world, const Target *target, Content *before, Content *after, Interval bytes, IrType type)
{
    const Wide size = content_last_store_bytes(after);
    record(world, term_is_true(target->when) ? after : content_choice(world, target->when, after, before),
           (Write){target->object, bytes, type, size && !world->sharing ? stripe_of(target->offset, size) : (Stripe){0},
                   false});
}

static bool covers(const Target *target, const Term *bytes)
{
    return term_is_false(target->offset) && target->object->size == bytes;
}

static Value load_target(World *world, const Target *target, IrType type)
{
    Object *object = target->object;
    if (!object || type.size_bytes > 8)
        return value_unknown(world, type, SYMBOL_UNKNOWN, "a value loaded from memory");
    Content *content = state_content(world, object);
    object->storage->last_read = world->steps;
    if (object_is_private(world, object))
        return content_load(world, content, target->offset, type);
    world->data_loads++;
    // Floating-point data rarely decides an address, and knowing it would have many kernels run twice.
    if (type.kind == IR_FLOAT && object->space != SPACE_CONSTANT && object->space != SPACE_SHARED)
        return content_datum(world, content, target->offset, type);
    Value value = content_load(world, content, target->offset, type);
    const Object *pointee = pointer_object(world, value);
    const bool is_datum = pointee
                              ? pointee->space == SPACE_UNKNOWN
                              : value.bits->kind == TERM_SYMBOL && value.bits->depends & (SYMBOL_DATA | SYMBOL_OPEN);
    if (!is_datum && object->space != SPACE_SHARED)
        writes_cover(world, &world->sharing->trusted, object,
                     memory_span(&no_marks, target->offset, term_constant(world->terms, type.size_bytes)));
    return value;
}

Value memory_load(World *world, Value pointer, IrType type)
{
    Targets targets;
    pointer_targets(world, pointer, &targets);
    Value value = {0};
    for (size_t i = targets.count; i--;) {
        // A load through null does not come back.
        if (!targets.items[i].object && (i || value.bits))
            continue;
        const Value here = load_target(world, &targets.items[i], type);
        value = value.bits ? value_choice(world->terms, targets.items[i].when, here, value) : here;
    }
    return value;
}

// Whether knowing the value could decide an address: nothing in it is lost or data.
static bool may_be_index(World *world, IrType type, Value value)
{
    if (type.kind == IR_FLOAT || value.bits->depends & SYMBOL_DATA)
        return false;
    const TermList lost = term_symbols(world->terms, value.bits, SYMBOL_UNKNOWN);
    for (size_t i = 0; i < lost.count; i++)
        if (!lost.items[i]->symbol->is_placeholder)
            return false;
    return true;
}

void memory_store(World *world, Value pointer, IrType type, Value value)
{
    Targets targets;
    pointer_targets(world, pointer, &targets);
    Term *size = term_constant(world->terms, type.size_bytes);
    for (size_t i = 0; i < targets.count; i++) {
        const Target *target = &targets.items[i];
        if (!target->object && term_is_false(target->offset))
            continue;
        const Interval bytes = memory_span(pointer.marks, target->offset, size);
        Content *before = begin_write(world, target, bytes, type);
        if (target->object) {
            object_link(world, target->object, bytes, value);
            target->object->storage->holds_integers |= type.kind != IR_FLOAT;
            target->object->storage->holds_reals |= type.kind == IR_FLOAT;
            if (world->probing && target->object->space == SPACE_LOCAL && !covers(target, size) &&
                may_be_index(world, type, value))
                target->object->storage->last_index_stored = world->steps;
        }
        if (before)
            end_write(world, target, before,
                      content_store(world, covers(target, size) ? NULL : before, target->offset, type, value), bytes,
                      term_is_constant(target->offset) && object_is_private(world, target->object) ? type : TYPE_NONE);
    }
}

static Content *copy_from(World *world, const Target *to, Content *before, const Target *from, Term *bytes)
{
    enum { LONGEST_TEXT = 4096 };
    const Object *object = from->object;
    const char *text = object->storage->text;
    const bool is_text = text && object->size->constant <= LONGEST_TEXT && object->size->constant == strlen(text) + 1;
    Content *source = is_text ? content_text(world, text) : state_content(world, from->object);
    from->object->storage->last_read = world->steps;
    if (!keeps_log(world, from->object)) {
        world->data_loads++;
        to->object->storage->holds_elements = true;
        writes_cover(world, &world->sharing->trusted, from->object, memory_span(&no_marks, from->offset, bytes));
    }
    return content_copy(world, covers(to, bytes) ? NULL : before, to->offset, bytes, source, from->offset);
}

static void copy_links(World *world, Object *to, Interval written, const Target *from, Term *bytes)
{
    const Interval read = memory_span(&no_marks, from->offset, bytes);
    const size_t count = from->object == to ? 0 : from->object->storage->links.count;
    for (size_t i = 0; i < count; i++) {
        const Link link = from->object->storage->links.items[i];
        const Wide shift = written.low - read.low;
        const bool is_exact = term_is_constant(from->offset) && written.high - written.low == read.high - read.low;
        if (intervals_overlap(link.bytes, read))
            object_link(world, to, is_exact ? interval_add(link.bytes, (Interval){shift, shift}) : written,
                        value_address(world->terms, link.target));
    }
    world->steps += count;
}

void memory_copy(World *world, Value target, Value source, Term *bytes)
{
    Targets to, from;
    pointer_targets(world, target, &to);
    pointer_targets(world, source, &from);
    for (size_t i = 0; i < to.count; i++) {
        const Target *end = &to.items[i];
        if (!end->object)
            continue;
        const Interval written = memory_span(&no_marks, end->offset, bytes);
        Content *before = begin_write(world, end, written, TYPE_NONE), *after = NULL;
        for (size_t j = 0; j < from.count; j++) {
            if (!from.items[j].object)
                continue;
            end->object->storage->holds_integers |= from.items[j].object->storage->holds_integers;
            end->object->storage->holds_reals |= from.items[j].object->storage->holds_reals;
            if (from.items[j].object->storage->last_index_stored)
                end->object->storage->last_index_stored = world->steps;
            copy_links(world, end->object, written, &from.items[j], bytes);
            if (world->sharing && from.items[j].object->space == SPACE_SHARED)
                world->sharing->passes_on_unknown = true;
            Content *copied = before ? copy_from(world, end, before, &from.items[j], bytes) : NULL;
            after = after ? content_choice(world, from.items[j].when, copied, after) : copied;
        }
        if (after)
            end_write(world, end, before, after, written, TYPE_NONE);
        else if (before)
            memory_forget(world, end->object, written);
    }
}

void memory_fill(World *world, Value target, Term *byte, Term *bytes)
{
    Targets targets;
    pointer_targets(world, target, &targets);
    for (size_t i = 0; i < targets.count; i++) {
        const Target *end = &targets.items[i];
        const Interval written = memory_span(&no_marks, end->offset, bytes);
        Content *before = end->object ? begin_write(world, end, written, TYPE_NONE) : NULL;
        if (before)
            end_write(world, end, before,
                      content_fill(world, covers(end, bytes) ? NULL : before, end->offset, bytes, byte), written,
                      TYPE_NONE);
    }
}

static void forget_at(World *world, Value pointer, Term *bytes, bool is_unseen)
{
    Targets targets;
    pointer_targets(world, pointer, &targets);
    for (size_t i = 0; i < targets.count; i++) {
        Object *object = targets.items[i].object;
        if (!object)
            continue;
        object->has_unseen_writes |= is_unseen && !world->probing;
        memory_forget(world, object, memory_span(pointer.marks, targets.items[i].offset, bytes));
    }
}

void memory_forget_at(World *world, Value pointer, Term *bytes)
{
    forget_at(world, pointer, bytes, true);
}

void memory_overwrite(World *world, Value pointer, Term *bytes)
{
    forget_at(world, pointer, bytes, false);
}

void memory_forget_aliases(World *world, Value pointer)
{
    Targets targets;
    pointer_targets(world, pointer, &targets);
    for (size_t i = 0; i < targets.count; i++)
        if (targets.items[i].object)
            forget_aliases(world, &targets.items[i], TYPE_NONE);
}

Term *ghost_get(World *world, Object *ghost)
{
    return content_load(world, state_content(world, ghost), world->terms->zero, TYPE_LONG).bits;
}

void ghost_set(World *world, Object *ghost, Term *value)
{
    memory_store(world, value_address(world->terms, ghost), TYPE_LONG, value_of(world->terms, value));
}

Object *object_ghost(World *world, Term *value)
{
    Object *ghost = object_new(world, SPACE_HOST, term_constant(world->terms, TYPE_LONG.size_bytes), (Site){0});
    ghost->storage->is_ghost = true;
    content_start(world, ghost,
                  content_store(world, NULL, world->terms->zero, TYPE_LONG, value_of(world->terms, value)));
    return ghost;
}
