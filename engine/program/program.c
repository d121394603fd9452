#include "engine/program/program.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct hsearch_data Names;

struct Unit {
    const IrModule *module;
    Names routines, variables;
    size_t steps;
};

static void names_create(Names *names, size_t count)
{
    if (!hcreate_r(2 * count + 8, names))
        abort();
}

// The slot of `name`, which starts as NULL.
static void **names_slot(Names *names, const char *name)
{
    ENTRY *entry;
    if (!hsearch_r((ENTRY){(char *)name, NULL}, ENTER, &entry, names))
        abort();
    return &entry->data;
}

static void *names_find(Names *names, const char *name)
{
    ENTRY *entry;
    return name && hsearch_r((ENTRY){(char *)name, NULL}, FIND, &entry, names) ? entry->data : NULL;
}

static Routine *add_routine(Program *program, Unit *unit, const IrFunction *function)
{
    Routine *routine = ARENA_NEW(&program->arena, Routine);
    *routine = (Routine){.function = function, .unit = unit};
    LIST_PUSH(&program->arena, program->routines, routine);
    return routine;
}

static bool defines_otherwise(const Routine *routine, const IrFunction *function)
{
    const IrFunction *other = routine->function;
    return other->body && function->body && !function->is_system && !range_equal(other->at, function->at);
}

// nvcc compiles each file's device code apart, so files may define one name differently. Each then means its own.
static void declare_functions(Program *program, Unit *unit, Names *external)
{
    for (size_t i = 0; i < unit->module->functions.count; i++) {
        const IrFunction *function = unit->module->functions.items[i];
        void **own = names_slot(&unit->routines, function->symbol);
        void **shared = function->is_internal ? own : names_slot(external, function->symbol);
        if (*shared && defines_otherwise(*shared, function))
            shared = own;
        Routine *routine = *shared;
        if (!routine)
            routine = add_routine(program, unit, function);
        else if (!routine->function->body && function->body)
            *routine = (Routine){.function = function, .unit = unit};
        *own = *shared = routine;
    }
}

