// Runs a host loop on constants, round by round, where its summary has lost integers. The summary's events stand, since
// they cover all rounds; only the state after the loop is replaced.
#include "engine/budget.h"
#include "engine/exec/eval.h"
#include "engine/exec/loop.h"
#include "engine/memory/object.h"
#include "engine/memory/state.h"

enum { GIVEN_UP = 1, SAMPLED_ROUNDS = 4, FEWEST_STEPS_PER_ROUND = 12 };

void loop_give_up_exact(Machine *machine)
{
    machine->loops.exact_limit = GIVEN_UP;
    machine->world->state.path = NULL;
}

// `rounds` is how many are to come, or 0 when that is not known.
static void run_rounds(Machine *machine, const IrNode *node, Wide rounds)
{
    World *world = machine->world;
    const size_t first_step = world->steps;
    for (size_t done = 0; machine_is_live(machine); done++) {
        const Wide expected = done == SAMPLED_ROUNDS ? (Wide)(world->steps - first_step) * rounds / SAMPLED_ROUNDS : 0;
        if (world->steps > machine->loops.exact_limit || first_step + expected > machine->loops.exact_limit)
            break;
        if (done || !(node->flags & IR_BODY_FIRST)) {
            const Term *goes_on = eval_condition(machine, node->operands[0]);
            if (term_is_false(goes_on))
                return;
            if (!term_is_true(goes_on))
                break;
        }
        eval(machine, node->operands[1]);
        eval(machine, node->operands[2]);
    }
    if (machine_is_live(machine))
        loop_give_up_exact(machine);
}

void loop_run_exactly(Machine *machine, const IrNode *node)
{
    run_rounds(machine, node, 0);
}

static bool has_lost_scalar(const Machine *machine, const Loop *loop)
{
    for (size_t i = 0; i < loop->cells.count; i++) {
        const Cell *cell = &loop->cells.items[i];
        if (cell_is_scalar(cell) && cell->place.type.kind != IR_FLOAT && !cell->place.object->storage->is_ghost &&
            (cell->form == FORM_UNKNOWN || cell->is_lost))
            return true;
        // A vector that grows.
        const Object *buffer = cell->renewed ? pointer_object(machine->world, cell->next) : NULL;
        if (buffer && buffer->storage->holds_integers)
            return true;
    }
    return false;
}

// What the loop does to the GPU's memory and streams must happen once, with the objects that its events name.
static bool stays_on_host(const Machine *machine, size_t first_event)
{
    for (size_t i = first_event; i < machine->events.count; i++) {
        const Event *event = &machine->events.items[i];
        const Object *object = event->region.object;
        if (event->order || (event->kind != EVENT_ACCESS && (!object || object->space != SPACE_HOST)))
            return false;
    }
    return true;
}

void loop_refine(Machine *machine, const Loop *loop, size_t first_event, size_t first_jump, bool has_lost_array)
{
    World *world = machine->world;
    Loops *loops = &machine->loops;
    const size_t allowed = budget_of(machine->terms, BUDGET_EXACT_LOOP_STEPS);
    const Wide rounds = loop->unknown_count || loop->has_jumps ? 0 : loop->count->range.high;
    if (machine->thread || world->probing || loop->launches || (!has_lost_array && !has_lost_scalar(machine, loop)) ||
        (!loop->unknown_count && !term_is_constant(loop->count)) || rounds * FEWEST_STEPS_PER_ROUND > allowed ||
        loops->exact_steps > budget_of(machine->terms, BUDGET_EXACT_JOB_STEPS) || machine_is_hurried(machine) ||
        !stays_on_host(machine, first_event))
        return;
    Budget *budget = &machine->budget;
    const Checkpoint summarised = state_save(world);
    const size_t past_events = machine->events.count, past_jumps = machine->jumps.count, first_step = world->steps,
                 first_write = world->journal.count, hurry_limit = budget->hurry_limit, step_limit = budget->step_limit;
    budget->hurry_limit += 2 * allowed;
    budget->step_limit += 2 * allowed;
    loops->exact_limit = first_step + allowed;
    world->state = loop->entry;
    world->probing++;
    run_rounds(machine, loop->node, rounds);
    world->probing--;
    const bool has_failed = loops->exact_limit == GIVEN_UP || machine_is_spent(machine);
    const size_t steps = world->steps - first_step;
    loops->exact_limit = 0;
    loops->exact_steps += steps;
    budget->hurry_limit = hurry_limit + steps;
    budget->step_limit = budget->step_limit ? step_limit + steps : 0;
    machine->events.count = past_events;
    const size_t own_jumps = has_failed ? 0 : machine->jumps.count - past_jumps;
    for (size_t i = 0; i < own_jumps; i++)
        machine->jumps.items[first_jump + i] = machine->jumps.items[past_jumps + i];
    machine->jumps.count = has_failed ? past_jumps : first_jump + own_jumps;
    if (has_failed) {
        world->journal.count = first_write;
        state_restore(world, summarised);
    }
}
