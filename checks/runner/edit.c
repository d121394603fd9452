// Finds places in the user's source, and proposes changes to them.
#include "checks/runner/pass.h"

#include <string.h>

const char *edit_source(Pass *pass, Range at)
{
    return at.file && !at.in_macro ? sources_text(&pass->sources, at) : NULL;
}

const char *edit_operand(Pass *pass, const char *text)
{
    static const char word[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.";
    return text[strspn(text, word)] ? pass_format(pass, "(%s)", text) : text;
}

static void add_edit(Pass *pass, Range at, const char *text)
{
    Finding *finding = pass->edited;
    if (!finding || !at.file)
        return;
    for (size_t i = 0; i < finding->fix.count; i++)
        if (range_equal(finding->fix.items[i].at, at))
            return;
    at.in_macro = false;
    LIST_PUSH(&pass->out->arena, finding->fix, (Edit){pass_keep_range(pass, at), pass_keep(pass, text)});
}

void edit_replace(Pass *pass, Range at, const char *format, ...)
{
    VFORMAT(text, pass_terms(pass)->arena, format);
    if (!at.in_macro)
        add_edit(pass, at, text);
}

// The white space before the statement when it starts its line; else NULL.
static const char *indentation(Pass *pass, Range at)
{
    const char *line = sources_line(&pass->sources, at.file, at.line);
    const size_t width = line ? strspn(line, " \t") : 0;
    return line && width + 1 == at.column ? pass_format(pass, "%.*s", (int)width, line) : NULL;
}

void edit_insert_before(Pass *pass, const IrNode *statement, const char *format, ...)
{
    if (!statement || !statement->at.file)
        return;
    VFORMAT(text, pass_terms(pass)->arena, format);
    const Range at = statement->at;
    const char *indent = indentation(pass, at);
    add_edit(pass, (Range){at.file, at.line, at.column, at.line, at.column, false},
             indent ? pass_format(pass, "%s\n%s", text, indent) : pass_format(pass, "%s ", text));
}

void edit_insert_after(Pass *pass, const IrNode *statement, const char *format, ...)
{
    if (!statement || !statement->at.file || statement->at.in_macro)
        return;
    VFORMAT(text, pass_terms(pass)->arena, format);
    const Range at = statement->at;
    const char *indent = indentation(pass, at), *line = sources_line(&pass->sources, at.file, at.end_line);
    if (!line || at.end_column > strlen(line) + 1)
        return;
    // A comment at the end of the line stays with its statement.
    const char *rest = line + at.end_column - 1;
    rest += strspn(rest, " \t");
    const bool ends_line = indent && (!*rest || !strncmp(rest, "//", 2));
    const uint32_t column = ends_line ? (uint32_t)strlen(line) + 1 : at.end_column;
    add_edit(pass, (Range){at.file, at.end_line, column, at.end_line, column, false},
             ends_line ? pass_format(pass, "\n%s%s", indent, text) : pass_format(pass, " %s", text));
}

static bool precedes(uint32_t line, uint32_t column, uint32_t other_line, uint32_t other_column)
{
    return line < other_line || (line == other_line && column <= other_column);
}

static bool is_statement(const IrNode *node)
{
    return node->op == IR_SEQUENCE && node->flags & IR_STATEMENT && node->at.file;
}

static bool holds(Range outer, Range inner)
{
    return inner.file && precedes(outer.line, outer.column, inner.line, inner.column) &&
           precedes(inner.end_line, inner.end_column, outer.end_line, outer.end_column) &&
           !strcmp(outer.file, inner.file);
}

static const IrNode *innermost(const IrNode *node, Range at, const IrNode *left_out)
{
    if (!node || node == left_out)
        return NULL;
    const bool is_around = is_statement(node) && holds(node->at, at);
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
