// Gives device code its own copy of each function that it shares with the host, made from the twin where there is one.
// A function that is the same in both passes is copied too, since it may call one that is not.
#include "ir/passes.h"
#include "ir/twins.h"

#include <string.h>

// A function, or a table of functions.
typedef struct {
    const IrFunction *function;
    const IrGlobal *table;
    const char *copy_symbol; // once device code is known to name it
} Listed;

typedef struct Separator Separator;

typedef struct {
    Separator *separator;
    IrIndex functions, tables; // of Listed
    IrModule *result;
} Module;

typedef struct {
    Module *module;
    const Listed *listed;
} Wanted;

struct Separator {
    Arena *arena;
    Arena scratch;
    Module *modules;
    size_t count;
    IrIndex definitions; // the external symbols that have a body or a twin in some module
    LIST(Wanted) wanted;
};

static bool is_twin(const IrFunction *function)
{
    const char *suffix = strrchr(function->symbol, '.');
    return suffix && strcmp(suffix, IR_TWIN_SUFFIX) == 0;
}

static bool has_twin(IrProgram program)
{
    for (size_t i = 0; i < program.modules.count; i++)
        for (size_t k = 0; k < program.modules.items[i]->functions.count; k++)
            if (is_twin(program.modules.items[i]->functions.items[k]))
                return true;
    return false;
}

static const IrFunction *device_version(const Module *module, const IrFunction *function)
{
    const Listed *twin = ir_index_find(
        &module->functions, arena_format(&module->separator->scratch, "%s" IR_TWIN_SUFFIX, function->symbol));
    return twin ? twin->function : function;
}

static bool names_function(const IrNode *node)
{
    for (uint32_t i = 0; i < node->count; i++)
        if (names_function(node->operands[i]))
            return true;
    return node->op == IR_FUNCTION;
}

// Each side has its own copy of such a constant, a virtual table among them, and it leads to that side's bodies.
static bool is_table(const IrGlobal *global)
{
    return global->is_const && global->storage == IR_IN_HOST && global->initialiser &&
           names_function(global->initialiser->body);
}

static void index_module(Separator *separator, Module *module, const IrModule *source)
{
    Arena *scratch = &separator->scratch;
    *module = (Module){.separator = separator, .result = arena_copy(separator->arena, source, sizeof *source)};
    memset(&module->result->functions, 0, sizeof source->functions);
    memset(&module->result->globals, 0, sizeof source->globals);
    for (size_t i = 0; i < source->functions.count; i++) {
        Listed *listed = ARENA_NEW(scratch, Listed);
        listed->function = source->functions.items[i];
        LIST_PUSH(scratch, module->functions, (IrEntry){listed->function->symbol, listed});
    }
    ir_index_sort(&module->functions);
    for (size_t i = 0; i < source->globals.count; i++) {
        const Listed listed = {.table = source->globals.items[i]};
        if (is_table(listed.table))
            LIST_PUSH(scratch, module->tables,
                      (IrEntry){listed.table->symbol, arena_copy(scratch, &listed, sizeof listed)});
    }
    ir_index_sort(&module->tables);
    for (size_t i = 0; i < source->functions.count; i++) {
        const IrFunction *function = source->functions.items[i];
        if (!function->is_internal && (function->body || device_version(module, function) != function))
            LIST_PUSH(scratch, separator->definitions, (IrEntry){function->symbol, module});
    }
}

static void want_copy(Module *module, Listed *listed)
{
    Separator *separator = module->separator;
    if (!listed || listed->copy_symbol || ir_is_device_function(listed->function))
        return;
    listed->copy_symbol = arena_format(separator->arena, "%s" IR_TWIN_SUFFIX, listed->function->symbol);
    LIST_PUSH(&separator->scratch, separator->wanted, (Wanted){module, listed});
}

static const char *name_table_copy(Module *module, const char *symbol)
{
    Listed *listed = ir_index_find(&module->tables, symbol);
    if (listed && !listed->copy_symbol) {
        listed->copy_symbol = arena_format(module->separator->arena, "%s.device-copy", symbol);
        LIST_PUSH(&module->separator->scratch, module->separator->wanted, (Wanted){module, listed});
    }
    return listed ? listed->copy_symbol : symbol;
}

static const char *name_copy(void *context, const IrNode *node)
{
    Module *module = context;
    const Separator *separator = module->separator;
    if (node->op == IR_GLOBAL)
        return name_table_copy(module, node->text);
    Listed *listed = ir_index_find(&module->functions, node->text);
    if (!listed || ir_is_device_function(listed->function))
        return node->text;
    const IrFunction *function = listed->function;
    if (listed->copy_symbol)
        return listed->copy_symbol;
    if (function->is_internal ? !function->body && device_version(module, function) == function
                              : !ir_index_find(&separator->definitions, node->text))
        return node->text;
    want_copy(module, listed);
    for (size_t i = 0; !function->is_internal && i < separator->count; i++) {
        Listed *other = ir_index_find(&separator->modules[i].functions, node->text);
        if (other && !other->function->is_internal)
            want_copy(&separator->modules[i], other);
    }
    return listed->copy_symbol;
}

static void separate_module(Module *module, const IrModule *source)
{
    Arena *arena = module->separator->arena;
    for (size_t i = 0; i < source->functions.count; i++) {
        const IrFunction *function = source->functions.items[i];
        if (!is_twin(function))
            LIST_PUSH(arena, module->result->functions,
                      ir_is_device_function(function) ? ir_rename_in(arena, function, name_copy, module) : function);
    }
    for (size_t i = 0; i < source->globals.count; i++) {
        IrGlobal *global = arena_copy(arena, source->globals.items[i], sizeof(IrGlobal));
        if (global->initialiser && global->storage != IR_IN_HOST)
            global->initialiser = ir_rename_in(arena, global->initialiser, name_copy, module);
        LIST_PUSH(arena, module->result->globals, global);
    }
}

static void add_copy(Module *module, const Listed *listed)
{
    Arena *arena = module->separator->arena;
    if (listed->table) {
        IrGlobal *copy = arena_copy(arena, listed->table, sizeof *copy);
        copy->symbol = listed->copy_symbol;
        copy->initialiser = ir_rename_in(arena, copy->initialiser, name_copy, module);
        LIST_PUSH(arena, module->result->globals, copy);
        return;
    }
    IrFunction *copy = ir_rename_in(arena, device_version(module, listed->function), name_copy, module);
    copy->symbol = listed->copy_symbol;
    copy->on_device = true;
    LIST_PUSH(arena, module->result->functions, copy);
}

IrProgram ir_separate_sides(Arena *arena, IrProgram program)
{
    if (!has_twin(program))
        return program;
    Separator separator = {.arena = arena, .count = program.modules.count};
    separator.modules = ARENA_ARRAY(&separator.scratch, Module, separator.count);
    for (size_t i = 0; i < separator.count; i++)
        index_module(&separator, &separator.modules[i], program.modules.items[i]);
    ir_index_sort(&separator.definitions);
    IrProgram separated = {0};
    for (size_t i = 0; i < separator.count; i++) {
        separate_module(&separator.modules[i], program.modules.items[i]);
        LIST_PUSH(arena, separated.modules, separator.modules[i].result);
    }
    for (size_t i = 0; i < separator.wanted.count; i++)
        add_copy(separator.wanted.items[i].module, separator.wanted.items[i].listed);
    arena_release(&separator.scratch);
    return separated;
}
