// Runs a loop: unrolled, or as a summary.
#include "engine/loop.h"

#include "engine/access.h"
#include "engine/call.h"
#include "engine/content.h"
#include "engine/eval.h"
#include "engine/memory.h"
#include "engine/operator.h"
#include "engine/state.h"
#include "engine/value.h"

enum { MAX_OPEN_TRIPS = 16, MAX_LAUNCHING_TRIPS = 16, MAX_LAUNCHING_NEST = 48, MAX_TABLE_BYTES = 256 };

void loop_push_iteration(Machine *machine, Term *iteration)
{
    LIST_PUSH(&machine->arena, machine->iterations, iteration);
    LIST_PUSH(&machine->arena, machine->terms->context, iteration);
}

void loop_pop_iteration(Machine *machine)
{
    machine->iterations.count--;
    machine->terms->context.count--;
}

static Term *test(Machine *machine, const IrNode *node, Round *round)
{
    Term *condition = eval_condition(machine, node->operands[0]);
    const State before = state_fork(machine);
    state_assume(machine, term_not(machine->terms, condition));
    round->exit = machine->state;
    machine->state = before;
    state_assume(machine, condition);
    return condition;
}

void loop_run_round(Machine *machine, const IrNode *node, Round *round)
{
    const bool body_first = node->flags & IR_BODY_FIRST;
    *round = (Round){.tested = machine->terms->one};
    if (!body_first)
        round->tested = test(machine, node, round);
    eval(machine, node->operands[1]);
    eval(machine, node->operands[2]);
    if (body_first)
        test(machine, node, round);
}

// Runs `trips` rounds and one more test, and returns the joined exits.
static State unroll(Machine *machine, const IrNode *node, size_t trips)
{
    const size_t outer = machine->unrolled;
    LIST(State) exits = {0};
    machine->unrolled *= trips ? trips : 1;
    for (size_t i = 0; i <= trips && machine_is_live(machine); i++) {
        Round round;
        loop_run_round(machine, node, &round);
        LIST_PUSH(&machine->arena, exits, round.exit);
    }
    machine->unrolled = outer;
    const State going_on = state_fork(machine);
    machine->state.path = NULL;
    while (exits.count)
        state_join(machine, exits.items[--exits.count]);
    const State exit = state_fork(machine);
    machine->state = going_on;
    return exit;
}

// The cells that the loop's conditions depend on, directly or through one other, as far as data does not decide them.
static bool *steering_cells(Machine *machine, const Loop *loop)
{
    bool *steers = ARENA_ARRAY(&machine->arena, bool, loop->cells.count);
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
        const bool may_stay_unset = cell->was_unset && cell->next.marks->unset && cell->form != FORM_SAME;
        return cell->place.type.kind != IR_FLOAT &&
               (cell->is_lost || may_stay_unset ||
                (cell->form == FORM_UNKNOWN && !(cell->next.bits->depends & SYMBOL_DATA)));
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
    bool wanted = loop->is_irregular || loop->launch_varies;
    for (size_t i = 0; i < loop->cells.count; i++)
        wanted |= wants_unrolling(machine, loop, &loop->cells.items[i]);
    const size_t room = (loop->launches ? MAX_LAUNCHING_NEST : BUDGET_UNROLLED_NEST) / machine->unrolled;
    const size_t most = !wanted ? 1 : loop->launches ? MAX_LAUNCHING_TRIPS : BUDGET_UNROLLED;
    return most < room ? most : room;
}

static void install(Machine *machine, const Loop *loop, Term *iteration, bool is_exit)
{
    for (size_t i = 0; i < loop->cells.count; i++) {
        const Cell *cell = &loop->cells.items[i];
        if (!cell_is_scalar(cell)) {
            memory_forget(machine, cell->place.object, cell->place.bytes);
            continue;
        }
        if (cell->form == FORM_SAME && !cell->was_unset && cell->closed.object == cell->entry.object)
            continue;
        Value value = value_substitute(machine, cell->closed, &(Binding){loop->iteration, iteration}, 1);
        if (is_exit && cell->form == FORM_AFFINE && cell->place.type.kind == IR_UNSIGNED && !machine->probing)
            value.bits = operator_fit(machine, value.bits, cell->place.type);
        memory_store(machine, value_offset(machine, value_address(machine, cell->place.object), cell->place.bytes.low),
                     cell->place.type, value);
    }
}

// What the round for any iteration did to memory.
typedef struct {
    Term *iteration;
    State head, tail;
} Sample;

