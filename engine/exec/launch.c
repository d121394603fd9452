#include "engine/exec/launch.h"

#include "engine/exec/call.h"
#include "engine/exec/counters.h"
#include "engine/exec/given.h"
#include "engine/exec/global.h"
#include "engine/exec/havoc.h"
#include "engine/exec/stores.h"
#include "engine/memory/memory.h"
#include "engine/memory/reach.h"
#include "engine/memory/state.h"
#include "engine/solve/slice.h"
#include "engine/trace/value.h"

enum { MAX_RERUNS = 2, LONG_PATH = 32 };

Object *launch_grant(Machine *machine, Object *kernel)
{
    if (!kernel->storage->granted) {
        kernel->storage->granted = object_ghost(machine->world, term_constant(machine->terms, -1));
        kernel->storage->granted->storage->is_ancient = true;
    }
    return kernel->storage->granted;
}

static Term *granted_bytes(Machine *machine, Object *kernel)
{
    Terms *terms = machine->terms;
    Term *granted = ghost_get(machine->world, launch_grant(machine, kernel));
    Term *unknown = term_fresh(terms, SYMBOL_UNKNOWN, (Interval){-1, machine->gpu->opt_in_shared_bytes},
                               "an opt-in made elsewhere");
    // Only code of its own file can name an internal kernel.
    const bool is_ours =
        kernel->storage->routine->function->is_internal && (machine->from_main || !machine->program->sets_attributes);
    if (is_ours)
        return granted;
    Term *is_unseen = term_and(terms, ghost_get(machine->world, machine->device.attributes_unknown),
                               term_lt(terms, granted, terms->zero));
    return term_choice(terms, is_unseen, unknown, granted);
}

static Term *index_symbol(Machine *machine, size_t level, size_t axis, Term *size, int64_t most)
{
    const Wide high = wide_max(wide_min(size->range.high, most), 1) - 1;
    Map *known = &machine->indices[level][axis];
    Term *key = term_constant(machine->terms, high), *index = map_get(known, key);
    if (!index) {
        index = term_variable(machine->terms, level ? SYMBOL_BLOCK : SYMBOL_THREAD, (Interval){0, high}, NULL);
        map_put(machine->arena, known, key, index);
    }
    return index;
}

static void shape_thread(Machine *machine, Launch *launch, Thread *thread)
{
    Terms *terms = machine->terms;
    const Gpu *gpu = machine->gpu;
    const int64_t bound = launch->kernel->max_block_threads;
    const int64_t most_threads = bound > 0 && bound < gpu->max_block_threads ? bound : gpu->max_block_threads;
    Term *threads = terms->one, *legal = terms->one;
    for (size_t axis = 0; axis < 3; axis++) {
        Term *block = launch->block[axis].bits, *grid = launch->grid[axis].bits;
        const int64_t most = gpu->max_block[axis] < most_threads ? gpu->max_block[axis] : most_threads;
        legal = term_all(terms,
                         (Term *[]){legal, term_within(terms, block, (Interval){1, most}),
                                    term_within(terms, grid, (Interval){1, gpu->max_grid[axis]})},
                         3);
        // The same value in a legal launch, in a form whose range shows that loops over it end soon.
        block = term_min(terms, term_max(terms, block, terms->one), term_constant(terms, most));
        threads = term_mul(terms, threads, block);
        launch->thread[axis] = thread->registers[IR_THREAD_INDEX + axis] = index_symbol(machine, 0, axis, block, most);
        launch->block_index[axis] = thread->registers[IR_BLOCK_INDEX + axis] =
            index_symbol(machine, 1, axis, grid, gpu->max_grid[axis]);
        launch->block_size[axis] = thread->registers[IR_BLOCK_SIZE + axis] = block;
        thread->registers[IR_GRID_SIZE + axis] = grid;
        // In this form, block 0 is seen to exist whatever a lost size is.
        if (grid->depends & SYMBOL_UNKNOWN)
            grid = term_max(terms, grid, terms->one);
        legal = term_all(terms,
                         (Term *[]){legal, term_lt(terms, launch->thread[axis], block),
                                    term_lt(terms, launch->block_index[axis], grid)},
                         3);
    }
    launch->in_grid = term_and(terms, legal, term_le(terms, threads, term_constant(terms, most_threads)));
    launch->accepted = launch->path;
    for (size_t i = 0; i < term_conjunct_count(launch->in_grid); i++)
        if (!(term_conjunct(launch->in_grid, i)->depends & (SYMBOL_THREAD | SYMBOL_BLOCK)))
            launch->accepted = term_and(terms, launch->accepted, term_conjunct(launch->in_grid, i));
}

