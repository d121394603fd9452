#include "engine/engine.h"

#include "engine/api/api.h"
#include "engine/exec/call.h"
#include "engine/exec/global.h"
#include "engine/exec/launch.h"
#include "engine/exec/receiver.h"
#include "engine/memory/memory.h"
#include "engine/memory/object.h"
#include "engine/memory/state.h"
#include "engine/trace/peers.h"
#include "engine/trace/value.h"
#include "engine/wave.h"
#include "support/wire.h"

#include <string.h>

enum { MAX_ARGUMENTS = 64 };

static const char template_spent[] = "the budget for the instances of one template was spent";

typedef struct {
    Program program;
    EngineOptions options;
    const EngineSink *sink;
    Error *error;
    bool has_failed;
    SolverStore store;
    bool seeks_needs;
    bool has_no_inputs; // main was run, and looks at neither its arguments nor its environment
    // For each routine.
    bool *has_run, *has_job;
    bool *is_sampled;     // some instance of this first one was given a job
    const char **opened;  // why it needs a job of its own
    const char **skipped; // why some way that a kernel runs it was not followed
} Engine;

bool engine_has_model(const char *name)
{
    return api_find(name);
}

// A program that gives up when its request for shared memory is refused is followed to the launch that it meant. One
// that does something else instead is followed there.
static void settle_refusals(Machine *machine)
{
    for (size_t i = 0; i < machine->device.refusals.count; i++) {
        Term *seen = machine->device.refusals.items[i], *accepted = term_truth(machine->terms, seen);
        bool is_needed = false, has_fallback = false;
        for (size_t j = 0; j < machine->events.count; j++) {
            const Event *event = &machine->events.items[j];
            is_needed |= event->kind == EVENT_LAUNCH && term_has_conjunct(event->path, accepted);
            has_fallback |=
                event->kind == EVENT_LAUNCH && term_has_conjunct(event->path, term_not(machine->terms, accepted));
        }
        seen->symbol->typical = is_needed && !has_fallback;
    }
}

// Ties each launch to its events, now that they no longer move.
static void link_launches(Machine *machine)
{
    Launch *latest = NULL;
    for (size_t i = 0; i < machine->events.count; i++) {
        Event *event = &machine->events.items[i];
        if (event->kind == EVENT_LAUNCH) {
            Launch *launch = (Launch *)event->launch;
            launch->previous = latest;
            launch->events = event + 1;
            latest = launch;
        } else if (event->on_device && latest) {
            latest->event_count++;
            event->thread_path = event[-1].path == event->path && event[-1].on_device
                                     ? event[-1].thread_path
                                     : term_without(machine->terms, event->path, latest->path, SYMBOL_ANY);
        } else if (event->kind == EVENT_ERROR_CHECK) {
            for (Launch *launch = latest; launch && !launch->is_checked; launch = (Launch *)launch->previous)
                launch->is_checked = true;
        }
    }
}

// An initialiser writes its variable even when that is a constant.
static void start_variable(Machine *machine, Variable *variable)
{
    Storage *storage = object_of_variable(machine, variable)->storage;
    storage->is_const = false;
    call_routine(machine, NULL, variable->initialiser, NULL, 0);
    storage->is_const = variable->global->is_const;
}

static void run_main(Machine *machine, Routine *main)
{
    Terms *terms = machine->terms;
    for (size_t i = 0; i < machine->program->variables.count && machine_is_live(machine); i++) {
        Variable *variable = machine->program->variables.items[i];
        if (variable_starts_eagerly(machine->program, variable))
            start_variable(machine, variable);
    }
    machine->inputs.argument_count = machine->inputs.has_defaults
                                         ? terms->one
                                         : term_variable(terms, SYMBOL_INPUT, (Interval){1, MAX_ARGUMENTS}, "argc");
    machine->inputs.arguments = object_new(machine->world, SPACE_HOST, NULL, machine_site(machine, NULL));
    machine->inputs.arguments->storage->is_const = true;
    call_routine(machine, NULL, main,
                 (Value[]){value_of(machine->terms, machine->inputs.argument_count),
                           value_address(machine->terms, machine->inputs.arguments)},
                 2);
}

