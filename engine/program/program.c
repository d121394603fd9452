#include "engine/program/program.h"
#include "engine/program/graph.h"

#include <string.h>

typedef struct {
    const char *text;
    void *meaning;
} Name;

struct Unit {
    const IrModule *module;
    HashTable routines, variables; // of Names
};

static HashEntry *names_entry(const HashTable *names, HashEntry *entry, const char *name, uint32_t hash)
{
    while (entry->item && (entry->hash != hash || strcmp(((const Name *)entry->item)->text, name) != 0))
        entry = hash_next(names, entry);
    return entry;
}

// The slot of `name`, which starts as NULL.
static void **names_slot(Arena *arena, HashTable *names, const char *name)
{
    const uint32_t hash = hash_text(name, strlen(name));
    HashEntry *entry = names_entry(names, hash_search(arena, names, hash), name, hash);
    if (!entry->item)
        hash_fill(names, entry, (HashEntry){arena_copy(arena, &(Name){name, NULL}, sizeof(Name)), hash, 0});
    return &((Name *)entry->item)->meaning;
}

static void *names_find(const HashTable *names, const char *name)
{
    if (!name || !names->count)
        return NULL;
    const uint32_t hash = hash_text(name, strlen(name));
    const Name *found = names_entry(names, hash_first(names, hash), name, hash)->item;
    return found ? found->meaning : NULL;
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
static void declare_functions(Program *program, Unit *unit, HashTable *external)
{
    for (size_t i = 0; i < unit->module->functions.count; i++) {
        const IrFunction *function = unit->module->functions.items[i];
        void **own = names_slot(&program->arena, &unit->routines, function->symbol);
        void **shared = function->is_internal ? own : names_slot(&program->arena, external, function->symbol);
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

static void declare_globals(Program *program, Unit *unit, HashTable *external)
{
    for (size_t i = 0; i < unit->module->globals.count; i++) {
        const IrGlobal *global = unit->module->globals.items[i];
        void **own = names_slot(&program->arena, &unit->variables, global->symbol);
        void **shared = global->is_internal ? own : names_slot(&program->arena, external, global->symbol);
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
        const HashTable *names = node->op == IR_GLOBAL ? &unit->variables : &unit->routines;
        map_put(&program->arena, &program->meanings, node, names_find(names, node->text));
    }
    for (size_t i = 0; i < node->count; i++)
        resolve(program, unit, node->operands[i]);
}

static void group_instances(Program *program)
{
    HashTable places = {0};
    for (size_t i = 0; i < program->routines.count; i++) {
        Routine *routine = program->routines.items[i];
        const Range at = routine->function->at;
        void **first = names_slot(&program->arena, &places,
                                  at.file ? arena_format(&program->arena, "%u:%u:%s", at.line, at.column, at.file)
                                          : routine->function->symbol);
        routine->first_alike = *first = *first ? *first : routine;
        routine->first_alike->instances++;
    }
}

void program_link(Program *program, const IrProgram *source, Modelled (*describe)(const char *name))
{
    *program = (Program){0};
    HashTable functions = {0}, globals = {0};
    for (size_t i = 0; i < source->modules.count; i++) {
        Unit *unit = ARENA_NEW(&program->arena, Unit);
        unit->module = source->modules.items[i];
        LIST_PUSH(&program->arena, program->units, unit);
        declare_functions(program, unit, &functions);
        declare_globals(program, unit, &globals);
    }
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
    group_instances(program);
}

void program_release(Program *program)
{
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

bool function_is_per_thread(const IrFunction *function)
{
    const char *suffix = strrchr(function->name, '_');
    return suffix && (!strcmp(suffix, "_ptds") || !strcmp(suffix, "_ptsz"));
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
