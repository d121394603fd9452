// Gives device code its own copy of each function that it shares with the host, made from the twin where there is one.
// A function that is the same in both passes is copied too, since it may call one that is not.
#include "ir/passes.h"
#include "ir/twins.h"

#include <string.h>

typedef struct {
    const IrFunction *function;
    const char *copy_symbol; // once device code is known to name it
} Listed;

typedef struct Separator Separator;

typedef struct {
    Separator *separator;
    IrIndex functions; // of Listed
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

static const char *name_copy(void *context, const IrNode *node)
{
    Module *module = context;
    const Separator *separator = module->separator;
    Listed *listed = node->op == IR_FUNCTION ? ir_index_find(&module->functions, node->text) : NULL;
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
    for (size_t i = 0; i < separator.wanted.count; i++) {
        const Wanted wanted = separator.wanted.items[i];
        IrFunction *copy =
            ir_rename_in(arena, device_version(wanted.module, wanted.listed->function), name_copy, wanted.module);
        copy->symbol = wanted.listed->copy_symbol;
        copy->on_device = true;
        LIST_PUSH(arena, wanted.module->result->functions, copy);
    }
    arena_release(&separator.scratch);
    return separated;
}
