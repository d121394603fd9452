// Exceptions and OpenMP regions. Neither is followed step by step: all that the body writes is forgotten instead.
#include "engine/exec/eval.h"
#include "engine/memory/memory.h"
#include "engine/memory/state.h"

// Runs the node, and returns what it wrote to the objects that were there before.
static Writes run_and_record(Machine *machine, const IrNode *node, Value *value)
{
    World *world = machine->world;
    const size_t first_write = world->journal.count, first_object = world->objects.count;
    world->journalling++;
    const Value result = eval(machine, node);
    if (value)
        *value = result;
    world->journalling--;
    Writes written = {0};
    Map known = {0}; // each object's latest write
    for (size_t i = first_write; i < world->journal.count; i++) {
        const Write write = world->journal.items[i];
        const Write *latest = map_get(&known, write.object);
        if ((write.object->id >= first_object && !write.object->storage->is_ancient) ||
            (latest && interval_within(write.bytes, latest->bytes)))
            continue;
        LIST_PUSH(machine->arena, written, write);
        map_put(machine->arena, &known, write.object, arena_copy(machine->arena, &write, sizeof write));
    }
    if (!world->journalling)
        world->journal.count = first_write;
    return written;
}

static void forget(Machine *machine, Writes written, bool ghosts_too)
{
    for (size_t i = 0; i < written.count; i++) {
        Object *object = written.items[i].object;
        if (!object->storage->is_ghost)
            memory_forget(machine->world, object, written.items[i].bytes);
        else if (ghosts_too)
            ghost_set(
                machine->world, object,
                term_fresh(machine->terms, SYMBOL_UNKNOWN, type_range(TYPE_LONG), "what was done before an exception"));
    }
}

// The cleanup also runs when an exception leaves the body from some point of it. A handler sees what it writes then.
Value eval_unwinding_body(Machine *machine, const IrNode *cleanup)
{
    if (!machine->tries)
        return eval(machine, cleanup->operands[0]);
    World *world = machine->world;
    const State before = state_fork(world);
    const size_t throws = machine->throws;
    Value value;
    const Writes written = run_and_record(machine, cleanup->operands[0], &value);
    if (machine->throws == throws)
        return value;
    const State after = state_fork(world);
    const size_t first_event = machine->events.count, first_jump = machine->jumps.count;
    // Where the body has another way out, the cleanup's launches are judged there.
    const bool is_repeat = machine_is_live(machine);
    world->state = before;
    state_fork(world);
    forget(machine, written, true);
    world->probing += is_repeat;
    eval(machine, cleanup->operands[1]);
    world->probing -= is_repeat;
    if (is_repeat)
        machine->events.count = first_event;
    machine->jumps.count = first_jump;
    world->state = after;
    state_fork(world);
    return value;
}

// A handler starts from some point of the body, so it sees any part of the body's writes.
Value eval_try(Machine *machine, const IrNode *node)
{
    World *world = machine->world;
    Terms *terms = machine->terms;
    const State before = state_fork(world);
    const size_t throws = machine->throws, first_jump = machine->jumps.count;
    machine->tries++;
    const Writes written = run_and_record(machine, node->operands[0], NULL);
    machine->tries--;
    if (machine->throws == throws || node->count == 1)
        return value_nothing(terms);
    const bool always_throws = !machine_is_live(machine) && machine->jumps.count == first_jump;
    Term *handler =
        term_fresh(terms, SYMBOL_UNKNOWN, (Interval){always_throws, node->count - 1}, "which exception is thrown");
    const size_t past_jumps = machine->jumps.count;
    State normal = state_fork(world), handled = {0};
    for (size_t i = 1; i < node->count; i++) {
        world->state = before;
        state_assume(world, term_eq(terms, handler, term_constant(terms, i)));
        forget(machine, written, true);
        eval(machine, node->operands[i]);
        state_join(world, handled);
        handled = state_fork(world);
    }
    // Paths that are joined must exclude one another.
    const bool handlers_go_on = handled.path || machine->jumps.count > past_jumps;
    for (size_t i = first_jump; i <= past_jumps && handlers_go_on; i++) {
        State *state = i < past_jumps ? &machine->jumps.items[i].state : &normal;
        world->state = *state;
        state_assume(world, term_not(terms, handler));
        *state = state_fork(world);
    }
    world->state = normal;
    state_join(world, handled);
    return value_nothing(terms);
}

// One thread is followed, and what the others write is forgotten before and after.
void eval_parallel(Machine *machine, const IrNode *node)
{
    World *world = machine->world;
    const Checkpoint before = state_save(world);
    const size_t first_event = machine->events.count, first_jump = machine->jumps.count;
    world->probing++;
    const Writes written = run_and_record(machine, node->operands[0], NULL);
    world->probing--;
    machine->events.count = first_event;
    machine->jumps.count = first_jump;
    state_restore(world, before);
    forget(machine, written, false);
    const Writes own = run_and_record(machine, node->operands[0], NULL);
    if (machine_is_live(machine))
        forget(machine, own, false);
}
