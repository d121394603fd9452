// What a piece of code does to variables.
#include "checks/fixes/edit.h"

#include <string.h>

size_t count_operations(const IrNode *node, IrOp op)
{
    size_t count = node->op == op;
    for (size_t i = 0; i < node->count; i++)
        count += count_operations(node->operands[i], op);
    return count;
}

bool is_pure(const IrNode *node)
{
    static const IrOp effects[] = {IR_STORE, IR_UPDATE, IR_COPY, IR_ZERO, IR_CALL, IR_LAUNCH, IR_OPAQUE};
    for (size_t i = 0; i < COUNT(effects); i++)
        if (count_operations(node, effects[i]))
            return false;
    return true;
}

bool is_value_of(const IrNode *node, int64_t slot)
{
    while (node->op == IR_CONVERT || node->op == IR_ERASE)
        node = node->operands[0];
    return node->op == IR_LOAD && node->operands[0]->op == IR_LOCAL && node->operands[0]->number == slot;
}

size_t count_changes(const IrNode *node, int64_t slot)
{
    if (is_value_of(node, slot))
        return 0;
    size_t count = node->op == IR_LOCAL && node->number == slot;
    for (size_t i = 0; i < node->count; i++)
        count += count_changes(node->operands[i], slot);
    return count;
}

static bool is_addressed(const IrNode *node, int64_t slot)
{
    const bool is_direct =
        (node->op == IR_LOAD || node->op == IR_STORE || node->op == IR_UPDATE) && node->operands[0]->op == IR_LOCAL;
    for (size_t i = is_direct; i < node->count; i++)
        if (is_addressed(node->operands[i], slot))
            return true;
    return node->op == IR_LOCAL && node->number == slot;
}

// A name that the statement declares means nothing before it, even where its value has been folded.
static bool declares_name(const IrFunction *function, const IrNode *statement)
{
    for (size_t i = 0; i < function->slot_count; i++)
        if (function->slots[i].name && range_holds(statement->at, function->slots[i].at) &&
            &function->slots[i] != statement_variable(function, statement))
            return true;
    return false;
}

static bool has_stable_operands(const IrFunction *function, const IrNode *statement, const IrNode *node)
{
    if (node->op == IR_LOAD && node->operands[0]->op == IR_LOCAL) {
        const int64_t slot = node->operands[0]->number;
        if (count_changes(statement, slot))
            return false;
        if (!is_addressed(function->body, slot))
            return true;
    }
    if (node->op == IR_LOAD && (count_operations(statement, IR_UPDATE) || count_operations(statement, IR_LOOP) ||
                                statement_core(statement)->op == IR_IF))
        return false;
    for (size_t i = 0; i < node->count; i++)
        if (!has_stable_operands(function, statement, node->operands[i]))
            return false;
    return true;
}

bool is_same_before(const IrFunction *function, const IrNode *statement, const IrNode *expression)
{
    return is_pure(expression) && has_stable_operands(function, statement, expression) &&
           (statement->at.in_macro || !declares_name(function, statement) || count_operations(expression, IR_LOAD));
}

bool is_template(const IrFunction *function)
{
    return !function->display || strchr(function->display, '<');
}
