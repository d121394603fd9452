// Runs a loop's body once for any iteration, and leaves the state after its last.
#include "engine/exec/access.h"
#include "engine/exec/loop.h"
#include "engine/exec/operator.h"
#include "engine/memory/content.h"
#include "engine/memory/memory.h"
#include "engine/memory/state.h"
#include "engine/trace/value.h"

static void install(Machine *machine, const Loop *loop, Term *iteration, bool is_exit)
{
    machine_blame(machine, loop->node);
    for (size_t i = 0; i < loop->cells.count; i++) {
        const Cell *cell = &loop->cells.items[i];
        if (!cell_is_scalar(cell)) {
            memory_forget_write(machine->world, cell->place);
            continue;
        }
        if (cell->form == FORM_SAME && !cell->was_unset && cell->closed.object == cell->entry.object)
            continue;
        Value value = value_substitute(machine->terms, cell->closed, &(Binding){loop->iteration, iteration}, 1);
        if (is_exit && cell->form == FORM_AFFINE && cell->place.type.kind == IR_UNSIGNED && !machine->world->probing)
            value.bits = operator_fit(machine, value.bits, cell->place.type);
        memory_store(
            machine->world,
            value_offset(machine->terms, value_address(machine->terms, cell->place.object), cell->place.bytes.low),
            cell->place.type, value);
    }
}

// What the round for any iteration did to memory.
typedef struct {
    Term *iteration;
    State head, tail;
    Term **strays; // for each cell: when the round leaves a stray value in it; see Marks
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
        const Value left =
            content_load(machine->world, state_content(machine->world, cell->place.object), offset, TYPE_POINTER);
        const bool is_dropped = cell->is_lost && !pointer_object(machine->world, cell->head)->storage->is_touched &&
                                term_is_constant(left.object) && loop->count->range.low > 1;
        if (cell->is_lost && !is_dropped)
            pointer_escape(machine->world, left);
        for (size_t j = first_jump; j < machine->jumps.count; j++) {
            const Value kept = content_load(
                machine->world, state_content_in(machine->world, machine->jumps.items[j].state, cell->place.object),
                offset, TYPE_POINTER);
            if (kept.object != cell->entry.object)
                pointer_escape(machine->world, kept);
        }
    }
    for (size_t j = first_jump; j < machine->jumps.count && machine->thread; j++)
        pointer_escape(machine->world, machine->jumps.items[j].value);
}

static Term **find_strays(Machine *machine, const Loop *loop)
{
    Term **strays = NULL;
    for (size_t i = 0; i < loop->cells.count && machine_is_live(machine); i++) {
        const Cell *cell = &loop->cells.items[i];
        if (!cell_is_scalar(cell))
            continue;
        const Value left = content_load(machine->world, state_content(machine->world, cell->place.object),
                                        term_constant(machine->terms, cell->place.bytes.low), cell->place.type);
        if (!left.marks->stray)
            continue;
        strays = strays ? strays : ARENA_ARRAY(machine->arena, Term *, loop->cells.count);
        strays[i] = term_and(machine->terms, left.marks->stray,
                             path_since(machine->world, machine->world->state.path, loop->entry.path));
    }
    return strays;
}

// What any round has made stray is taken to stay so, as a running sum does.
static void keep_strays(Machine *machine, const Loop *loop, const Sample *sample)
{
    for (size_t i = 0; sample->strays && i < loop->cells.count; i++) {
        const Write *place = &loop->cells.items[i].place;
        if (!sample->strays[i])
            continue;
        const Value address =
            value_offset(machine->terms, value_address(machine->terms, place->object), place->bytes.low);
        Value value = memory_load(machine->world, address, place->type);
        value_mark(machine->terms, &value)->stray = sample->strays[i];
        memory_store(machine->world, address, place->type, value);
    }
}