static Value *pass_arguments(Machine *machine, Launch *launch)
{
    Value *values = ARENA_ARRAY(machine->arena, Value, launch->arguments.count);
    for (size_t i = 0; i < launch->arguments.count; i++) {
        Argument *argument = &launch->arguments.items[i];
        values[i] = argument->value;
        if (!argument->parameter->by_address)
            continue;
        Term *size = term_constant(machine->terms, argument->parameter->size_bytes);
        Object *copy = object_new(machine->world, SPACE_LOCAL, size, machine_site(machine, NULL));
        copy->name = argument->parameter->name;
        copy->made.at = argument->parameter->at;
        values[i] = value_address(machine->terms, copy);
        memory_copy(machine->world, values[i], argument->value, size);
        argument->copy = copy;
        given_note_members(machine, launch, copy);
    }
    return values;
}

// A long path on the host is mostly checks of results that the kernel cannot see, and would slow every question in it.
static void focus_on_arguments(Machine *machine, const Launch *launch)
{
    Terms *terms = machine->terms;
    if (launch->path->count <= LONG_PATH)
        return;
    TermList seen = {0};
    LIST_PUSH(machine->arena, seen, launch->in_grid);
    LIST_PUSH(machine->arena, seen, launch->shared_bytes.bits);
    for (size_t i = 0; i < launch->arguments.count; i++) {
        const Argument *argument = &launch->arguments.items[i];
        if (argument->parameter->by_address)
            return;
        LIST_PUSH(machine->arena, seen, argument->value.bits);
        LIST_PUSH(machine->arena, seen, argument->value.object);
        if (argument->object && argument->object->size)
            LIST_PUSH(machine->arena, seen, argument->object->size);
    }
    Term *all = term_apply(terms, symbol_new(terms, SYMBOL_UNKNOWN, INTERVAL_ALL, NULL), seen.items, seen.count);
    state_focus(machine->world, term_and(terms, slice_of(terms, launch->path, all, false),
                                         term_without(terms, launch->path, terms->one, SYMBOLS_KNOWN)));
}

static void run_thread(Machine *machine, Routine *kernel, Thread *thread, const Writes *distrusted)
{
    Terms *terms = machine->terms;
    Launch *launch = thread->launch;
    const size_t context = terms->context.count;
    focus_on_arguments(machine, launch);
    state_assume(machine->world, launch->in_grid);
    if (!machine_is_live(machine))
        return;
    launch->given.count = 0;
    const Value *arguments = pass_arguments(machine, launch);
    thread->phase = object_ghost(machine->world, terms->zero);
    thread->warp_phase = object_ghost(machine->world, terms->zero);
    thread->grid_phase = object_ghost(machine->world, terms->zero);
    thread->grid_phase->storage->counts_waits = WAITS_OF_GRID;
    thread->phase->storage->counts_waits = WAITS_OF_BLOCK;
    thread->warp_phase->storage->counts_waits = WAITS_OF_WARP;
    thread->dynamic_shared =
        object_new(machine->world, SPACE_SHARED, launch->shared_bytes.bits, machine_site(machine, NULL));
    thread->dynamic_shared->is_dynamic_shared = thread->dynamic_shared->is_variable = true;
    thread->dynamic_shared->size_node = launch->shared_node;
    machine->thread = thread;
    machine->world->sharing = &thread->sharing;
    for (size_t i = 0; i < distrusted->count; i++)
        memory_forget(machine->world, distrusted->items[i].object, distrusted->items[i].bytes);
    for (size_t i = 0; i < IR_BLOCK_SIZE; i++)
        if (!term_is_constant(thread->registers[i]))
            LIST_PUSH(machine->arena, terms->context, thread->registers[i]);
    call_routine(machine, launch->site.node, kernel, arguments, launch->arguments.count);
    launch->ends = term_without(terms, state_condition(machine->world), launch->path, SYMBOL_ANY);
    for (size_t i = 0; i < thread->sharing.parked.count && thread->sharing.passes_on_unknown; i++)
        object_escape(machine->world, thread->sharing.parked.items[i]);
    terms->context.count = context;
    machine->thread = NULL;
    machine->world->sharing = NULL;
    // The thread's own memory ends with it.
    size_t kept = 0;
    for (size_t i = 0; i < machine->world->escaped.count; i++)
        if (machine->world->escaped.items[i]->space != SPACE_LOCAL)
            machine->world->escaped.items[kept++] = machine->world->escaped.items[i];
    machine->world->escaped.count = kept;
}

static ThreadEvents events_since(const Machine *machine, const Launch *launch, size_t first_event)
{
    return (ThreadEvents){launch, machine->events.items + first_event, machine->events.count - first_event};
}