// What a round leaves in a pointer that the summary loses is out of sight from then on, unless the next round is sure
// to overwrite it unseen.
static void hand_on_pointers(Machine *machine, const Loop *loop, size_t first_jump)
{
    for (size_t i = 0; i < loop->cells.count; i++) {
        const Cell *cell = &loop->cells.items[i];
        if (!cell_is_scalar(cell) || cell->place.type.kind != IR_POINTER)
            continue;
        Term *offset = term_constant(machine->terms, cell->place.bytes.low);
        const Value left = content_load(machine, state_content(machine, cell->place.object), offset, TYPE_POINTER);
        const bool is_dropped = cell->is_lost && !pointer_object(machine, cell->head)->storage->is_touched &&
                                term_is_constant(left.object) && loop->count->range.low > 1;
        if (cell->is_lost && !is_dropped)
            pointer_escape(machine, left);
        for (size_t j = first_jump; j < machine->jumps.count; j++) {
            const Value kept =
                content_load(machine, state_content_in(machine, machine->jumps.items[j].state, cell->place.object),
                             offset, TYPE_POINTER);
            if (kept.object != cell->entry.object)
                pointer_escape(machine, kept);
        }
    }
    for (size_t j = first_jump; j < machine->jumps.count && machine->thread; j++)
        pointer_escape(machine, machine->jumps.items[j].value);
}

static Sample run_any_round(Machine *machine, const Loop *loop)
{
    Terms *terms = machine->terms;
    const size_t first_jump = machine->jumps.count;
    Sample sample = {.iteration = term_variable(terms, SYMBOL_ITERATION, (Interval){0, loop->last_iteration}, NULL)};
    loop_push_iteration(machine, sample.iteration);
    state_assume(machine, term_replace(terms, loop->reached, loop->iteration, sample.iteration));
    install(machine, loop, sample.iteration, false);
    sample.head = state_fork(machine);
    for (size_t i = 0; i < loop->cells.count; i++)
        if (loop->cells.items[i].is_lost)
            pointer_object(machine, loop->cells.items[i].head)->storage->is_touched = false;
    Round round;
    loop_run_round(machine, loop->node, &round);
    hand_on_pointers(machine, loop, first_jump);
    sample.tail = state_fork(machine);
    loop_pop_iteration(machine);
    machine->jumps.count = first_jump;
    machine->state = loop->entry;
    return sample;
}

// What the rounds allocate and leave in the array is one object that stands for many. That holds only if they are
// alike.
static bool generalise_allocations(Machine *machine, const Loop *loop, const Sample *sample, const Object *array)
{
    for (size_t i = 0; i < array->storage->links.count; i++) {
        Object *target = array->storage->links.items[i].target;
        if (target->id < loop->first_object || !target->storage->freed)
            continue;
        if (target->size && term_mentions(machine->terms, target->size, sample->iteration))
            return false;
        target->storage->stands_for_many = true;
    }
    return true;
}

// A host loop that fills an array element by element leaves contents that kernels can be checked against.
static void keep_filled_arrays(Machine *machine, const Loop *loop, const Sample *sample)
{
    if (machine->thread || !sample->tail.path || loop->unknown_count || loop->has_jumps ||
        loop->node->flags & IR_BODY_FIRST || term_is_constant(sample->iteration))
        return;
    for (size_t i = 0; i < loop->cells.count; i++) {
        const Cell *cell = &loop->cells.items[i];
        Object *object = cell->place.object;
        if (cell_is_scalar(cell) || !object->storage->holds_integers)
            continue;
        Content *content = content_repeat(
            machine, object, state_content(machine, object), state_content_in(machine, sample->head, object),
            state_content_in(machine, sample->tail, object), sample->iteration, loop->count);
        if (content && generalise_allocations(machine, loop, sample, object))
            memory_replace(machine, object, content, cell->place.bytes);
    }
}

// Exactly one exit is taken in the last round. Saying so in the paths lets them join back into the entry's path.
static void settle_exits(Machine *machine, const Loop *loop, State *normal, size_t first_jump)
{
    Terms *terms = machine->terms;
    LIST(State *) exits = {0};
    if (normal->path)
        LIST_PUSH(&machine->arena, exits, normal);
    for (size_t i = first_jump; i < machine->jumps.count; i++)
        if (machine->jumps.items[i].state.path)
            LIST_PUSH(&machine->arena, exits, &machine->jumps.items[i].state);
    Path *rest = loop->entry.path;
    Term *any = terms->zero;
    for (size_t i = 0; i < exits.count; i++) {
        Term *taken = path_since(machine, exits.items[i]->path, loop->entry.path);
        any = term_or(terms, any, taken);
        machine->state.path = rest;
        if (i + 1 < exits.count)
            state_assume(machine, taken);
        exits.items[i]->path = machine->state.path;
        machine->state.path = rest;
        state_assume(machine, term_not(terms, taken));
        rest = machine->state.path;
    }
    machine->state = loop->entry;
    if (loop->unknown_count)
        loop->unknown_count->fact = term_or(terms, term_not(terms, state_condition(machine)), any);
}

