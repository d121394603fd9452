// Chooses between unrolling a loop and summarising it, and unrolls.
#include "engine/exec/loop.h"

#include "engine/exec/call.h"
#include "engine/exec/eval.h"
#include "engine/memory/object.h"
#include "engine/memory/state.h"

enum {
    MAX_OPEN_TRIPS = 16,
    MAX_LAUNCHING_TRIPS = 16,
    MAX_LAUNCHING_NEST = 48,
    MAX_TABLE_BYTES = 256,
    PEELED_TRIPS = 4
};

void loop_push_iteration(Machine *machine, Term *iteration)
{
    LIST_PUSH(machine->arena, machine->world->iterations, iteration);
    LIST_PUSH(machine->arena, machine->terms->context, iteration);
}

void loop_pop_iteration(Machine *machine)
{
    machine->world->iterations.count--;
    machine->terms->context.count--;
}

Term *loop_test(Machine *machine, const IrNode *node, Round *round)
{
    Term *condition = eval_condition(machine, node->operands[0]);
    const State before = state_fork(machine->world);
    state_assume(machine->world, term_not(machine->terms, condition));
    round->exit = machine->world->state;
    machine->world->state = before;
    state_assume(machine->world, condition);
    return condition;
}

void loop_run_round(Machine *machine, const IrNode *node, Round *round)
{
    const bool body_first = node->flags & IR_BODY_FIRST;
    *round = (Round){.tested = machine->terms->one};
    if (!body_first)
        round->tested = loop_test(machine, node, round);
    eval(machine, node->operands[1]);
    eval(machine, node->operands[2]);
    if (body_first)
        loop_test(machine, node, round);
}

// Runs `trips` rounds and one more test, and returns the joined exits.
static State unroll(Machine *machine, const IrNode *node, size_t trips)
{
    const size_t outer = machine->loops.unrolled;
    LIST(State) exits = {0};
    machine->loops.unrolled *= trips ? trips : 1;
    for (size_t i = 0; i <= trips && machine_is_live(machine); i++) {
        Round round;
        loop_run_round(machine, node, &round);
        LIST_PUSH(machine->arena, exits, round.exit);
    }
    machine->loops.unrolled = outer;
    const State going_on = state_fork(machine->world);
    machine->world->state.path = NULL;
    while (exits.count)
        state_join(machine->world, exits.items[--exits.count]);
    const State exit = state_fork(machine->world);
    machine->world->state = going_on;
    return exit;
}

// The cells that the loop's conditions depend on, directly or through one other, as far as data does not decide them.
static bool *steering_cells(Machine *machine, const Loop *loop)
{
    bool *steers = ARENA_ARRAY(machine->arena, bool, loop->cells.count);
    for (size_t i = 0; i < loop->cells.count; i++) {
        const Cell *cell = &loop->cells.items[i];
        if (!cell_is_scalar(cell) || !term_mentions(machine->terms, loop->goes_on, cell->head.bits))
            continue;
        for (size_t j = 0; j < loop->cells.count; j++) {
            const Cell *other = &loop->cells.items[j];
            steers[j] |= cell_is_scalar(other) && !(other->next.bits->depends & SYMBOL_DATA) &&
                         (j == i || term_mentions(machine->terms, cell->next.bits, other->head.bits));
        }
    }
    return steers;
}

