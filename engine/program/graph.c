#include "engine/program/graph.h"

#include <string.h>

enum { LAUNCH_ARGUMENTS = 5 };

typedef struct {
    const char *key;
    Routine *method;
} Overrider;

typedef struct {
    Routine *caller;
    const IrNode *node;
} IndirectCall;

typedef struct {
    Program *program;
    LIST(Overrider) overriders;
    Routines address_taken, waiting, taking_slots;
    LIST(IndirectCall) indirect_calls;
} Graph;

static void add_edge(Program *program, Routine *caller, Routine *callee)
{
    if (callee->callers.count && callee->callers.items[callee->callers.count - 1] == caller)
        return;
    LIST_PUSH(&program->arena, caller->callees, callee);
    LIST_PUSH(&program->arena, callee->callers, caller);
}

static bool is_slot(const Program *program, const IrNode *node)
{
    const Routine *callee = node->op == IR_CALL ? program_routine(program, node->operands[0]) : NULL;
    return callee && callee->library.model && (node->type.kind == IR_SIGNED || node->type.kind == IR_UNSIGNED) &&
           (!strcmp(callee->function->name, "atomicAdd") || !strcmp(callee->function->name, "atomicInc"));
}

static void scan(Graph *graph, Routine *routine, const IrNode *node, bool is_called)
{
    Program *program = graph->program;
    Variable *variable = node->op == IR_GLOBAL ? program_variable(program, node) : NULL;
    if (variable && !variable->global->is_const &&
        !(routine->variables.count && routine->variables.items[routine->variables.count - 1] == variable))
        LIST_PUSH(&program->arena, routine->variables, variable);
    if (node->flags & IR_SYNCHRONISES)
        LIST_PUSH(&program->arena, graph->waiting, routine);
    if (node->op == IR_VIRTUAL && node->operands[0]->op == IR_FUNCTION) {
        Routine *method = program_routine(program, node->operands[0]);
        method->is_virtual = true;
        LIST_PUSH(&program->arena, graph->overriders, (Overrider){node->text, method});
        return;
    }
    Routine *callee = node->op == IR_FUNCTION ? program_routine(program, node) : NULL;
    if (callee && !is_called && !callee->is_address_taken) {
        callee->is_address_taken = true;
        LIST_PUSH(&program->arena, graph->address_taken, callee);
    }
    if (callee)
        add_edge(program, routine, callee);
    const bool calls = node->op == IR_CALL || node->op == IR_LAUNCH;
    if (calls && node->operands[0]->op != IR_FUNCTION)
        LIST_PUSH(&program->arena, graph->indirect_calls, (IndirectCall){routine, node});
    // A runtime call that is given a kernel either launches it or only asks about it.
    const Routine *library = node->op == IR_CALL ? program_routine(program, node->operands[0]) : NULL;
    const bool keeps_nothing =
        node->op == IR_CALLABLE || (library && library->library.is_cuda && !library->library.follows_pointers);
    for (size_t i = 0; i < node->count && node->op != IR_SEQUENCE && node->op != IR_IF; i++)
        if (is_slot(program, node->operands[i]))
            LIST_PUSH(&program->arena, graph->taking_slots, routine);
    for (size_t i = 0; i < node->count; i++)
        scan(graph, routine, node->operands[i],
             keeps_nothing || (i == 0 && calls) || (is_called && node->op == IR_ERASE));
}

static bool accepts(const IrFunction *function, const IrNode *call)
{
    const size_t first = call->op == IR_LAUNCH ? LAUNCH_ARGUMENTS : 1;
    if (function->is_kernel != (call->op == IR_LAUNCH))
        return false;
    // A call through a pointer to a member does not show its object.
    if (call->operands[0]->op == IR_UNKNOWN)
        return function->parameter_count >= call->count - first;
    if (function->parameter_count != call->count - first)
        return false;
    for (size_t i = 0; i < function->parameter_count; i++) {
        const IrSlot *parameter = &function->slots[i];
        const IrType given = call->operands[first + i]->type;
        if (parameter->by_address
                ? given.kind != IR_POINTER
                : given.kind != parameter->type.kind || given.size_bytes != parameter->type.size_bytes)
            return false;
    }
    return true;
}

static void add_candidates(Graph *graph, IndirectCall call)
{
    Program *program = graph->program;
    const IrNode *callee = call.node->operands[0];
    Routines *found = ARENA_NEW(&program->arena, Routines);
    for (size_t i = 0; callee->op == IR_VIRTUAL && i < graph->overriders.count; i++) {
        const Overrider *overrider = &graph->overriders.items[i];
        bool is_new = !strcmp(overrider->key, callee->text);
        for (size_t j = 0; is_new && j < found->count; j++)
            is_new = found->items[j] != overrider->method;
        if (is_new)
            LIST_PUSH(&program->arena, *found, overrider->method);
    }
    for (size_t i = 0; callee->op != IR_VIRTUAL && i < graph->address_taken.count; i++)
        if (accepts(graph->address_taken.items[i]->function, call.node))
            LIST_PUSH(&program->arena, *found, graph->address_taken.items[i]);
    // Whoever names a kernel counts as launching it, so a wrapper that all kernels pass through ties none together.
    for (size_t i = 0; call.node->op == IR_CALL && i < found->count; i++)
        add_edge(program, call.caller, found->items[i]);
    map_put(&program->arena, &program->candidates, call.node, found);
}