static Sample run_any_round(Machine *machine, const Loop *loop)
{
    Terms *terms = machine->terms;
    const size_t first_jump = machine->jumps.count, part_shuffles = machine->loops.part_shuffles;
    Sample sample = {.iteration = term_variable(terms, SYMBOL_ITERATION, (Interval){0, loop->last_iteration}, NULL)};
    if (!term_is_constant(sample.iteration))
        sample.iteration->symbol->rounds = loop->count;
    loop_push_iteration(machine, sample.iteration);
    state_assume(machine->world, term_replace(terms, loop->reached, loop->iteration, sample.iteration));
    install(machine, loop, sample.iteration, false);
    sample.head = state_fork(machine->world);
    for (size_t i = 0; i < loop->cells.count; i++)
        if (loop->cells.items[i].is_lost)
            pointer_object(machine->world, loop->cells.items[i].head)->storage->is_touched = false;
    Round round;
    loop_run_round(machine, loop->node, &round);
    hand_on_pointers(machine, loop, first_jump);
    sample.strays = machine->loops.part_shuffles != part_shuffles ? find_strays(machine, loop) : NULL;
    sample.tail = state_fork(machine->world);
    loop_pop_iteration(machine);
    machine->jumps.count = first_jump;
    machine->world->state = loop->entry;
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

// A host loop that fills an array element by element leaves contents that kernels can be checked against. Returns
// whether some array of integers is left without a formula.
static bool keep_filled_arrays(Machine *machine, const Loop *loop, const Sample *sample)
{
    if (machine->thread || !sample->tail.path || term_is_constant(sample->iteration))
        return false;
    const bool is_regular = !loop->unknown_count && !loop->has_jumps && !(loop->node->flags & IR_BODY_FIRST);
    bool has_lost = false;
    for (size_t i = 0; i < loop->cells.count; i++) {
        const Cell *cell = &loop->cells.items[i];
        Object *object = cell->place.object;
        if (cell_is_scalar(cell) || !object->storage->holds_integers)
            continue;
        Content *content =
            !is_regular ? NULL
                        : content_repeat(machine->world, object, state_content_in(machine->world, loop->entry, object),
                                         state_content_in(machine->world, sample->head, object),
                                         state_content_in(machine->world, sample->tail, object), sample->iteration,
                                         loop->count);
        if (content && generalise_allocations(machine, loop, sample, object))
            memory_replace(machine->world, object, content, cell->place.bytes);
        has_lost |= !content || object->storage->last_read >= loop->first_step;
    }
    return has_lost;
}

// Exactly one exit is taken in the last round. Saying so in the paths lets them join back into the entry's path.
static void settle_exits(Machine *machine, const Loop *loop, State *normal, size_t first_jump)
{
    Terms *terms = machine->terms;
    LIST(State *) exits = {0};
    if (normal->path)
        LIST_PUSH(machine->arena, exits, normal);
    for (size_t i = first_jump; i < machine->jumps.count; i++)
        if (machine->jumps.items[i].state.path)
            LIST_PUSH(machine->arena, exits, &machine->jumps.items[i].state);
    Path *rest = loop->entry.path;
    Term *any = terms->zero;
    for (size_t i = 0; i < exits.count; i++) {
        Term *taken = path_since(machine->world, exits.items[i]->path, loop->entry.path);
        any = term_or(terms, any, taken);
        machine->world->state.path = rest;
        if (i + 1 < exits.count)
            state_assume(machine->world, taken);
        exits.items[i]->path = machine->world->state.path;
        machine->world->state.path = rest;
        state_assume(machine->world, term_not(terms, taken));
        rest = machine->world->state.path;
    }
    machine->world->state = loop->entry;
    if (loop->unknown_count)
        loop->unknown_count->fact = term_or(terms, term_not(terms, state_condition(machine->world)), any);
}

static void run_last_round(Machine *machine, const Loop *loop)
{
    const size_t first_event = machine->events.count, first_jump = machine->jumps.count;
    Round round;
    machine->world->probing++;
    if (loop->has_jumps || loop->node->flags & IR_BODY_FIRST) {
        loop_run_round(machine, loop->node, &round);
    } else {
        loop_test(machine, loop->node, &round);
    }
    machine->world->probing--;
    machine->events.count = first_event;
    state_fork(machine->world);
    settle_exits(machine, loop, &round.exit, first_jump);
    machine->world->state = round.exit;
}

void loop_summarise(Machine *machine, const Loop *loop)
{
    const Checkpoint entry = state_save(machine->world);
    const size_t first_event = machine->events.count, first_jump = machine->jumps.count;
    const Sample sample = machine->world->probing ? (Sample){0} : run_any_round(machine, loop);
    // Only the host's arrays are made of what the round has left.
    if (machine->thread)
        state_restore(machine->world, entry);
    install(machine, loop, loop->count, true);
    const bool has_lost_array = keep_filled_arrays(machine, loop, &sample);
    keep_strays(machine, loop, &sample);
    run_last_round(machine, loop);
    loop_refine(machine, loop, first_event, first_jump, has_lost_array);
    // Waiting for a flag that another thread sets is synchronisation too.
    if (loop->spins && loop->unknown_count && machine_is_live(machine))
        sync_opaque(machine, loop->node, false);
}