// How many whole rounds the loop runs at most, by following the probe's terms; more than `most` when it is not known,
// or when more than `most_open` of the rounds may or may not happen.
static size_t simulate(Machine *machine, const Loop *loop, size_t most, size_t most_open)
{
    Terms *terms = machine->terms;
    Bindings now = loop_entry_values(machine, loop), next = loop_entry_values(machine, loop);
    const bool *steers = steering_cells(machine, loop);
    size_t open_trips = 0;
    for (size_t trips = 0; trips <= most && open_trips <= most_open; trips++) {
        Term *count = term_constant(terms, trips);
        Term *goes_on =
            term_replace(terms, term_substitute(terms, loop->goes_on, now.items, now.count), loop->iteration, count);
        if (term_is_false(goes_on) ||
            (goes_on->depends == SYMBOL_INPUT && machine_proves(machine, term_not(terms, goes_on))))
            return trips;
        open_trips += !term_is_true(goes_on);
        for (size_t i = 0, at = 0; i < loop->cells.count; i++) {
            const Cell *cell = &loop->cells.items[i];
            if (steers[i])
                next.items[at].to = term_replace(terms, term_substitute(terms, cell->next.bits, now.items, now.count),
                                                 loop->iteration, count);
            else if (cell_is_scalar(cell))
                next.items[at].to = cell->head.bits;
            at += cell_is_scalar(cell) + (cell->was_unset != NULL);
        }
        const Bindings old = now;
        now = next;
        next = old;
    }
    return most + 1;
}

static size_t count_trips(Machine *machine, const Loop *loop, size_t most)
{
    if (loop->count->range.high <= most && (term_is_constant(loop->count) || loop->count->range.high <= MAX_OPEN_TRIPS))
        return (size_t)loop->count->range.high;
    return loop->is_irregular ? simulate(machine, loop, most, MAX_OPEN_TRIPS) : most + 1;
}

// Whether a summary would lose something about the cell that unrolling keeps.
static bool wants_unrolling(const Machine *machine, const Loop *loop, const Cell *cell)
{
    const Object *object = cell->place.object;
    if (cell_is_scalar(cell)) {
        // At any iteration, a short table of the host's looks like data.
        const bool is_short =
            !machine->thread && term_is_constant(loop->count) && loop->count->constant <= MAX_OPEN_TRIPS;
        const bool may_stay_unset = cell->was_unset && cell->next.marks->unset && cell->form != FORM_SAME;
        return cell->place.type.kind != IR_FLOAT &&
               (cell->is_lost || cell->renewed || may_stay_unset ||
                (cell->form == FORM_UNKNOWN && (is_short || !(cell->next.bits->depends & SYMBOL_DATA))));
    }
    for (size_t i = 0; i < object->storage->links.count; i++)
        if (object->storage->links.items[i].target->id >= loop->first_object &&
            object->storage->links.items[i].target->storage->freed)
            return true;
    // A small table of indices or pointers.
    return machine->thread && object->space == SPACE_LOCAL && object->size &&
           object->size->range.high <= MAX_TABLE_BYTES && object->storage->last_index_stored > loop->first_step &&
           !object->has_escaped;
}

static size_t most_trips_worth_unrolling(const Machine *machine, const Loop *loop)
{
    bool wanted = loop->is_irregular || loop->launch_varies || loop->takes_slots ||
                  (loop->shuffles_in_part && term_is_constant(loop->count));
    for (size_t i = 0; i < loop->cells.count; i++)
        wanted |= wants_unrolling(machine, loop, &loop->cells.items[i]);
    const size_t room = (loop->launches ? MAX_LAUNCHING_NEST : BUDGET_UNROLLED_NEST) / machine->loops.unrolled;
    const size_t most = !wanted || machine_is_hurried(machine) ? 1
                        : loop->launches                       ? MAX_LAUNCHING_TRIPS
                                                               : BUDGET_UNROLLED;
    return most < room ? most : room;
}

// A loop that runs inside itself, by recursion, needs symbols of its own.
static LoopMemory *recall(Machine *machine, const IrNode *node)
{
    LoopMemory *memory = map_get(&machine->loops.memories, node);
    for (const Frame *frame = machine->frame->caller; frame; frame = frame->caller)
        memory = frame->routine == machine->frame->routine ? NULL : memory;
    if (!memory) {
        memory = ARENA_NEW(machine->arena, LoopMemory);
        memory->iteration = term_variable(machine->terms, SYMBOL_ITERATION, (Interval){0, LOOP_MAX_ITERATIONS}, NULL);
        map_put(machine->arena, &machine->loops.memories, node, memory);
    }
    memory->used_placeholders = 0;
    return memory;
}

