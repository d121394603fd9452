#include "engine/program/program.h"
#include "engine/program/graph.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct hsearch_data Names;

struct Unit {
    const IrModule *module;
    Names routines, variables;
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
    *routine = (Routine){.function = function, .unit = unit, .index = program->routines.count};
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
            *routine = (Routine){.function = function, .unit = unit, .index = routine->index};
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

static void resolve(Program *program, const Unit *unit, const IrNode *node)
{
    if (node->op == IR_GLOBAL || node->op == IR_FUNCTION) {
        const Names *names = node->op == IR_GLOBAL ? &unit->variables : &unit->routines;
        map_put(&program->arena, &program->meanings, node, names_find((Names *)names, node->text));
    }
    for (size_t i = 0; i < node->count; i++)
        resolve(program, unit, node->operands[i]);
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
        routine->first_alike->instances++;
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
            variable->initialiser->is_initialiser = true;
        }
    }
    for (size_t i = 0; i < program->routines.count; i++) {
        Routine *routine = program->routines.items[i];
        if (routine->function->is_system)
            routine->library = describe(routine->function->name);
        if (routine->function->body && !routine->library.model)
            resolve(program, routine->unit, routine->function->body);
    }
    graph_build(program);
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

const char *routine_file(const Routine *routine)
{
    return routine->unit->module->file;
}

static bool calls(const IrNode *node, const char *symbol)
{
    return node->op == IR_CALL && node->operands[0]->op == IR_FUNCTION && !strcmp(node->operands[0]->text, symbol);
}

bool ir_is_annotation(const IrNode *node)
{
    return calls(node, "cuvet.__cuvet_given") || calls(node, "cuvet.__cuvet_buffer");
}

bool ir_is_assumption(const IrNode *node)
{
    return calls(node, "cuvet.__cuvet_assume") || ir_is_annotation(node);
}
