// Finds what a loop changes, and what one round makes of it.
#include "engine/exec/loop.h"
#include "engine/exec/slot.h"
#include "engine/memory/memory.h"
#include "engine/memory/object.h"
#include "engine/memory/state.h"
#include "engine/trace/value.h"

enum { MAX_PROBES = 8, MAX_SCALARS_PER_OBJECT = 32, MAX_CELLS = 512 };

// Memory behind an unknown pointer that differs from round to round is as good as new in each.
static bool is_outside(Machine *machine, const Loop *loop, const Object *object)
{
    if (object->space == SPACE_UNKNOWN && term_mentions(machine->terms, object->exists, loop->iteration))
        return false;
    return object->id < loop->first_object || object->storage->is_ancient;
}

static bool stripe_covers(Stripe outer, Stripe inner)
{
    return !outer.period || (outer.period == inner.period && interval_within(inner.phase, outer.phase));
}

static Stripe stripe_hull(Stripe a, Stripe b)
{
    return a.period == b.period ? (Stripe){a.period, interval_hull(a.phase, b.phase)} : (Stripe){0};
}

// Returns whether the cells changed.
static bool add_write(Machine *machine, Loop *loop, Write write)
{
    size_t scalars = 0;
    Cell *stretch = NULL;
    for (size_t i = 0; i < loop->cells.count; i++) {
        Cell *cell = &loop->cells.items[i];
        if (cell->place.object != write.object)
            continue;
        const bool is_same =
            cell_is_scalar(cell)
                ? type_equal(cell->place.type, write.type) && cell->place.bytes.low == write.bytes.low
                : interval_within(write.bytes, cell->place.bytes) && stripe_covers(cell->place.stripe, write.stripe);
        if (is_same) {
            cell->is_written = true;
            cell->place.is_suspected &= write.is_suspected;
            return false;
        }
        scalars += cell_is_scalar(cell);
        if (intervals_overlap(cell->place.bytes, write.bytes) || scalars > MAX_SCALARS_PER_OBJECT ||
            loop->cells.count > MAX_CELLS)
            stretch = cell;
    }
    machine->world->steps += loop->cells.count / 8;
    if (stretch) {
        write = (Write){write.object, interval_hull(write.bytes, stretch->place.bytes), TYPE_NONE,
                        stripe_hull(write.stripe, stretch->place.stripe),
                        write.is_suspected && stretch->place.is_suspected};
        *stretch = loop->cells.items[--loop->cells.count];
        add_write(machine, loop, write);
    } else {
        LIST_PUSH(machine->arena, loop->cells, (Cell){.place = write, .is_written = true});
    }
    return true;
}

// The variables that the loop plainly assigns. Starting with them saves a probe, and keeps a[i] from looking like a[0].
static void add_assigned(Machine *machine, Loop *loop, const IrNode *node)
{
    if ((node->op == IR_STORE || node->op == IR_UPDATE) && node->operands[0]->op == IR_LOCAL) {
        const IrSlot *slot = &machine->frame->routine->function->slots[node->operands[0]->number];
        const IrType type = slot->type;
        Object *object = type.kind != IR_VOID ? slot_object(machine, slot) : NULL;
        if (object)
            add_write(machine, loop, (Write){.object = object, .bytes = {0, type.size_bytes - 1}, .type = type});
    }
    for (size_t i = 0; i < node->count; i++)
        add_assigned(machine, loop, node->operands[i]);
}

static Value address_of(Machine *machine, const Cell *cell)
{
    return value_offset(machine->terms, value_address(machine->terms, cell->place.object), cell->place.bytes.low);
}

static Term *new_placeholder(Machine *machine, const Loop *loop, Interval range)
{
    LoopMemory *memory = loop->memory;
    if (memory->used_placeholders == memory->placeholders.count)
        LIST_PUSH(machine->arena, memory->placeholders, NULL);
    Term **kept = &memory->placeholders.items[memory->used_placeholders++];
    if (!*kept || (*kept)->range.low != range.low || (*kept)->range.high != range.high) {
        *kept = term_apply(machine->terms, symbol_new(machine->terms, SYMBOL_UNKNOWN, range, "a loop's variable"),
                           &loop->iteration, 1);
        (*kept)->symbol->is_placeholder = true;
    }
    return *kept;
}