static void declare_globals(Program *program, Unit *unit, Names *external)
{
    for (size_t i = 0; i < unit->module->globals.count; i++) {
        const IrGlobal *global = unit->module->globals.items[i];
        void **own = names_slot(&unit->variables, global->symbol);
        void **shared = global->is_internal ? own : names_slot(external, global->symbol);
        const IrGlobal *other = *shared ? ((Variable *)*shared)->global : NULL;
        if (other && other->is_defined && global->is_defined && global->storage != IR_IN_HOST && global->at.file &&
            (!range_equal(other->at, global->at) || other->size_bytes != global->size_bytes))
            shared = own;
        Variable *variable = *shared;
        if (!variable) {
            variable = ARENA_NEW(&program->arena, Variable);
            LIST_PUSH(&program->arena, program->variables, variable);
        }
        if (!variable->global || (!variable->global->is_defined && global->is_defined))
            *variable = (Variable){.global = global, .unit = unit};
        *own = *shared = variable;
    }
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

static bool has_indirect_call(const IrNode *node)
{
    for (size_t i = 0; i < node->count; i++)
        if (has_indirect_call(node->operands[i]))
            return true;
    return (node->op == IR_CALL || node->op == IR_LAUNCH) && node->operands[0]->op != IR_FUNCTION &&
           node->operands[0]->op != IR_UNKNOWN;
}

static void resolve(Program *program, Routine *routine, const IrNode *node, bool is_called)
{
    if (node->op == IR_GLOBAL || node->op == IR_FUNCTION) {
        Names *names = node->op == IR_GLOBAL ? &routine->unit->variables : &routine->unit->routines;
        map_put(&program->arena, &program->meanings, node, names_find(names, node->text));
    }
    Variable *variable = node->op == IR_GLOBAL ? program_variable(program, node) : NULL;
    if (variable && !variable->global->is_const &&
        !(routine->variables.count && routine->variables.items[routine->variables.count - 1] == variable))
        LIST_PUSH(&program->arena, routine->variables, variable);
    Routine *callee = node->op == IR_FUNCTION ? program_routine(program, node) : NULL;
    if (callee) {
        callee->is_address_taken |= !is_called;
        if (!callee->callers.count || callee->callers.items[callee->callers.count - 1] != routine) {
            LIST_PUSH(&program->arena, routine->callees, callee);
            LIST_PUSH(&program->arena, callee->callers, routine);
        }
    }
    for (size_t i = 0; i < node->count; i++)
        resolve(program, routine, node->operands[i], i == 0 && (node->op == IR_CALL || node->op == IR_LAUNCH));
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
    if (function->is_kernel)
        mark_in_kernel(routine);
    if (function->is_kernel || routine->library.is_cuda) {
        mark_upwards(routine, offsetof(Routine, uses_cuda));
        if (function->is_kernel || routine->library.gives_work)
            mark_upwards(routine, offsetof(Routine, gives_work));
    }
    if (routine->library.model ? routine->library.allocates : !function->body && !function->is_system)
        mark_upwards(routine, offsetof(Routine, has_hidden_effects));
    for (size_t i = 0; i < routine->variables.count; i++) {
        const IrStorage storage = routine->variables.items[i]->global->storage;
        if (storage == IR_IN_DEVICE || storage == IR_IN_MANAGED)
            mark_upwards(routine, offsetof(Routine, has_hidden_effects));
    }
    if (function->body && has_indirect_call(function->body))
        mark_upwards(routine, offsetof(Routine, calls_indirectly));
    program->sets_attributes |= !strcmp(function->name, "cudaFuncSetAttribute");
    if (function->body && !strcmp(function->name, "main"))
        program->main = routine;
}

static void group_kernels(Program *program)
{
    Names places = {0};
    names_create(&places, program->routines.count);
    for (size_t i = 0; i < program->routines.count; i++) {
        Routine *routine = program->routines.items[i];
        const Range at = routine->function->at;
        if (!routine->function->is_kernel)
            continue;
        void **first =
            names_slot(&places, at.file ? arena_format(&program->arena, "%u:%u:%s", at.line, at.column, at.file)
                                        : routine->function->symbol);
        routine->first_alike = *first = *first ? *first : routine;
    }
    hdestroy_r(&places);
}

void program_link(Program *program, const IrProgram *source, Modelled (*describe)(const char *name))
{
    *program = (Program){0};
    size_t function_count = 0, global_count = 0;
    for (size_t i = 0; i < source->modules.count; i++) {
        function_count += source->modules.items[i]->functions.count;
        global_count += source->modules.items[i]->globals.count;
    }
    Names functions = {0}, globals = {0};
    names_create(&functions, function_count);
    names_create(&globals, global_count);
    for (size_t i = 0; i < source->modules.count; i++) {
        Unit *unit = ARENA_NEW(&program->arena, Unit);
        unit->module = source->modules.items[i];
        names_create(&unit->routines, unit->module->functions.count);
        names_create(&unit->variables, unit->module->globals.count);
        LIST_PUSH(&program->arena, program->units, unit);
        declare_functions(program, unit, &functions);
        declare_globals(program, unit, &globals);
    }
    hdestroy_r(&functions);
    hdestroy_r(&globals);
    for (size_t i = 0; i < program->variables.count; i++) {
        Variable *variable = program->variables.items[i];
        if (variable->global->initialiser) {
            variable->initialiser = add_routine(program, variable->unit, variable->global->initialiser);
            variable->initialiser->has_run = true;
        }
    }
    for (size_t i = 0; i < program->routines.count; i++) {
        Routine *routine = program->routines.items[i];
        if (routine->function->is_system)
            routine->library = describe(routine->function->name);
        if (routine->function->body && !routine->library.model)
            resolve(program, routine, routine->function->body, false);
    }
    for (size_t i = 0; i < program->routines.count; i++)
        classify(program, program->routines.items[i]);
    group_kernels(program);
}

void program_release(Program *program)
{
    for (size_t i = 0; i < program->units.count; i++) {
        hdestroy_r(&program->units.items[i]->routines);
        hdestroy_r(&program->units.items[i]->variables);
    }
    arena_release(&program->arena);
}

Routine *program_routine(const Program *program, const IrNode *function)
{
    return map_get(&program->meanings, function);
}

Variable *program_variable(const Program *program, const IrNode *global)
{
    return map_get(&program->meanings, global);
}

bool routine_returns_aggregate(const Routine *routine)
{
    const IrFunction *function = routine->function;
    return function->parameter_count && function->slots[0].by_address && !function->slots[0].name &&
           !function->is_kernel;
}

size_t *routine_file_steps(const Routine *routine)
{
    return &routine->unit->steps;
}

const char *routine_file(const Routine *routine)
{
    return routine->unit->module->file;
}

void routine_skip(Routine *routine, const char *reason)
{
    if (!routine || routine->skipped)
        return;
    routine->skipped = reason;
    for (size_t i = 0; i < routine->callees.count; i++)
        routine_skip(routine->callees.items[i], reason);
}

void program_skip(const Program *program, const IrNode *code, const char *reason)
{
    if (code->op == IR_FUNCTION)
        routine_skip(program_routine(program, code), reason);
    for (size_t i = 0; i < code->count; i++)
        program_skip(program, code->operands[i], reason);
}