// Whether the thread relied on contents that some thread overwrites; those join `distrusted`.
static bool find_conflicts(Machine *machine, const Thread *thread, size_t first_event, Writes *distrusted,
                           bool everything)
{
    bool found = false;
    for (size_t i = 0; i < thread->sharing.written.count; i++)
        for (size_t j = 0; j < thread->sharing.trusted.count; j++) {
            const Write *write = &thread->sharing.written.items[i], *read = &thread->sharing.trusted.items[j];
            if (write->object != read->object || !intervals_overlap(write->bytes, read->bytes) ||
                stores_spare_other_readers(machine, events_since(machine, thread->launch, first_event), write->object))
                continue;
            bool is_known = false;
            for (size_t k = 0; k < distrusted->count; k++)
                is_known |= distrusted->items[k].object == write->object &&
                            interval_within(write->bytes, distrusted->items[k].bytes);
            found |= !is_known;
            writes_cover(machine->world, distrusted, write->object, everything ? INTERVAL_ALL : write->bytes);
        }
    return found;
}

// A probe only wants to know what changes, and the kernel's summary says that. Only running it shows that it uses the
// heap.
static bool skip_in_probe(Machine *machine, const Routine *kernel, const Launch *launch)
{
    if (!machine->world->probing || kernel->allocates)
        return false;
    launch_forget_effects(machine, launch);
    return true;
}

void launch_forget_effects(Machine *machine, const Launch *launch)
{
    Routine *kernel = launch->routine;
    Value *arguments = ARENA_ARRAY(machine->arena, Value, launch->arguments.count);
    for (size_t i = 0; i < launch->arguments.count; i++)
        arguments[i] = launch->arguments.items[i].value;
    if (kernel->function->body)
        havoc_effects(machine, kernel, arguments, launch->arguments.count);
    for (size_t i = 0; i < launch->arguments.count && !kernel->function->body; i++)
        memory_forget_reachable(machine->world, arguments[i], NULL, launch->arguments.items[i].parameter->read_only);
}

static size_t *steps_of(Machine *machine, const Routine *kernel)
{
    size_t *steps = map_get(&machine->budget.kernel_steps, kernel->first_alike);
    if (!steps)
        map_put(machine->arena, &machine->budget.kernel_steps, kernel->first_alike,
                steps = ARENA_NEW(machine->arena, size_t));
    return steps;
}

// The innermost running function that names the kernel, or else the kernel itself.
static Routine *holder_of(const Machine *machine, Routine *kernel)
{
    for (const Frame *frame = machine->frame; frame; frame = frame->caller)
        for (size_t i = 0; i < kernel->callers.count; i++)
            if (kernel->callers.items[i] == frame->routine)
                return frame->routine;
    return kernel;
}

// Leaves the launch to a job that starts nearer to it, and has a budget of its own.
static void hand_on(Machine *machine, Routine *kernel, const Launch *launch, bool is_hopeless)
{
    if (machine->world->probing)
        return;
    Routine *holder = holder_of(machine, kernel);
    machine_cut(machine, launch->site.node, machine_kernel_spent);
    if (machine->entry == kernel)
        LIST_PUSH(machine->arena, machine->openings, (Opening){kernel, machine_kernel_spent, true});
    else
        machine_open(machine, is_hopeless || holder == machine->entry || holder->function->is_system ? kernel : holder,
                     machine_kernel_spent);
}

// One kernel that is launched in many ways may not use up the budget of the others.
static bool skip_costly(Machine *machine, Routine *kernel, Launch *launch)
{
    const bool is_heavy = map_get(&machine->budget.hopeless, kernel->first_alike);
    if (*steps_of(machine, kernel) < budget_of(machine->terms, BUDGET_KERNEL_STEPS) && !is_heavy &&
        machine->budget.launched_steps < budget_of(machine->terms, BUDGET_JOB_LAUNCH_STEPS) &&
        solver_effort(machine->solver) < budget_of(machine->terms, BUDGET_JOB_EFFORT))
        return false;
    launch->is_complete = false;
    shape_thread(machine, launch, &(Thread){0});
    launch_forget_effects(machine, launch);
    hand_on(machine, kernel, launch, is_heavy);
    return true;
}

