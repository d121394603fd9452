// Frees a device allocation where its pointer goes out of scope.
#include "checks/fixes/edit.h"

#include <string.h>

// The value that `node` stores in the variable, or NULL.
static const IrNode *stored_in(const IrNode *node, int64_t slot)
{
    if (node->op == IR_STORE && node->operands[0]->op == IR_LOCAL && node->operands[0]->number == slot)
        return node->operands[1];
    for (size_t i = 0; node->op == IR_SEQUENCE && i < node->count; i++)
        if (stored_in(node->operands[i], slot))
            return stored_in(node->operands[i], slot);
    return NULL;
}

// Whether the value is the pointer, or is worked out from it without a load.
static bool is_derived(const IrNode *node, int64_t slot)
{
    if (node->op == IR_LOAD)
        return is_value_of(node, slot);
    for (size_t i = 0; i < node->count && node->type.kind != IR_BOOL; i++)
        if (is_derived(node->operands[i], slot) && (node->op != IR_CALL || node->type.kind == IR_POINTER))
            return true;
    return false;
}

// A copy of the pointer may be used after the variable's block has ended.
static bool is_copied(const IrNode *node, int64_t slot, bool by_calls_too)
{
    for (size_t i = 0; i < node->count; i++) {
        const bool keeps = (node->op == IR_STORE && i == 1) || node->op == IR_RETURN || node->op == IR_OPAQUE ||
                           (node->op == IR_CALL && by_calls_too);
        if ((keeps && is_derived(node->operands[i], slot)) || is_copied(node->operands[i], slot, by_calls_too))
            return true;
    }
    return false;
}

// The last statement of the `{}` that holds the given one; NULL when a label or a directive is on the way.
static const IrNode *last_of_block(Pass *pass, const IrNode *body, const IrNode *statement)
{
    const IrNode *parent = statement_parent(body, statement);
    const Statements block = statements_in(pass, parent ? parent : body);
    size_t i = 0;
    while (i < block.count && block.items[i] != statement)
        i++;
    for (; i < block.count; i++) {
        const char *next = edit_text_after(pass, block.items[i]->at);
        if (next && *next == '}')
            return block.items[i];
        if (!next || i + 1 == block.count)
            return NULL;
        const Range at = block.items[i + 1]->at;
        if (next != edit_text_after(pass, (Range){at.file, at.line, at.column, at.line, at.column, false}))
            return NULL;
    }
    return NULL;
}

// How to free what the call allocates through a pointer of this type; NULL when that is not clear.
static const char *release_for(Pass *pass, const Event *allocation, const IrSlot *pointer)
{
    const IrNode *call = allocation->site.node, *size = call->count > 1 ? call->operands[1] : NULL;
    if (!strcmp(allocation->api, "malloc"))
        return pointer->read_only ? NULL : pass_format(pass, "free(%s);", pointer->name);
    if (strcmp(allocation->api, "operator new") != 0 || !size || !call->operands[0]->text)
        return NULL;
    while (size->op == IR_MUL)
        size = size->operands[1];
    // Deleting through a base class or void is not the way back.
    if (size->op != IR_SIZEOF || size->number != pointer->element_bytes || !size->text || !pointer->type_text ||
        !strstr(pointer->type_text, size->text))
        return NULL;
    // Both forms have one name; the mangled symbol tells them apart.
    const bool is_array = !strncmp(call->operands[0]->text, "_Zna", strlen("_Zna"));
    return pass_format(pass, "delete%s %s;", is_array ? "[]" : "", pointer->name);
}

void fix_with_release(Pass *pass, const Event *allocation)
{
    const Launch *launch = allocation->launch;
    const IrFunction *function = allocation->site.call->function;
    const IrNode *statement = statement_at(function->body, allocation->site.at);
    const IrSlot *pointer = statement_variable(function, statement);
    if (!pointer || allocation->site.at.in_macro || !range_holds(statement->at, pointer->at))
        return;
    const int64_t slot = pointer - function->slots;
    const IrNode *value = stored_in(statement, slot), *last = last_of_block(pass, function->body, statement);
    while (value && (value->op == IR_ERASE || value->op == IR_CONVERT))
        value = value->operands[0];
    const char *release = release_for(pass, allocation, pointer);
    if (!release || !value || !last || !range_equal(value->at, allocation->site.at) ||
        count_changes(function->body, slot) != 1)
        return;
    const IrOp ending = statement_core(last)->op;
    const Range scope = {last->at.file,     statement->at.line,  statement->at.column,
                         last->at.end_line, last->at.end_column, false};
    bool meets_others = false;
    for (const Event *event = allocation; event < launch->events + launch->event_count; event++) {
        meets_others |= event->kind == EVENT_BARRIER || event->kind == EVENT_EXCHANGE;
        if (event->region.object == allocation->region.object &&
            !range_holds(scope, place_in(allocation->site.call, event)))
            return;
    }
    // A destructor of the block runs after the free, and may use the memory.
    const IrNode *parent = statement_parent(function->body, statement);
    if (ending != IR_RETURN && ending != IR_LEAVE && !is_copied(function->body, slot, meets_others) &&
        !count_operations(parent ? parent : function->body, IR_CLEANUP))
        edit_insert_after(pass, last, "%s", release);
}