static void record_opening(Engine *engine, const Opening *opening)
{
    Routine *routine = opening->routine;
    if (!opening->on_device && !routine->function->on_device) {
        if (!engine->opened[routine->index])
            engine->opened[routine->index] = opening->why;
        return;
    }
    Arena scratch = {0};
    Routines reached = {0};
    routine_reach(&scratch, routine, ARENA_ARRAY(&scratch, bool, engine->program.routines.count), &reached);
    for (size_t i = 0; i < reached.count; i++)
        if (!engine->skipped[reached.items[i]->index])
            engine->skipped[reached.items[i]->index] = opening->why;
    arena_release(&scratch);
}

// Returns whether the entry looked at its environment.
static bool run_entry(Engine *engine, Routine *entry, bool with_defaults)
{
    Arena arena = {0};
    Terms terms;
    Solver solver;
    World world = {.arena = &arena, .terms = &terms, .scratch.arena = &arena};
    Machine machine = {.arena = &arena,
                       .terms = &terms,
                       .world = &world,
                       .solver = &solver,
                       .program = &engine->program,
                       .gpu = engine->options.gpu,
                       .hooks = &api_hooks,
                       .from_main = entry == engine->program.main,
                       .inputs.has_defaults = with_defaults,
                       .loops.unrolled = 1,
                       .entry = entry,
                       .has_run = engine->has_run,
                       .budget = {.kernel_deadline = SIZE_MAX}};
    terms_init(&terms, &arena);
    terms.work_factor = engine->options.effort;
    machine.budget.hurry_limit =
        budget_of(&terms, machine.from_main || entry->names_launch ? BUDGET_JOB_STEPS : BUDGET_SIDE_JOB_STEPS);
    machine.budget.step_limit = 2 * machine.budget.hurry_limit;
    solver_init(&solver, &terms, &engine->store);
    state_start(&world);
    machine.device.current = object_ghost(&world, terms.zero);
    machine.device.peers = object_ghost(&world, machine.from_main ? terms.zero : peers_all(&terms));
    machine.device.heap_used = object_ghost(&world, terms.zero);
    machine.device.attributes_unknown = object_ghost(&world, machine.from_main ? terms.zero : terms.one);
    machine.device.heap_limit =
        object_ghost(&world, machine.from_main ? terms.zero
                                               : term_variable(&terms, SYMBOL_UNKNOWN, (Interval){0, INT64_MAX},
                                                               "a heap limit set elsewhere"));
    if (machine.from_main)
        run_main(&machine, entry);
    else if (entry->function->is_kernel)
        launch_alone(&machine, entry);
    else if (engine->seeks_needs)
        call_routine(&machine, NULL, entry, NULL, 0);
    else
        receiver_run_entry(&machine, entry);
    engine->has_job[entry->index] = true;
    bool is_whole = true;
    for (size_t i = 0; i < machine.openings.count; i++) {
        is_whole &= !machine.openings.items[i].routine->launches;
        if (!engine->seeks_needs)
            record_opening(engine, &machine.openings.items[i]);
    }
    link_launches(&machine);
    settle_refusals(&machine);
    const EngineSink *sink = engine->sink;
    sink->on_trace(sink->context,
                   &(Trace){machine.events.items, machine.events.count, entry->function, machine.from_main,
                            machine.inputs.argument_count, machine.names, engine->seeks_needs, is_whole,
                            machine.tensors.all},
                   &solver);
    for (size_t i = 0; i < machine.budget.cuts.count && !engine->seeks_needs; i++)
        sink->on_cut(sink->context,
                     machine.budget.cuts.items[i].at.file ? machine.budget.cuts.items[i].at : entry->function->at,
                     machine.budget.cuts.items[i].what);
    if (solver.exhausted && !engine->seeks_needs)
        sink->on_cut(sink->context, entry->function->at, "the solver's budget for one entry function was spent");
    arena_release(&arena);
    return machine.inputs.read_environment;
}

