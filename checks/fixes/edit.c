// Adds changes of the user's source to a finding.
#include "checks/fixes/edit.h"

#include "checks/runner/pass.h"

#include <string.h>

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

const char *edit_text_after(Pass *pass, Range at)
{
    const SourceFile *file = sources_file(&pass->sources, at.file);
    size_t from, to;
    if (!file || !source_span(file, at, &from, &to))
        return NULL;
    for (const char *text = file->bytes + to;;) {
        text += strspn(text, " \t\r\n");
        if (!strncmp(text, "//", 2))
            text += strcspn(text, "\r\n");
        else if (!strncmp(text, "/*", 2) && strstr(text + 2, "*/"))
            text = strstr(text + 2, "*/") + 2;
        else
            return text;
    }
}
