// Does arithmetic in 64 bits, and keeps its result so.
#include "checks/fixes/edit.h"

#include <string.h>

// Whether a wider type changes no use of the variable. In a subscript only the true value is wanted. Elsewhere unsigned
// arithmetic may wrap on purpose, and an argument's type picks an overload or a format.
static bool can_widen(const IrNode *node, int64_t slot, bool is_signed, bool is_allowed)
{
    if (node->op == IR_LOAD && is_value_of(node, slot))
        return is_allowed;
    const bool passes_on = node->op == IR_ADD || node->op == IR_SUB || node->op == IR_MUL || node->op == IR_CONVERT;
    for (size_t i = 0; i < node->count; i++) {
        const bool is_plain =
            is_signed && node->op != IR_CALL && node->op != IR_OPAQUE && node->operands[i]->type.kind != IR_UNSIGNED;
        if (!can_widen(node->operands[i], slot, is_signed, passes_on ? is_allowed : node->op == IR_INDEX || is_plain))
            return false;
    }
    return true;
}

// The words for a 32-bit type just before the variable's name; nowhere when they are others.
static Range type_of_declaration(Pass *pass, const IrNode *statement, const IrSlot *variable)
{
    static const char *const types[] = {"unsigned int ", "unsigned ", "std::int32_t ", "std::uint32_t ",
                                        "uint32_t ",     "int32_t ",  "int "};
    if (variable->at.line != statement->at.line || variable->at.column <= statement->at.column)
        return (Range){0};
    Range before = {statement->at.file, statement->at.line,  statement->at.column,
                    variable->at.line,  variable->at.column, statement->at.in_macro};
    const char *text = pass_source(pass, before);
    const size_t qualifier = text && !strncmp(text, "const ", strlen("const ")) ? strlen("const ") : 0;
    before.column += (uint32_t)qualifier;
    for (size_t i = 0; text && i < COUNT(types); i++)
        if (!strcmp(text + qualifier, types[i]))
            return before;
    return (Range){0};
}

void fix_by_widening(Pass *pass, const Wrap *wrap)
{
    const IrNode *node = wrap->site.node;
    const IrFunction *function = wrap->site.call->function;
    const char *left = node->op == IR_CONVERT ? NULL : pass_source(pass, node->operands[0]->at);
    if (!left || !pass_is_new(pass) || node->operands[0]->op == IR_OLD)
        return;
    const IrNode *statement = statement_at(function->body, wrap->site.at);
    const IrSlot *variable = statement_variable(function, statement);
    if (variable && variable->type.size_bytes == 4 && variable->type.kind != IR_FLOAT) {
        const int64_t slot = variable - function->slots;
        const Range type = type_of_declaration(pass, statement, variable);
        if (!type.file || count_operations(statement, IR_DECLARE) != 1 || count_changes(function->body, slot) != 1 ||
            !can_widen(function->body, slot, variable->type.kind == IR_SIGNED, false))
            return;
        edit_replace(pass, type, "long long ");
    }
    edit_replace(pass, node->operands[0]->at, "(long long)%s", edit_operand(pass, left));
}
