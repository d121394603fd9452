#include "engine/api/api.h"

#include "engine/trace/value.h"

#include <string.h>

static bool matches(const char *pattern, const char *name)
{
    const size_t length = strcspn(pattern, "*");
    if (*pattern != *name || strncmp(pattern, name, length) != 0)
        return false;
    // A wildcard does not reach into a class or namespace whose name begins alike.
    return pattern[length] ? !strchr(name + length, ':') : !name[length];
}

static const ApiModel *find_row(const char *name)
{
    const ApiModel *const tables[] = {api_memory, api_runtime, api_device, api_library, api_string};
    for (size_t i = 0; i < COUNT(tables); i++)
        for (const ApiModel *row = tables[i]; row->name; row++)
            if (matches(row->name, name))
                return row;
    return NULL;
}

const ApiModel *api_find(const char *name)
{
    const ApiModel *row = find_row(name);
    // The C library goes by these names too. std::min and std::max return references, and are inlined instead.
    if (!row && !strncmp(name, "__builtin_", strlen("__builtin_")))
        return find_row(name + strlen("__builtin_"));
    if (!row && !strncmp(name, "std::", strlen("std::")) && strcmp(name, "std::min") != 0 &&
        strcmp(name, "std::max") != 0 && strncmp(name, "std::atomic", strlen("std::atomic")) != 0)
        return find_row(name + strlen("std::"));
    return row;
}

Value api_call(Machine *machine, const IrNode *node, Routine *routine, const Value *arguments, size_t count)
{
    return routine->model->run(machine, &(ApiCall){node, routine, routine->model, arguments, count});
}

Value api_argument(Machine *machine, const ApiCall *call, size_t index)
{
    return index < call->count ? call->arguments[index]
                               : value_unknown(machine, TYPE_SIZE, SYMBOL_UNKNOWN, "a missing argument");
}

const IrNode *api_argument_node(const ApiCall *call, size_t index)
{
    return index < call->count ? call->node->operands[index + 1] : NULL;
}

bool api_returns_aggregate(const ApiCall *call)
{
    return call->count && call->node->type.kind == IR_POINTER && routine_returns_aggregate(call->routine);
}

Value api_success(Machine *machine, const ApiCall *call)
{
    if (api_returns_aggregate(call))
        return call->arguments[0];
    return type_is_integer(call->node->type)
               ? value_nothing(machine)
               : value_unknown(machine, call->node->type, SYMBOL_OPEN, "a CUDA call's result");
}

Value api_pure_function(Machine *machine, const IrNode *node, Routine *routine, const Value *arguments, size_t count)
{
    Term **operands = ARENA_ARRAY(&machine->arena, Term *, count);
    const Marks *marks = &no_marks;
    unsigned depends = 0;
    for (size_t i = 0; i < count; i++) {
        operands[i] = arguments[i].bits;
        depends |= operands[i]->depends;
        if (arguments[i].marks->unset)
            marks = arguments[i].marks;
    }
    if (node->type.kind == IR_VOID || node->type.kind == IR_POINTER)
        return value_unknown(machine, node->type, SYMBOL_UNKNOWN, "a library function's result");
    // A floating-point function of data is as good as data. Other results could be worked out, so they are not free.
    const bool is_data = node->type.kind == IR_FLOAT && depends & SYMBOL_DATA;
    const void *key = (const char *)routine + is_data;
    Symbol *symbol = map_get(&machine->functions, key);
    if (!symbol) {
        symbol = symbol_new(machine->terms, is_data ? SYMBOL_DATA : SYMBOL_UNKNOWN, type_range(node->type),
                            "a library function's result");
        map_put(&machine->arena, &machine->functions, key, symbol);
    }
    return (Value){term_apply(machine->terms, symbol, operands, count), machine->terms->zero, marks};
}