static void make_placeholder(Machine *machine, const Loop *loop, Cell *cell)
{
    Terms *terms = machine->terms;
    const IrType type = cell->place.type;
    cell->entry = cell->head = memory_load(machine->world, address_of(machine, cell), type);
    cell->head.bits = new_placeholder(machine, loop, type_range(type));
    if (cell->entry.marks->unset) {
        cell->was_unset = new_placeholder(machine, loop, (Interval){0, 1});
        value_mark(machine->terms, &cell->head)->unset = term_truth(terms, cell->was_unset);
    }
}

static void install_placeholders(Machine *machine, Loop *loop)
{
    for (size_t i = 0; i < loop->cells.count; i++) {
        Cell *cell = &loop->cells.items[i];
        if (cell_is_scalar(cell) && !cell->head.bits)
            make_placeholder(machine, loop, cell);
    }
    for (size_t i = 0; i < loop->cells.count; i++) {
        Cell *cell = &loop->cells.items[i];
        cell->is_written = false;
        if (cell->objects)
            cell->head.object = cell->objects;
        if (cell_is_scalar(cell))
            memory_store(machine->world, address_of(machine, cell), cell->place.type, cell->head);
        else
            memory_forget_write(machine->world, cell->place);
    }
}

static const Cell *swapped_with(const Loop *loop, const Cell *cell)
{
    for (size_t i = 0; i < loop->cells.count; i++) {
        const Cell *other = &loop->cells.items[i];
        if (other != cell && cell_is_scalar(other) && other->head.bits && other->next.bits == cell->head.bits &&
            cell->next.bits == other->head.bits && other->next.object == cell->head.object &&
            cell->next.object == other->head.object)
            return other;
    }
    return NULL;
}

// Checks the guess about where a pointer points at the head of a round. Returns whether it had to guess again.
static bool guess_objects(Machine *machine, Loop *loop, Cell *cell)
{
    Terms *terms = machine->terms;
    if (cell->is_lost)
        pointer_escape(machine->world, cell->next);
    if (cell->is_lost || cell->next.object == cell->head.object)
        return false;
    const bool was_renewed = cell->renewed;
    if (loop_guess_renewal(machine, loop, cell))
        return !was_renewed;
    const Cell *partner = swapped_with(loop, cell);
    const Object *target = pointer_object(machine->world, cell->next);
    Term *guess = NULL;
    if (partner)
        guess = term_choice(terms, term_mod(terms, loop->iteration, term_constant(terms, 2)), partner->entry.object,
                            cell->entry.object);
    else if (term_is_false(cell->next.object) ||
             (target && is_outside(machine, loop, target) && target->space != SPACE_UNKNOWN))
        guess = term_choice(terms, loop->iteration, cell->next.object, cell->entry.object);
    if (guess && guess == cell->head.object)
        return false;
    cell->is_lost = !guess || cell->objects;
    cell->objects = guess;
    if (cell->is_lost) {
        pointer_escape(machine->world, cell->entry);
        pointer_escape(machine->world, cell->next);
        cell->objects =
            value_unknown(machine->world, TYPE_POINTER, SYMBOL_UNKNOWN, "a pointer that a loop changes").object;
    }
    return true;
}

static bool varies(Machine *machine, const Loop *loop, const Launch *launch)
{
    for (size_t axis = 0; axis < 3; axis++)
        if (term_mentions(machine->terms, launch->grid[axis].bits, loop->iteration) ||
            term_mentions(machine->terms, launch->block[axis].bits, loop->iteration))
            return true;
    for (size_t i = 0; i < launch->arguments.count; i++) {
        const Value value = launch->arguments.items[i].value;
        if ((value.bits->kind == TERM_CHOICE && term_mentions(machine->terms, value.bits, loop->iteration)) ||
            term_mentions(machine->terms, value.object, loop->iteration))
            return true;
    }
    return false;
}

