#include "ir/link.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *symbol;
    size_t module;
} Definition;

typedef struct {
    IrLinkInput input;
    LIST(const char *) needs;
    bool has_main;
    bool is_used;   // by some program
    size_t program; // the last program that took it, counting from 1
    size_t group;   // among the modules left over: an earlier one that it is connected to, or itself
} Module;

typedef struct {
    Arena scratch;
    Module *modules;
    size_t count;
    LIST(Definition) definitions; // by symbol, then module
    LIST(size_t) members;         // of the program being built
    IrPrograms programs;
} Linker;

static const char *target_of(const Module *module)
{
    return module->input.target ? module->input.target : "";
}

// Two builds of one file differ by their target, or else by what they hold.
static int compare_modules(const void *left_item, const void *right_item)
{
    const IrModule *left = ((const Module *)left_item)->input.module,
                   *right = ((const Module *)right_item)->input.module;
    int order = strcmp(left->file, right->file);
    if (!order)
        order = strcmp(target_of(left_item), target_of(right_item));
    for (size_t i = 0; !order && i < left->functions.count && i < right->functions.count; i++)
        order = strcmp(left->functions.items[i]->symbol, right->functions.items[i]->symbol);
    return order ? order
                 : (left->functions.count > right->functions.count) - (left->functions.count < right->functions.count);
}

static int compare_definitions(const void *left_item, const void *right_item)
{
    const Definition *left = left_item, *right = right_item;
    const int order = strcmp(left->symbol, right->symbol);
    return order ? order : (left->module > right->module) - (left->module < right->module);
}

static void add_symbol(Linker *linker, size_t index, const char *symbol, bool is_defined)
{
    if (is_defined)
        LIST_PUSH(&linker->scratch, linker->definitions, (Definition){symbol, index});
    else
        LIST_PUSH(&linker->scratch, linker->modules[index].needs, symbol);
}

static void add_symbols(Linker *linker, size_t index)
{
    const IrModule *module = linker->modules[index].input.module;
    for (size_t i = 0; i < module->functions.count; i++) {
        const IrFunction *function = module->functions.items[i];
        if (strcmp(function->symbol, "main") == 0)
            linker->modules[index].has_main = true;
        else if (!function->is_internal && !function->is_system)
            add_symbol(linker, index, function->symbol, function->body);
    }
    for (size_t i = 0; i < module->globals.count; i++) {
        const IrGlobal *global = module->globals.items[i];
        if (!global->is_internal && global->storage != IR_IN_DYNAMIC_SHARED)
            add_symbol(linker, index, global->symbol, global->is_defined);
    }
}

static size_t first_definition(const Linker *linker, const char *symbol)
{
    size_t low = 0, high = linker->definitions.count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (strcmp(linker->definitions.items[middle].symbol, symbol) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// Higher is nearer: the same target, then more folders in common, then fewer folders apart.
static long nearness(const Module *from, const Module *to)
{
    const char *left = from->input.module->file, *right = to->input.module->file;
    long common = 0, apart = 0;
    for (; *left && *left == *right; left++, right++)
        common += *left == '/';
    for (; *right; right++)
        apart += *right == '/';
    const bool same_target = from->input.target && strcmp(from->input.target, target_of(to)) == 0;
    return (same_target ? 1L << 40 : 0) + (common << 20) - apart;
}

// The module that gives `from` this symbol; `linker->count` when there is none. A member of `program` comes first.
static size_t resolve(const Linker *linker, const Module *from, const char *symbol, size_t program)
{
    size_t best = linker->count;
    for (size_t i = first_definition(linker, symbol);
         i < linker->definitions.count && strcmp(linker->definitions.items[i].symbol, symbol) == 0; i++) {
        const size_t index = linker->definitions.items[i].module;
        const Module *candidate = &linker->modules[index];
        if (program && candidate->program == program)
            return index;
        if (!candidate->has_main &&
            (best == linker->count || nearness(from, candidate) > nearness(from, &linker->modules[best])))
            best = index;
    }
    return best;
}

static void add_member(Linker *linker, size_t index)
{
    const size_t program = linker->programs.count + 1;
    if (index == linker->count || linker->modules[index].program == program)
        return;
    linker->modules[index].program = program;
    LIST_PUSH(&linker->scratch, linker->members, index);
}

// Adds what the members need, and makes them a program.
static void close_program(Arena *arena, Linker *linker)
{
    IrProgram program = {0};
    for (size_t i = 0; i < linker->members.count; i++) {
        Module *module = &linker->modules[linker->members.items[i]];
        for (size_t k = 0; k < module->needs.count; k++)
            add_member(linker, resolve(linker, module, module->needs.items[k], module->program));
        LIST_PUSH(arena, program.modules, module->input.module);
    }
    LIST_PUSH(arena, linker->programs, program);
    linker->members.count = 0;
}

static size_t group_of(const Linker *linker, size_t index)
{
    while (linker->modules[index].group != index)
        index = linker->modules[index].group;
    return index;
}

// Modules that call one another form one library, so that a function with a caller is not taken for an entry point.
static void join_groups(Linker *linker, size_t index)
{
    const Module *module = &linker->modules[index];
    for (size_t k = 0; k < module->needs.count; k++) {
        const size_t other = resolve(linker, module, module->needs.items[k], 0);
        if (other == linker->count || linker->modules[other].is_used)
            continue;
        const size_t left = group_of(linker, index), right = group_of(linker, other);
        linker->modules[left > right ? left : right].group = left > right ? right : left;
    }
}

static void link_libraries(Arena *arena, Linker *linker)
{
    for (size_t i = 0; i < linker->count; i++) {
        linker->modules[i].is_used = linker->modules[i].program;
        linker->modules[i].group = i;
    }
    for (size_t i = 0; i < linker->count; i++)
        if (!linker->modules[i].is_used)
            join_groups(linker, i);
    for (size_t first = 0; first < linker->count; first++) {
        if (linker->modules[first].is_used || linker->modules[first].group != first)
            continue;
        for (size_t i = first; i < linker->count; i++)
            if (group_of(linker, i) == first)
                add_member(linker, i);
        close_program(arena, linker);
    }
}

IrPrograms ir_link(Arena *arena, const IrLinkInput *inputs, size_t count)
{
    Linker linker = {.count = count};
    linker.modules = ARENA_ARRAY(&linker.scratch, Module, count);
    for (size_t i = 0; i < count; i++)
        linker.modules[i].input = inputs[i];
    qsort(linker.modules, count, sizeof(Module), compare_modules);
    for (size_t i = 0; i < count; i++)
        add_symbols(&linker, i);
    if (linker.definitions.count)
        qsort(linker.definitions.items, linker.definitions.count, sizeof(Definition), compare_definitions);

    for (size_t i = 0; i < count; i++) {
        if (linker.modules[i].has_main) {
            add_member(&linker, i);
            close_program(arena, &linker);
        }
    }
    link_libraries(arena, &linker);
    arena_release(&linker.scratch);
    return linker.programs;
}