static bool names_parameter(const IrFunction *function, const IrNode *node)
{
    for (size_t i = 0; i < node->count; i++)
        if (names_parameter(function, node->operands[i]))
            return true;
    return node->op == IR_LOCAL && node->number < function->parameter_count;
}

static bool program_uses_cuda(const Program *program)
{
    for (size_t i = 0; i < program->variables.count; i++)
        if (program->variables.items[i]->initialiser && program->variables.items[i]->initialiser->uses_cuda)
            return true;
    return program->main->uses_cuda;
}

static bool can_be_entry(const Engine *engine, const Routine *routine)
{
    const IrFunction *function = routine->function;
    return !engine->has_job[routine->index] && routine->gives_work && function->body && !routine->library.model &&
           !function->on_device;
}

// A library can be entered at any function whose address it gives away.
static bool is_entered_unseen(const Engine *engine, const Routine *routine)
{
    if (engine->opened[routine->index])
        return routine->launches || !engine->has_run[routine->index];
    if (routine->function->is_system || routine->function->is_kernel)
        return false;
    if (!engine->program.main && routine->launches && (routine->is_virtual || routine->is_address_taken))
        return true;
    return !routine->callers.count && !(engine->program.main && routine->is_initialiser);
}

static bool was_missed(const Engine *engine, const Routine *routine)
{
    return !engine->has_run[routine->index] && !routine->function->is_system && routine->is_address_taken &&
           !routine->function->is_kernel;
}

// A switch on a constant names an instance for each case, and the others need not fit that constant.
static bool is_spare_instance(const Engine *engine, const Routine *kernel)
{
    if (!engine->has_no_inputs || !kernel->callers.count || kernel->is_address_taken)
        return false;
    for (size_t i = 0; i < kernel->callers.count; i++)
        if (!engine->has_run[kernel->callers.items[i]->index] || engine->opened[kernel->callers.items[i]->index])
            return false;
    const Routines named = kernel->callers.items[0]->callees;
    for (size_t i = 0; i < named.count; i++)
        if (named.items[i]->first_alike == kernel->first_alike && engine->has_run[named.items[i]->index])
            return true;
    return false;
}

static bool was_never_launched(const Engine *engine, const Routine *routine)
{
    return !engine->has_run[routine->index] && !routine->function->is_system && routine->function->is_kernel &&
           !is_spare_instance(engine, routine);
}

static bool holds_undecided_launch(const Engine *engine, const Routine *routine)
{
    return !routine->function->is_kernel && !routine->function->is_system &&
           engine->sink->wants_needs(engine->sink->context, routine->function);
}

// Of a host function's many large instances one is run, as their faults are mostly the same. So it is with what the
// others would have reached.
static bool is_past_template_budget(const Engine *engine, const Routine *entry)
{
    const Routine *first = entry->first_alike;
    const bool is_large =
        (double)entry->size * (double)first->instances > BUDGET_TEMPLATE_NODES * engine->options.effort;
    if (is_large && entry->function->is_kernel)
        return true;
    return engine->is_sampled[first->index] && (is_large || engine->skipped[entry->index] == template_spent);
}

static void leave_out(Engine *engine, Routine *entry)
{
    if (engine->seeks_needs)
        return;
    record_opening(engine, &(Opening){entry, template_spent, true});
    engine->sink->on_cut(engine->sink->context, entry->function->at, template_spent);
}

// Each routine that has run or was opened, and then the count of routines.
static void save_routines(const Engine *engine, FILE *results)
{
    const size_t count = engine->program.routines.count;
    for (size_t i = 0; i < count; i++) {
        if (!engine->has_run[i] && !engine->opened[i] && !engine->skipped[i])
            continue;
        wire_put(results, &i, sizeof i);
        wire_put(results, &engine->has_run[i], sizeof(bool));
        wire_put_text(results, engine->opened[i]);
        wire_put_text(results, engine->skipped[i]);
    }
    wire_put(results, &count, sizeof count);
}