static void run_last_round(Machine *machine, const Loop *loop)
{
    const size_t first_event = machine->events.count, first_jump = machine->jumps.count;
    Round round;
    machine->probing++;
    if (loop->has_jumps || loop->node->flags & IR_BODY_FIRST) {
        loop_run_round(machine, loop->node, &round);
    } else {
        test(machine, loop->node, &round);
    }
    machine->probing--;
    machine->events.count = first_event;
    state_fork(machine);
    settle_exits(machine, loop, &round.exit, first_jump);
    machine->state = round.exit;
}

static void summarise(Machine *machine, const Loop *loop)
{
    const Checkpoint entry = state_save(machine);
    const Sample sample = machine->probing ? (Sample){0} : run_any_round(machine, loop);
    // Only the host's arrays are made of what the round has left.
    if (machine->thread)
        state_restore(machine, entry);
    install(machine, loop, loop->count, true);
    keep_filled_arrays(machine, loop, &sample);
    run_last_round(machine, loop);
    // Waiting for a flag that another thread sets is synchronisation too.
    if (loop->spins && loop->unknown_count && machine_is_live(machine))
        sync_opaque(machine, loop->node, false);
}

// A loop that runs inside itself, by recursion, needs symbols of its own.
static LoopMemory *recall(Machine *machine, const IrNode *node)
{
    LoopMemory *memory = map_get(&machine->loop_memories, node);
    for (const Frame *frame = machine->frame->caller; frame; frame = frame->caller)
        memory = frame->routine == machine->frame->routine ? NULL : memory;
    if (!memory) {
        memory = ARENA_NEW(&machine->arena, LoopMemory);
        memory->iteration = term_variable(machine->terms, SYMBOL_ITERATION, (Interval){0, LOOP_MAX_ITERATIONS}, NULL);
        map_put(&machine->arena, &machine->loop_memories, node, memory);
    }
    memory->used_placeholders = 0;
    return memory;
}

static bool analyse(Machine *machine, Loop *loop, const IrNode *node)
{
    *loop = (Loop){.node = node,
                   .entry = state_fork(machine),
                   .first_object = (uint32_t)machine->objects.count,
                   .first_step = machine->steps,
                   .cells = {loop->cells.items, 0, loop->cells.capacity}};
    loop->memory = recall(machine, node);
    loop->iteration = loop->memory->iteration;
    if (machine->iterations.count >= BUDGET_LOOP_DEPTH || !loop_probe(machine, loop)) {
        call_abandon(machine, node, "the budget for summarising nested loops was spent");
        return false;
    }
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
    const Checkpoint before = state_save(machine);
    const size_t first_event = machine->events.count;
    machine->probing++;
    const bool is_false = term_is_false(eval_condition(machine, condition));
    machine->probing--;
    machine->events.count = first_event;
    state_restore(machine, before);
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
        machine->unrolled <= BUDGET_UNROLLED_NEST / BUDGET_UNROLLED) {
        most = BUDGET_UNROLLED;
        trips = simulate(machine, loop, most, 0);
    }
    if (trips > most) {
        summarise(machine, loop);
        return;
    }
    const State exit = unroll(machine, node, trips);
    // The count is only a guess once arrays are involved; whatever goes on past it gets a summary.
    if (machine_is_live(machine) &&
        machine_proves(machine, term_not(machine->terms, path_since(machine, machine->state.path, loop->entry.path))))
        machine->state.path = NULL;
    if (machine_is_live(machine) && analyse(machine, loop, node))
        summarise(machine, loop);
    state_join(machine, exit);
}

void eval_loop(Machine *machine, const IrNode *node)
{
    if (never_repeats(machine, node)) {
        machine->state = unroll(machine, node, 0);
        return;
    }
    Loop loop = {0};
    if (machine->spare_cells.count)
        loop.cells = machine->spare_cells.items[--machine->spare_cells.count];
    run_loop(machine, &loop, node);
    LIST_PUSH(&machine->arena, machine->spare_cells, loop.cells);
}
