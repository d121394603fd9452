// Finds the user's statements in the IR.
#include "checks/fixes/edit.h"

#include <string.h>

static bool precedes(uint32_t line, uint32_t column, uint32_t other_line, uint32_t other_column)
{
    return line < other_line || (line == other_line && column <= other_column);
}

static bool is_statement(const IrNode *node)
{
    return node->op == IR_SEQUENCE && node->flags & IR_STATEMENT && node->at.file;
}

bool range_holds(Range outer, Range inner)
{
    return outer.file && inner.file && precedes(outer.line, outer.column, inner.line, inner.column) &&
           precedes(inner.end_line, inner.end_column, outer.end_line, outer.end_column) &&
           !strcmp(outer.file, inner.file);
}

static const IrNode *innermost(const IrNode *node, Range at, const IrNode *left_out)
{
    if (!node || node == left_out)
        return NULL;
    const bool is_around = is_statement(node) && range_holds(node->at, at);
    // The statements in a macro's body all have the range of its use.
    for (size_t i = 0; i < node->count && !(is_around && node->at.in_macro); i++) {
        const IrNode *inner = innermost(node->operands[i], at, left_out);
        if (inner)
            return inner;
    }
    return is_around ? node : NULL;
}

const IrNode *statement_at(const IrNode *root, Range at)
{
    return innermost(root, at, NULL);
}

const IrNode *statement_parent(const IrNode *root, const IrNode *statement)
{
    return statement ? innermost(root, statement->at, statement) : NULL;
}

static void list_statements(Pass *pass, const IrNode *node, Statements *out)
{
    for (size_t i = 0; i < node->count; i++)
        if (is_statement(node->operands[i]))
            LIST_PUSH(pass_terms(pass)->arena, *out, node->operands[i]);
        else
            list_statements(pass, node->operands[i], out);
}

Statements statements_in(Pass *pass, const IrNode *node)
{
    Statements statements = {0};
    if (node)
        list_statements(pass, node, &statements);
    return statements;
}

const IrSlot *statement_variable(const IrFunction *function, const IrNode *statement)
{
    if (!statement)
        return NULL;
    if (statement->op == IR_STORE)
        return statement->operands[0]->op == IR_LOCAL ? &function->slots[statement->operands[0]->number] : NULL;
    const IrSlot *found = NULL;
    for (size_t i = 0; statement->op == IR_SEQUENCE && i < statement->count; i++) {
        const IrSlot *slot = statement_variable(function, statement->operands[i]);
        if (slot && found)
            return NULL;
        found = slot ? slot : found;
    }
    return found && found->name ? found : NULL;
}

Range place_in(const Call *call, const Event *event)
{
    Range at = event->site.at;
    for (const Call *inner = event->site.call; inner; inner = inner->caller) {
        if (inner == call)
            return at;
        at = inner->at;
    }
    return (Range){0};
}

const IrNode *statement_core(const IrNode *statement)
{
    while (statement->op == IR_SEQUENCE && statement->count == 1)
        statement = statement->operands[0];
    return statement;
}

bool always_runs(const IrNode *root, const IrNode *node)
{
    const bool is_conditional = root->op == IR_IF || root->op == IR_AND_THEN || root->op == IR_OR_ELSE ||
                                (root->op == IR_LOOP && !(root->flags & IR_BODY_FIRST));
    for (size_t i = 0; i < (is_conditional ? 1 : root->count); i++)
        if (always_runs(root->operands[i], node))
            return true;
    return root == node;
}
