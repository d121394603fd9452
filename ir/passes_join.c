// Joins the units of a file's host and device passes.
#include "ir/passes.h"
#include "ir/twins.h"

#include <string.h>

typedef struct {
    Arena *arena;
    Arena scratch;
    const IrUnit *device, *host;
    IrIndex host_functions, host_globals, device_functions, device_globals;
    IrUnit *joined;
} Joiner;

static bool is_same_node(const IrNode *left, const IrNode *right)
{
    if (!left || !right)
        return left == right;
    bool is_same = left->op == right->op && left->type.kind == right->type.kind &&
                   left->type.size_bytes == right->type.size_bytes && left->flags == right->flags &&
                   left->number == right->number && left->count == right->count &&
                   left->alignment_bytes == right->alignment_bytes && left->at.line == right->at.line &&
                   left->at.column == right->at.column &&
                   (left->text && right->text ? strcmp(left->text, right->text) == 0 : left->text == right->text);
    for (uint32_t i = 0; is_same && i < left->count; i++)
        is_same = is_same_node(left->operands[i], right->operands[i]);
    return is_same;
}

static bool is_same_function(const IrFunction *left, const IrFunction *right)
{
    if (!left || !right)
        return left == right;
    bool is_same = left->slot_count == right->slot_count && is_same_node(left->body, right->body);
    for (uint32_t i = 0; is_same && i < left->slot_count; i++)
        is_same = left->slots[i].size_bytes == right->slots[i].size_bytes;
    return is_same;
}

static void index_module(Arena *arena, const IrModule *module, IrIndex *functions, IrIndex *globals)
{
    for (size_t i = 0; i < module->functions.count; i++)
        LIST_PUSH(arena, *functions, (IrEntry){module->functions.items[i]->symbol, (void *)module->functions.items[i]});
    for (size_t i = 0; i < module->globals.count; i++)
        LIST_PUSH(arena, *globals, (IrEntry){module->globals.items[i]->symbol, (void *)module->globals.items[i]});
    ir_index_sort(functions);
    ir_index_sort(globals);
}

// Device code reads its own copy of a host constant.
static bool has_two_values(const Joiner *joiner, const IrGlobal *device)
{
    const IrGlobal *host = ir_index_find(&joiner->host_globals, device->symbol);
    return host && device->is_const && device->is_defined && device->storage == IR_IN_HOST &&
           (host->size_bytes != device->size_bytes || !is_same_function(host->initialiser, device->initialiser));
}

static const char *name_device_constant(void *context, const IrNode *node)
{
    const Joiner *joiner = context;
    const IrGlobal *global = node->op == IR_GLOBAL ? ir_index_find(&joiner->device_globals, node->text) : NULL;
    return global && has_two_values(joiner, global) ? arena_format(joiner->arena, "%s" IR_TWIN_SUFFIX, node->text)
                                                    : node->text;
}

static bool is_left_out(const IrUnit *unit, Range at)
{
    for (size_t i = 0; i < unit->omissions.count; i++)
        if (range_equal(unit->omissions.items[i].at, at))
            return true;
    return false;
}

// A kernel that only the host pass instantiates has no other body than the one from there.
static bool device_pass_decides(const Joiner *joiner, const IrFunction *device)
{
    return device && ir_is_device_function(device) && (device->body || is_left_out(joiner->device, device->at));
}

static void add_device_function(Joiner *joiner, const IrFunction *device)
{
    Arena *arena = joiner->arena;
    IrModule *module = &joiner->joined->module;
    const IrFunction *host = ir_index_find(&joiner->host_functions, device->symbol);
    IrFunction *own = ir_rename_in(arena, device, name_device_constant, joiner);
    if (ir_is_device_function(device)) {
        if (!host || device_pass_decides(joiner, device))
            LIST_PUSH(arena, module->functions, own);
        return;
    }
    if (!host) {
        IrFunction *declaration = arena_copy(arena, device, sizeof *device);
        declaration->body = NULL;
        declaration->slot_count = declaration->parameter_count;
        LIST_PUSH(arena, module->functions, declaration);
    }
    const bool is_defined = device->body || is_left_out(joiner->device, device->at);
    if (is_defined && !is_same_function(host, own) && strcmp(device->symbol, "main") != 0) {
        own->symbol = arena_format(arena, "%s" IR_TWIN_SUFFIX, device->symbol);
        LIST_PUSH(arena, module->functions, own);
    }
}

