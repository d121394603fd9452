#include "ir/validate.h"

#include "ir/names.h"
#include "ir/text.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    IrOp op; // that takes its address
} Symbol;

typedef struct {
    LIST(Symbol) symbols; // sorted
    const IrFunction *function;
    Error *error;
} Validator;

// A node and those around it.
typedef struct Path {
    const IrNode *node;
    const struct Path *parent;
    uint32_t position; // among its parent's operands
    int depth;
} Path;

static int compare_symbols(const void *left, const void *right)
{
    return strcmp(((const Symbol *)left)->name, ((const Symbol *)right)->name);
}

static bool is_listed(const Validator *validator, const IrNode *node)
{
    if (!node->text)
        return false;
    const Symbol *symbol = bsearch(&(Symbol){.name = node->text}, validator->symbols.items, validator->symbols.count,
                                   sizeof(Symbol), compare_symbols);
    return symbol && symbol->op == node->op;
}

static bool is_type(IrType type)
{
    return type.kind == IR_VOID || (type.size_bytes <= 16 && __builtin_popcount(type.size_bytes) == 1);
}

static bool is_in_its_block(const Path *leave)
{
    for (const Path *path = leave->parent; path; path = path->parent)
        if (path->node->op == IR_BLOCK && path->node->number == leave->node->number)
            return true;
    return false;
}

static bool is_in_new_value(const Path *path)
{
    for (; path->parent; path = path->parent)
        if (path->parent->node->op == IR_UPDATE && path->position == 1)
            return true;
    return false;
}

static bool is_arithmetic(IrOp op)
{
    return op >= IR_ADD && op <= IR_OR_ELSE;
}

static bool is_vector(IrOp op)
{
    return op >= IR_VECTOR_DATA && op <= IR_VECTOR_DESTROY;
}

static const char *find_fault(const Validator *validator, const Path *path)
{
    const IrNode *node = path->node;
    const IrOp op = node->op;
    if (path->depth > IR_MAX_DEPTH)
        return "is nested too deeply";
    if (node->count < ir_ops[op].fewest_operands || node->count > ir_ops[op].most_operands)
        return "has the wrong number of operands";
    if (!is_type(node->type))
        return "has a type of an impossible size";
    if (node->type.kind == IR_VOID && (is_arithmetic(op) || op <= IR_REAL || (op >= IR_SIZEOF && op <= IR_OLD)))
        return "has no type";
    if ((op == IR_LOCAL || op == IR_DECLARE) && (node->number < 0 || node->number >= validator->function->slot_count))
        return "names a slot that does not exist";
    if (op == IR_REGISTER && (node->number < 0 || node->number >= IR_REGISTERS))
        return "names a register that does not exist";
    if ((op == IR_GLOBAL || op == IR_FUNCTION) && !is_listed(validator, node))
        return "names a symbol that is not listed";
    if ((op == IR_STRING || op == IR_OPAQUE || op == IR_VIRTUAL) && !node->text)
        return "has no text";
    if ((op == IR_COPY || op == IR_TOUCH || op == IR_ZERO || op == IR_WINDOW || op == IR_STRING) && node->number < 0)
        return "has a negative size";
    if ((op == IR_DISTANCE || is_vector(op)) && node->number <= 0)
        return "has elements of no size";
    if (op == IR_LEAVE && !is_in_its_block(path))
        return "is outside its block";
    if (op == IR_OLD && !is_in_new_value(path))
        return "is outside an update's new value";
    return NULL;
}

static bool validate_node(const Validator *validator, const Path *path)
{
    const IrNode *node = path->node;
    const char *fault = find_fault(validator, path);
    if (fault)
        return error_set(validator->error, "invalid IR in '%s': '%s' from line %u %s", validator->function->display,
                         ir_ops[node->op].name, node->at.line, fault);
    for (uint32_t i = 0; i < node->count; i++)
        if (!validate_node(validator, &(Path){node->operands[i], path, i, path->depth + 1}))
            return false;
    return true;
}

static bool validate_function(Validator *validator, const IrFunction *function)
{
    validator->function = function;
    for (uint32_t i = 0; i < function->slot_count; i++) {
        const IrSlot *slot = &function->slots[i];
        if (!is_type(slot->type) || (slot->by_address && i >= function->parameter_count))
            return error_set(validator->error, "invalid IR in '%s': slot %u is impossible", function->display, i);
    }
    return !function->body || validate_node(validator, &(Path){.node = function->body, .depth = 1});
}

static bool validate_module(Validator *validator, const IrModule *module)
{
    const Symbol *symbols = validator->symbols.items;
    for (size_t i = 1; i < validator->symbols.count; i++)
        if (!compare_symbols(&symbols[i - 1], &symbols[i]))
            return error_set(validator->error, "invalid IR: '%s' is listed twice", symbols[i].name);
    for (size_t i = 0; i < module->functions.count; i++)
        if (!validate_function(validator, module->functions.items[i]))
            return false;
    for (size_t i = 0; i < module->globals.count; i++) {
        const IrFunction *initialiser = module->globals.items[i]->initialiser;
        if (!initialiser)
            continue;
        if (initialiser->parameter_count || !initialiser->body)
            return error_set(validator->error, "invalid IR: '%s' has parameters or no body", initialiser->display);
        if (!validate_function(validator, initialiser))
            return false;
    }
    return true;
}

bool ir_validate(const IrModule *module, Error *error)
{
    Arena scratch = {0};
    Validator validator = {.error = error};
    for (size_t i = 0; i < module->functions.count; i++)
        LIST_PUSH(&scratch, validator.symbols, (Symbol){module->functions.items[i]->symbol, IR_FUNCTION});
    for (size_t i = 0; i < module->globals.count; i++)
        LIST_PUSH(&scratch, validator.symbols, (Symbol){module->globals.items[i]->symbol, IR_GLOBAL});
    if (validator.symbols.count)
        qsort(validator.symbols.items, validator.symbols.count, sizeof(Symbol), compare_symbols);
    const bool ok = validate_module(&validator, module);
    arena_release(&scratch);
    return ok;
}