static bool analyse(Machine *machine, Loop *loop, const IrNode *node)
{
    *loop = (Loop){.node = node,
                   .entry = state_fork(machine->world),
                   .first_object = (uint32_t)machine->world->objects.count,
                   .first_step = machine->world->steps,
                   .cells = {loop->cells.items, 0, loop->cells.capacity}};
    loop->memory = recall(machine, node);
    loop->iteration = loop->memory->iteration;
    const size_t part_shuffles = machine->loops.part_shuffles;
    if (machine->world->iterations.count >= BUDGET_LOOP_DEPTH || !loop_probe(machine, loop)) {
        call_abandon(machine, node, "the budget for summarising nested loops was spent");
        return false;
    }
    loop->shuffles_in_part = machine->loops.part_shuffles != part_shuffles;
    machine_blame(machine, node);
    loop_find_exact_forms(machine, loop);
    loop_find_count(machine, loop);
    loop_find_other_forms(machine, loop);
    return true;
}

static bool never_repeats(Machine *machine, const IrNode *node)
{
    const IrNode *condition = node->operands[0];
    while (condition->op == IR_CONVERT)
        condition = condition->operands[0];
    if (condition->op == IR_INT || node->flags & IR_BODY_FIRST)
        return condition->op == IR_INT && !condition->number;
    const Checkpoint before = state_save(machine->world);
    const size_t first_event = machine->events.count;
    machine->world->probing++;
    const bool is_false = term_is_false(eval_condition(machine, condition));
    machine->world->probing--;
    machine->events.count = first_event;
    state_restore(machine->world, before);
    return is_false;
}

static void run_loop(Machine *machine, Loop *loop, const IrNode *node)
{
    if (!analyse(machine, loop, node))
        return;
    size_t most = most_trips_worth_unrolling(machine, loop);
    size_t trips = term_is_false(loop->goes_on) ? 0 : count_trips(machine, loop, most);
    // A search through a table of constants looks like one through data until it is tried.
    if (trips > most && loop->unknown_count && !loop->is_irregular && !loop->launches &&
        machine->loops.unrolled <= BUDGET_UNROLLED_NEST / BUDGET_UNROLLED) {
        most = BUDGET_UNROLLED;
        trips = simulate(machine, loop, most, 0);
    }
    // A counter that no round resets soon runs past its buffer, and the summary would lose it.
    if (trips > most && loop->takes_slots && most >= PEELED_TRIPS && term_is_constant(loop->count))
        trips = PEELED_TRIPS - 1;
    if (trips > most) {
        loop_summarise(machine, loop);
        return;
    }
    const State exit = unroll(machine, node, trips);
    // The count is only a guess once arrays are involved; whatever goes on past it gets a summary.
    if (machine_is_live(machine) &&
        machine_proves(machine, term_not(machine->terms,
                                         path_since(machine->world, machine->world->state.path, loop->entry.path))))
        machine->world->state.path = NULL;
    if (machine_is_live(machine) && analyse(machine, loop, node))
        loop_summarise(machine, loop);
    state_join(machine->world, exit);
}

void eval_loop(Machine *machine, const IrNode *node)
{
    if (machine->loops.exact_limit) {
        loop_run_exactly(machine, node);
        return;
    }
    if (never_repeats(machine, node)) {
        machine->world->state = unroll(machine, node, 0);
        return;
    }
    Loop loop = {0};
    if (machine->loops.spare_cells.count)
        loop.cells = machine->loops.spare_cells.items[--machine->loops.spare_cells.count];
    run_loop(machine, &loop, node);
    LIST_PUSH(machine->arena, machine->loops.spare_cells, loop.cells);
}