// Sets the flag at this offset of Routine, in the routine and in all that call it.
static void mark_upwards(Routine *routine, size_t flag_offset)
{
    bool *flag = (bool *)((char *)routine + flag_offset);
    if (*flag)
        return;
    *flag = true;
    for (size_t i = 0; i < routine->callers.count; i++)
        mark_upwards(routine->callers.items[i], flag_offset);
}

static void mark_launching(Routine *routine)
{
    mark_upwards(routine, offsetof(Routine, launches));
    mark_upwards(routine, offsetof(Routine, gives_work));
    mark_upwards(routine, offsetof(Routine, uses_cuda));
}

static void mark_in_kernel(Routine *routine)
{
    if (routine->in_kernel)
        return;
    routine->in_kernel = true;
    for (size_t i = 0; i < routine->callees.count; i++)
        mark_in_kernel(routine->callees.items[i]);
}

static void classify(Program *program, Routine *routine)
{
    const IrFunction *function = routine->function;
    const Modelled *library = &routine->library;
    if (function->is_kernel)
        mark_in_kernel(routine);
    if (function->is_kernel || (library->is_cuda && strstr(function->name, "Launch")))
        mark_launching(routine);
    if (library->is_cuda)
        mark_upwards(routine, offsetof(Routine, uses_cuda));
    if (library->gives_work)
        mark_upwards(routine, offsetof(Routine, gives_work));
    if (library->allocates)
        mark_upwards(routine, offsetof(Routine, allocates));
    if (library->model ? library->waits : !function->body && (!function->is_system || strstr(function->name, "::")))
        mark_upwards(routine, offsetof(Routine, waits));
    program->resets_device |= library->resets_device;
    program->sets_attributes |= library->sets_device && strstr(function->name, "Attribute");
    if (function_is_per_thread(function))
        program->has_per_thread_calls = true;
    else if (!strncmp(function->name, "cudaMemcpy", strlen("cudaMemcpy")) ||
             !strcmp(function->name, "cudaStreamSynchronize"))
        program->has_legacy_calls |= strncmp(function->symbol, "_Z", 2) != 0;
    if (function->body && !strcmp(function->name, "main"))
        program->main = routine;
}

static size_t size_of(const Program *program, Routine *routine);

static size_t count_nodes(const Program *program, const IrNode *node)
{
    Routine *callee = node->op == IR_CALL ? program_routine(program, node->operands[0]) : NULL;
    size_t count = 1 + (callee ? size_of(program, callee) : 0);
    for (size_t i = 0; i < node->count; i++)
        count += count_nodes(program, node->operands[i]);
    return count < UINT32_MAX ? count : UINT32_MAX;
}

// A recursive call counts as one node.
static size_t size_of(const Program *program, Routine *routine)
{
    if (!routine->size) {
        routine->size = 1;
        routine->size =
            routine->function->body && !routine->library.model ? count_nodes(program, routine->function->body) : 1;
    }
    return routine->size;
}

void graph_build(Program *program)
{
    Graph graph = {.program = program};
    for (size_t i = 0; i < program->routines.count; i++) {
        Routine *routine = program->routines.items[i];
        if (routine->function->body && !routine->library.model)
            scan(&graph, routine, routine->function->body, false);
    }
    for (size_t i = 0; i < program->routines.count; i++)
        if (program->routines.items[i]->function->is_kernel)
            mark_upwards(program->routines.items[i], offsetof(Routine, names_launch));
    for (size_t i = 0; i < graph.indirect_calls.count; i++)
        add_candidates(&graph, graph.indirect_calls.items[i]);
    for (size_t i = 0; i < graph.indirect_calls.count; i++)
        if (graph.indirect_calls.items[i].node->op == IR_LAUNCH)
            mark_launching(graph.indirect_calls.items[i].caller);
    for (size_t i = 0; i < graph.taking_slots.count; i++)
        mark_upwards(graph.taking_slots.items[i], offsetof(Routine, takes_slots));
    for (size_t i = 0; i < graph.waiting.count; i++)
        mark_upwards(graph.waiting.items[i], offsetof(Routine, waits));
    for (size_t i = 0; i < program->routines.count; i++) {
        classify(program, program->routines.items[i]);
        size_of(program, program->routines.items[i]);
    }
}

Routines program_candidates(const Program *program, const IrNode *call)
{
    const Routines *found = map_get(&program->candidates, call);
    return found ? *found : (Routines){0};
}

void routine_reach(Arena *arena, Routine *routine, bool *seen, Routines *out)
{
    if (seen[routine->index])
        return;
    seen[routine->index] = true;
    LIST_PUSH(arena, *out, routine);
    for (size_t i = 0; i < routine->callees.count; i++)
        routine_reach(arena, routine->callees.items[i], seen, out);
}