static bool merge_batch(void *context, const char *results, Error *error)
{
    Engine *engine = context;
    size_t i;
    for (wire_get(&results, &i, sizeof i); i < engine->program.routines.count; wire_get(&results, &i, sizeof i)) {
        bool has_run;
        wire_get(&results, &has_run, sizeof has_run);
        engine->has_run[i] |= has_run;
        const char *opened = wire_get_text(&results), *skipped = wire_get_text(&results);
        if (!engine->opened[i])
            engine->opened[i] = arena_string(&engine->program.arena, opened);
        if (!engine->skipped[i])
            engine->skipped[i] = arena_string(&engine->program.arena, skipped);
    }
    return engine->sink->merge_batch(engine->sink->context, results, error);
}

static void run_batch(void *context, Routines entries, FILE *results)
{
    Engine *engine = context;
    const EngineSink *sink = engine->sink;
    if (results)
        sink->begin_batch(sink->context);
    for (size_t i = 0; i < entries.count; i++)
        run_entry(engine, entries.items[i], false);
    if (results) {
        save_routines(engine, results);
        sink->save_batch(sink->context, results);
    }
}

// Returns whether there was any such entry.
static bool run_entries(Engine *engine, bool (*is_wanted)(const Engine *engine, const Routine *routine))
{
    Routines wanted = {0}, entries = {0};
    for (size_t i = 0; !engine->has_failed && i < engine->program.routines.count; i++) {
        Routine *routine = engine->program.routines.items[i];
        if (can_be_entry(engine, routine) && is_wanted(engine, routine))
            LIST_PUSH(&engine->program.arena, wanted, routine);
    }
    for (size_t i = 0; i < wanted.count; i++) {
        Routine *entry = wanted.items[i];
        engine->has_job[entry->index] = true;
        if (is_past_template_budget(engine, entry)) {
            leave_out(engine, entry);
            continue;
        }
        engine->is_sampled[entry->first_alike->index] = true;
        LIST_PUSH(&engine->program.arena, entries, entry);
    }
    engine->has_failed |=
        !wave_run(entries, engine->options.processes, &(WaveWork){engine, run_batch, merge_batch}, engine->error);
    return wanted.count;
}

bool engine_run(const IrProgram *program, EngineOptions options, const EngineSink *sink, Error *error)
{
    Engine engine = {.options = options, .sink = sink, .error = error};
    program_link(&engine.program, program, api_describe);
    const Routines routines = engine.program.routines;
    engine.has_run = ARENA_ARRAY(&engine.program.arena, bool, routines.count);
    engine.has_job = ARENA_ARRAY(&engine.program.arena, bool, routines.count);
    engine.is_sampled = ARENA_ARRAY(&engine.program.arena, bool, routines.count);
    engine.opened = ARENA_ARRAY(&engine.program.arena, const char *, routines.count);
    engine.skipped = ARENA_ARRAY(&engine.program.arena, const char *, routines.count);
    // Running with the defaults first makes the program's own sizes constants, whatever parses its options.
    Routine *main = engine.program.main;
    if (main && program_uses_cuda(&engine.program)) {
        engine.has_no_inputs =
            !run_entry(&engine, main, true) && !names_parameter(main->function, main->function->body);
        if (!engine.has_no_inputs)
            run_entry(&engine, main, false);
    }
    while (run_entries(&engine, is_entered_unseen) || run_entries(&engine, was_missed) ||
           run_entries(&engine, was_never_launched))
        continue;
    engine.seeks_needs = true;
    run_entries(&engine, holds_undecided_launch);
    for (size_t i = 0; i < routines.count; i++) {
        const Routine *routine = routines.items[i];
        const bool is_unreached = !engine.has_run[i] && (routine->is_address_taken || routine->is_virtual);
        if ((routine->in_kernel || engine.skipped[i]) && routine->function->body && !routine->function->is_system)
            sink->on_device_function(sink->context, routine->function,
                                     engine.skipped[i] ? engine.skipped[i]
                                     : is_unreached    ? "it is called through a pointer"
                                                       : NULL);
    }
    solver_store_release(&engine.store);
    program_release(&engine.program);
    return !engine.has_failed;
}