static void join_functions(Joiner *joiner)
{
    const IrModule *host = &joiner->host->module, *device = &joiner->device->module;
    for (size_t i = 0; i < host->functions.count; i++) {
        const IrFunction *function = host->functions.items[i];
        if (!device_pass_decides(joiner, ir_index_find(&joiner->device_functions, function->symbol)))
            LIST_PUSH(joiner->arena, joiner->joined->module.functions, function);
    }
    for (size_t i = 0; i < device->functions.count; i++)
        add_device_function(joiner, device->functions.items[i]);
}

static void join_globals(Joiner *joiner)
{
    Arena *arena = joiner->arena;
    const IrModule *host = &joiner->host->module, *device = &joiner->device->module;
    for (size_t i = 0; i < host->globals.count; i++) {
        const IrGlobal *other = ir_index_find(&joiner->device_globals, host->globals.items[i]->symbol);
        if (!other || other->storage == IR_IN_HOST)
            LIST_PUSH(arena, joiner->joined->module.globals, host->globals.items[i]);
    }
    for (size_t i = 0; i < device->globals.count; i++) {
        const IrGlobal *global = device->globals.items[i];
        const bool is_twin = has_two_values(joiner, global);
        if (!is_twin && global->storage == IR_IN_HOST && ir_index_find(&joiner->host_globals, global->symbol))
            continue;
        IrGlobal *own = arena_copy(arena, global, sizeof *global);
        if (is_twin) {
            own->symbol = arena_format(arena, "%s" IR_TWIN_SUFFIX, global->symbol);
            own->is_internal = true;
        }
        if (global->initialiser)
            own->initialiser = ir_rename_in(arena, global->initialiser, name_device_constant, joiner);
        LIST_PUSH(arena, joiner->joined->module.globals, own);
    }
}

static bool has_device_body_at(const Joiner *joiner, const IrOmission *omission)
{
    const IrModule *device = &joiner->device->module;
    for (size_t i = 0; i < device->functions.count; i++) {
        const IrFunction *function = device->functions.items[i];
        if (device_pass_decides(joiner, function) && range_equal(function->at, omission->at) &&
            strcmp(function->display, omission->function) == 0)
            return true;
    }
    return false;
}

static void join_omissions(Joiner *joiner)
{
    for (size_t i = 0; i < joiner->device->omissions.count; i++)
        LIST_PUSH(joiner->arena, joiner->joined->omissions, joiner->device->omissions.items[i]);
    for (size_t i = 0; i < joiner->host->omissions.count; i++) {
        const IrOmission *omission = &joiner->host->omissions.items[i];
        if (!is_left_out(joiner->device, omission->at) && !has_device_body_at(joiner, omission))
            LIST_PUSH(joiner->arena, joiner->joined->omissions, *omission);
    }
}

const IrUnit *ir_join_passes(Arena *arena, const IrUnit *device, const IrUnit *host)
{
    Joiner joiner = {.arena = arena, .device = device, .host = host, .joined = ARENA_NEW(arena, IrUnit)};
    joiner.joined->module.file = device->module.file;
    index_module(&joiner.scratch, &host->module, &joiner.host_functions, &joiner.host_globals);
    index_module(&joiner.scratch, &device->module, &joiner.device_functions, &joiner.device_globals);
    join_functions(&joiner);
    join_globals(&joiner);
    join_omissions(&joiner);
    arena_release(&joiner.scratch);
    return joiner.joined;
}

bool ir_lacks_a_kernel(const IrUnit *joined)
{
    for (size_t i = 0; i < joined->module.functions.count; i++) {
        const IrFunction *function = joined->module.functions.items[i];
        if (function->is_kernel && !function->body && !function->is_system && strchr(function->display, '<'))
            return true;
    }
    return false;
}