// Runs the thread, again if it relied on what another overwrites. False when the kernel's budget ran out. Only a
// hurried run leaves anything behind then.
static bool follow(Machine *machine, Routine *kernel, Launch *launch, bool is_hurried, Thread *thread)
{
    Budget *budget = &machine->budget;
    const Checkpoint host = state_save(machine->world);
    const size_t first_event = machine->events.count, first_cut = budget->cuts.count,
                 first_opening = machine->openings.count;
    budget->kernel_deadline = machine->world->steps + (is_hurried ? budget_of(machine->terms, BUDGET_HURRIED_STEPS)
                                                                  : budget_of(machine->terms, BUDGET_KERNEL_STEPS) / 2);
    budget->kernel_effort_limit = solver_effort(machine->solver) + budget_of(machine->terms, BUDGET_KERNEL_EFFORT);
    Writes distrusted = {0};
    for (size_t run = 0;; run++) {
        *thread = (Thread){.launch = launch, .is_hurried = is_hurried};
        shape_thread(machine, launch, thread);
        run_thread(machine, kernel, thread, &distrusted);
        state_restore(machine->world, host);
        if (run == MAX_RERUNS || !find_conflicts(machine, thread, first_event, &distrusted, run > 0 || is_hurried))
            break;
        machine->events.count = first_event;
    }
    if (launch->is_complete || (machine->world->steps <= budget->kernel_deadline &&
                                solver_effort(machine->solver) <= budget->kernel_effort_limit))
        return true;
    if (!is_hurried) {
        machine->events.count = first_event;
        budget->cuts.count = first_cut;
        machine->openings.count = first_opening;
        launch->is_complete = true;
    }
    return false;
}

static void leave_contents(Machine *machine, const Thread *thread, ThreadEvents events)
{
    counters_find(machine, events);
    for (size_t i = 0; i < thread->sharing.written.count; i++) {
        const Write *write = &thread->sharing.written.items[i];
        Content *old = state_content(machine->world, write->object);
        memory_forget(machine->world, write->object, write->bytes);
        stores_summarise(machine, events, write->object, write->bytes, old);
    }
    counters_settle(machine, events);
}

void launch_run(Machine *machine, const IrNode *node, Routine *kernel, Launch *launch)
{
    Object *object = object_of_routine(machine->world, kernel);
    launch->site = machine_site(machine, node);
    launch->kernel = kernel->function;
    launch->routine = kernel;
    launch->holder = holder_of(machine, kernel)->function;
    launch->file = routine_file(kernel);
    launch->outer_iterations = machine->world->iterations.count;
    launch->granted_bytes = granted_bytes(machine, object);
    if (object->storage->granted_site)
        launch->granted = *object->storage->granted_site;
    launch->heap_limit_bytes = ghost_get(machine->world, machine->device.heap_limit);
    launch->heap_limit = machine->device.heap_limit_site;
    launch->late_heap_limit = machine->device.late_heap_limit_site;
    launch->device = ghost_get(machine->world, machine->device.current);
    launch->peers = ghost_get(machine->world, machine->device.peers);
    launch->device_chosen = machine->device.current_site;
    launch->ends = machine->terms->zero;
    launch->is_complete = kernel->function->body;
    Event *event = machine_emit(machine, EVENT_LAUNCH, node);
    event->launch = launch;
    LIST_PUSH(machine->arena, machine->launches, launch);
    launch->path = event->path;
    if (skip_in_probe(machine, kernel, launch) || skip_costly(machine, kernel, launch))
        return;

    const size_t first_write = machine->world->journal.count, unrolled = machine->loops.unrolled,
                 first_step = machine->world->steps, first_event = machine->events.count;
    Thread thread;
    machine->loops.unrolled = 1;
    bool is_hurried = kernel->size > budget_of(machine->terms, BUDGET_KERNEL_NODES) ||
                      map_get(&machine->budget.heavy, kernel->first_alike);
    bool is_heavy = !follow(machine, kernel, launch, is_hurried, &thread);
    if (is_heavy && !is_hurried) {
        map_put(machine->arena, &machine->budget.heavy, kernel->first_alike, kernel);
        is_hurried = true;
        is_heavy = !follow(machine, kernel, launch, true, &thread);
    }
    if (is_hurried && !machine->world->probing)
        machine_cut(machine, node, "the budget for following one kernel closely was spent");
    // The host's budget is its own.
    const size_t steps = machine->world->steps - first_step;
    *steps_of(machine, kernel) += steps;
    machine->budget.launched_steps += steps;
    machine->budget.hurry_limit += steps;
    machine->budget.step_limit += steps;
    if (is_heavy)
        map_put(machine->arena, &machine->budget.hopeless, kernel->first_alike, kernel);
    if (!launch->is_complete && kernel->function->body)
        hand_on(machine, kernel, launch, is_heavy || !machine_is_spent(machine));
    machine->budget.kernel_deadline = SIZE_MAX;
    machine->loops.unrolled = unrolled;
    machine->world->journal.count = first_write;
    for (size_t i = 0; i < thread.shared.count; i++)
        if (!thread.shared.items[i]->is_dynamic_shared)
            LIST_PUSH(machine->arena, launch->shared, thread.shared.items[i]);
    leave_contents(machine, &thread, events_since(machine, launch, first_event));
    // What a refused launch was meant to write is not held against the code after it.
    if (!launch->is_complete || term_is_false(launch->accepted))
        launch_forget_effects(machine, launch);
    if (thread.allocates)
        ghost_set(machine->world, machine->device.heap_used, machine->terms->one);
}
