#include "engine/engine.h"

#include "engine/api/api.h"
#include "engine/exec/call.h"
#include "engine/exec/global.h"
#include "engine/exec/launch.h"
#include "engine/memory/memory.h"
#include "engine/memory/object.h"
#include "engine/memory/state.h"
#include "engine/trace/value.h"

enum { MAX_ARGUMENTS = 64 };

typedef struct {
    Program program;
    const Gpu *gpu;
    const EngineSink *sink;
    Smt smt;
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

static void run_main(Machine *machine, Routine *main)
{
    Terms *terms = machine->terms;
    // A constructor of a global can set limits, or allocate what main uses.
    for (size_t i = 0; i < machine->program->variables.count; i++) {
        Variable *variable = machine->program->variables.items[i];
        if (variable->initialiser && variable->initialiser->uses_cuda)
            object_of_variable(machine, variable);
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

// Returns whether the entry looked at its environment.
static bool run_entry(Engine *engine, Routine *entry, bool with_defaults)
{
    Arena arena = {0};
    Terms terms;
    Solver solver;
    World world = {.arena = &arena, .terms = &terms, .scratch.arena = &arena};
    Machine machine = {
        .arena = &arena,
        .terms = &terms,
        .world = &world,
        .solver = &solver,
        .program = &engine->program,
        .gpu = engine->gpu,
        .hooks = &api_hooks,
        .from_main = entry == engine->program.main,
        .inputs.has_defaults = with_defaults,
        .loops.unrolled = 1,
        .budget = {.helper_deadline = SIZE_MAX,
                   .kernel_deadline = SIZE_MAX,
                   .step_limit = *routine_file_steps(entry) < BUDGET_FILE_STEPS ? BUDGET_ENTRY_STEPS : 0}};
    for (size_t i = 0; machine.from_main && i < engine->program.routines.count; i++)
        engine->program.routines.items[i]->launched_steps = 0;
    terms_init(&terms, &arena);
    solver_init(&solver, &terms, &engine->smt);
    state_start(&world);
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
    else
        call_routine(&machine, NULL, entry, NULL, 0);
    entry->has_run = true;
    link_launches(&machine);
    settle_refusals(&machine);
    const EngineSink *sink = engine->sink;
    sink->on_trace(sink->context,
                   &(Trace){machine.events.items, machine.events.count, entry->function, machine.from_main,
                            machine.inputs.argument_count},
                   &solver);
    for (size_t i = 0; i < machine.budget.cuts.count; i++)
        sink->on_cut(sink->context,
                     machine.budget.cuts.items[i].at.file ? machine.budget.cuts.items[i].at : entry->function->at,
                     machine.budget.cuts.items[i].what);
    if (solver.exhausted)
        sink->on_cut(sink->context, entry->function->at, "the solver's budget for one entry function was spent");
    if (!machine.from_main)
        *routine_file_steps(entry) +=
            world.steps + (solver.only_proves ? solver.effort_limit - BUDGET_PROOF_EFFORT : solver_effort(&solver)) /
                              BUDGET_EFFORT_PER_STEP;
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

typedef enum { UNCALLED, NOT_REACHED, KERNEL } EntryKind;

static bool is_entry(const Routine *routine, EntryKind kind)
{
    const IrFunction *function = routine->function;
    if (routine->has_run || !routine->uses_cuda || !function->body || function->is_system || function->on_device)
        return false;
    if (kind == KERNEL || function->is_kernel)
        return kind == KERNEL && function->is_kernel;
    return kind == UNCALLED ? !routine->callers.count : routine->is_address_taken || routine->skipped;
}

void engine_run(const IrProgram *program, const Gpu *gpu, const EngineSink *sink)
{
    Engine engine = {.gpu = gpu, .sink = sink};
    program_link(&engine.program, program, api_describe);
    // Running with the defaults first makes the program's own sizes constants, whatever parses its options.
    Routine *main = engine.program.main;
    if (main && main->uses_cuda &&
        (run_entry(&engine, main, true) || names_parameter(main->function, main->function->body)))
        run_entry(&engine, main, false);
    for (EntryKind kind = UNCALLED; kind <= KERNEL; kind++)
        for (size_t i = 0; i < engine.program.routines.count; i++)
            if (is_entry(engine.program.routines.items[i], kind))
                run_entry(&engine, engine.program.routines.items[i], false);
    for (size_t i = 0; i < engine.program.routines.count; i++) {
        const Routine *routine = engine.program.routines.items[i];
        if (routine->in_kernel && routine->function->body && !routine->function->is_system)
            sink->on_device_function(sink->context, routine->function,
                                     routine->skipped                                 ? routine->skipped
                                     : !routine->has_run && routine->is_address_taken ? "it is called through a pointer"
                                                                                      : NULL);
    }
    smt_release(&engine.smt);
    program_release(&engine.program);
}