// Returns whether the probe must be repeated, because it read something that turned out to change.
static bool read_results(Machine *machine, Loop *loop, size_t first_write, size_t first_step)
{
    bool again = false;
    loop->renews = NULL;
    machine_blame(machine, loop->node);
    for (size_t i = 0; i < loop->cells.count; i++) {
        Cell *cell = &loop->cells.items[i];
        if (cell_is_scalar(cell))
            cell->next = machine_is_live(machine)
                             ? memory_load(machine->world, address_of(machine, cell), cell->place.type)
                             : cell->head;
    }
    for (size_t i = 0; i < loop->cells.count; i++)
        if (cell_is_scalar(&loop->cells.items[i]))
            again |= guess_objects(machine, loop, &loop->cells.items[i]);
    for (size_t i = first_write; i < machine->world->journal.count; i++) {
        const Write write = machine->world->journal.items[i];
        if (is_outside(machine, loop, write.object) && add_write(machine, loop, write))
            again |= write.type.kind != IR_VOID || write.object->storage->last_read >= first_step;
    }
    return again;
}

static bool probe_once(Machine *machine, Loop *loop)
{
    const size_t first_event = machine->events.count, first_jump = machine->jumps.count,
                 first_launch = machine->launches.count;
    const size_t data_loads = machine->world->data_loads, volatile_loads = machine->loops.volatile_loads,
                 first_journal = machine->world->journal.count;
    const Checkpoint entry = state_save(machine->world);
    install_placeholders(machine, loop);
    const size_t first_write = machine->world->journal.count, first_step = ++machine->world->steps;
    Round round;
    loop_run_round(machine, loop->node, &round);
    loop->tested = round.tested;
    loop->goes_on = path_since(machine->world, machine->world->state.path, loop->entry.path);
    loop->has_jumps = machine->jumps.count > first_jump;
    loop->loads_data = machine->world->data_loads > data_loads;
    loop->spins = machine->loops.volatile_loads > volatile_loads;
    for (size_t i = first_launch; i < machine->launches.count; i++) {
        loop->launches = true;
        loop->takes_slots |= machine->launches.items[i]->routine->takes_slots;
        loop->launch_varies |= varies(machine, loop, machine->launches.items[i]);
    }
    const bool again = read_results(machine, loop, first_write, first_step);
    machine->events.count = first_event;
    machine->jumps.count = first_jump;
    machine->world->journal.count = first_journal;
    state_restore(machine->world, entry);
    return again;
}

// What now plays the part that `object` played when the loop last ran; NULL when that is not clear.
static Object *successor(const Machine *machine, Object *object)
{
    const Thread *thread = machine->thread;
    if (object->storage->slot)
        return slot_object(machine, object->storage->slot);
    if (thread && object->storage->counts_waits)
        return object->storage->counts_waits == WAITS_OF_BLOCK  ? thread->phase
               : object->storage->counts_waits == WAITS_OF_WARP ? thread->warp_phase
                                                                : thread->grid_phase;
    return machine->world->iterations.count > (thread ? thread->launch->outer_iterations : 0) ? object : NULL;
}

// A loop is probed in each round of one around it, and in each launch; what it changed before is a good first guess.
static void use_hints(Machine *machine, Loop *loop)
{
    const Writes *hints = &loop->memory->written;
    for (size_t i = 0; i < hints->count; i++) {
        Write write = hints->items[i];
        write.object = successor(machine, write.object);
        if (write.object)
            add_write(machine, loop, write);
    }
}

static void keep_written(Machine *machine, Loop *loop)
{
    Writes *hints = &loop->memory->written;
    hints->count = 0;
    size_t kept = 0;
    for (size_t i = 0; i < loop->cells.count; i++) {
        Cell *cell = &loop->cells.items[i];
        if (!cell->is_written && !(cell_is_scalar(cell) && cell->head.bits))
            continue;
        if (cell->is_written)
            LIST_PUSH(machine->arena, *hints, cell->place);
        loop->cells.items[kept++] = *cell;
    }
    loop->cells.count = kept;
}

bool loop_probe(Machine *machine, Loop *loop)
{
    add_assigned(machine, loop, loop->node);
    use_hints(machine, loop);
    loop_push_iteration(machine, loop->iteration);
    machine->world->probing++;
    machine->world->journalling++;
    bool again = true;
    for (size_t i = 0; again && i < MAX_PROBES && !machine_is_spent(machine); i++)
        again = probe_once(machine, loop);
    machine->world->journalling--;
    machine->world->probing--;
    loop_pop_iteration(machine);
    keep_written(machine, loop);
    return !again && !machine_is_spent(machine);
}
