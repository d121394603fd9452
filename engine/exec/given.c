#include "engine/exec/given.h"

#include "engine/memory/log.h"
#include "engine/memory/object.h"
#include "engine/memory/state.h"

enum { MAX_GIVEN = 128, MAX_VISITED_WRITES = 512 };

// The first value for a place stands.
static void add(Machine *machine, Launch *launch, const Object *holder, Term *offset, IrType type, Value value)
{
    if (launch->given.count == MAX_GIVEN) {
        launch->lacks_some_given = true;
        return;
    }
    for (size_t i = 0; i < launch->given.count; i++)
        if (launch->given.items[i].holder == holder && launch->given.items[i].offset == offset)
            return;
    LIST_PUSH(machine->arena, launch->given,
              (Given){holder, offset, type, value.bits, pointer_object(machine->world, value)});
}

static bool is_argument(const Launch *launch, const Object *object)
{
    for (size_t i = 0; i < launch->arguments.count; i++)
        if (launch->arguments.items[i].copy == object)
            return true;
    return false;
}

void given_note_load(Machine *machine, const Object *holder, Value pointer, IrType type, Value value)
{
    if (!machine->thread || !holder || machine->world->probing || holder->space == SPACE_SHARED ||
        holder->space == SPACE_HEAP || (holder->space == SPACE_LOCAL && !is_argument(machine->thread->launch, holder)))
        return;
    add(machine, machine->thread->launch, holder, pointer.bits, type, value);
}

// The stores to `bytes` of the log, newest first, which lie `shift` further on in the argument.
static void add_stores(Machine *machine, Launch *launch, const Object *copy, const Content *log, Interval bytes,
                       Wide shift, int *left)
{
    for (; log && --*left > 0; log = log->before) {
        if (log->kind == CHOICE)
            add_stores(machine, launch, copy, log->source, bytes, shift, left);
        if ((log->kind != STORE && log->kind != COPY) || !term_is_constant(log->offset))
            continue;
        const Wide at = log->offset->constant;
        if (log->kind == STORE && bytes.low <= at && at <= bytes.high) {
            add(machine, launch, copy, term_constant(machine->terms, at + shift), log->type, log->value);
        } else if (log->kind == COPY && term_is_constant(log->term) && term_is_constant(log->bytes)) {
            const Wide step = log->term->constant - at;
            const Interval part = {wide_max(bytes.low, at) + step,
                                   wide_min(bytes.high, at + log->bytes->constant - 1) + step};
            if (part.low <= part.high)
                add_stores(machine, launch, copy, log->source, part, shift - step, left);
        }
    }
}

void given_note_members(Machine *machine, Launch *launch, Object *copy)
{
    int left = MAX_VISITED_WRITES;
    if (!machine->world->probing)
        add_stores(machine, launch, copy, state_content(machine->world, copy),
                   (Interval){0, copy->size->range.high - 1}, 0, &left);
}
