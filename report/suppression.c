#include "report/suppression.h"

#include <ctype.h>
#include <string.h>

static const char marker[] = "cuvet-ignore";

enum { MAX_RAW_DELIMITER_BYTES = 16 };

typedef struct {
    Arena *arena;
    const SourceFile *file;
    const char *end;
    uint32_t line;           // moves forwards only
    uint32_t last_code_line; // on which the latest token ended
    size_t waiting;          // suppressions from this index on cover the next token's line
    Suppressions found;
} Scanner;

static uint32_t line_of(Scanner *scanner, const char *cursor)
{
    const SourceFile *file = scanner->file;
    while (scanner->line < file->line_starts.count && file->bytes + file->line_starts.items[scanner->line] <= cursor)
        scanner->line++;
    return scanner->line;
}

static char *trim(char *text)
{
    text += strspn(text, " \t");
    for (size_t end = strlen(text); end && (text[end - 1] == ' ' || text[end - 1] == '\t'); end--)
        text[end - 1] = '\0';
    return text;
}

// `start` is at the marker, and `end` at the end of the comment or of its line.
static void read_directive(Scanner *scanner, const char *start, const char *end)
{
    uint32_t line = line_of(scanner, start);
    uint32_t column =
        (uint32_t)((size_t)(start - scanner->file->bytes) - scanner->file->line_starts.items[line - 1]) + 1;
    Suppression suppression = {
        .at = {scanner->file->path, line, column, line, column + (uint32_t)(end - start), false}};
    char *rules = trim(arena_format(scanner->arena, "%.*s", (int)(end - start), start) + strlen(marker));
    char *close = strchr(rules, ')'), *colon = close ? trim(close + 1) : NULL;
    if (*rules != '(' || !colon || *colon != ':' || !*trim(colon + 1)) {
        LIST_PUSH(scanner->arena, scanner->found, suppression);
        return;
    }
    *close = '\0';
    suppression.reason = trim(colon + 1);
    for (rules++; rules;) {
        suppression.rule = trim(strsep(&rules, ","));
        LIST_PUSH(scanner->arena, scanner->found, suppression);
    }
}

static void settle_waiting(Scanner *scanner, uint32_t line)
{
    for (; scanner->waiting < scanner->found.count; scanner->waiting++)
        scanner->found.items[scanner->waiting].line = line;
}

// Prose may mention the marker: it counts when it opens the comment or a parenthesis follows it.
static void read_comment(Scanner *scanner, const char *start, const char *end)
{
    uint32_t first_line = line_of(scanner, start);
    const char *opening = start + strspn(start, " \t/*!");
    for (const char *at; (at = memmem(start, (size_t)(end - start), marker, strlen(marker)));) {
        start = at + strlen(marker);
        if (at != opening && *start != '(')
            continue;
        while (start < end && *start && *start != '\r' && *start != '\n')
            start++;
        read_directive(scanner, at, start);
    }
    if (scanner->last_code_line == first_line)
        settle_waiting(scanner, first_line);
}

// The end of the line or the closing `quote`, whichever comes first. A backslash continues a line.
static const char *find_closing(const Scanner *scanner, const char *cursor, char quote)
{
    for (; cursor < scanner->end && *cursor != '\r' && *cursor != '\n' && *cursor != quote; cursor++)
        if (*cursor == '\\' && cursor + 1 < scanner->end && (quote != '\n' || cursor[1] != '\\'))
            cursor += cursor[1] == '\r' && cursor[2] == '\n' ? 2 : 1;
    return cursor;
}

static const char *find_or_end(const Scanner *scanner, const char *cursor, const char *text)
{
    const char *found = memmem(cursor, (size_t)(scanner->end - cursor), text, strlen(text));
    return found ? found : scanner->end;
}

static const char *step_over(const Scanner *scanner, const char *cursor, size_t size_bytes)
{
    return (size_t)(scanner->end - cursor) < size_bytes ? scanner->end : cursor + size_bytes;
}

static const char *skip_token(const Scanner *scanner, const char *start)
{
    const char *cursor = start;
    if (*cursor == '"' || *cursor == '\'') {
        cursor = find_closing(scanner, cursor + 1, *start);
        return cursor + (*cursor == *start);
    }
    bool is_number = isdigit((unsigned char)*cursor);
    while (isalnum((unsigned char)*cursor) || *cursor == '_' || (is_number && *cursor == '\''))
        cursor++;
    if (cursor == start)
        return cursor + 1;
    if (*cursor != '"' || cursor[-1] != 'R' || strspn(start, "uUL8") != (size_t)(cursor - start) - 1)
        return cursor;
    size_t delimiter_bytes = strcspn(cursor + 1, "( \r\n");
    if (delimiter_bytes > MAX_RAW_DELIMITER_BYTES || cursor[1 + delimiter_bytes] != '(')
        return cursor;
    const char *closing = arena_format(scanner->arena, ")%.*s\"", (int)delimiter_bytes, cursor + 1);
    return step_over(scanner, find_or_end(scanner, cursor, closing), strlen(closing));
}

Suppressions suppressions_scan(Arena *arena, const SourceFile *file)
{
    Scanner scanner = {.arena = arena, .file = file, .end = file->bytes + file->size_bytes, .line = 1};
    if (find_or_end(&scanner, file->bytes, marker) == scanner.end)
        return scanner.found;
    for (const char *cursor = file->bytes + source_mark_bytes(file->bytes); cursor < scanner.end;) {
        if (cursor[0] == '/' && (cursor[1] == '/' || cursor[1] == '*')) {
            bool is_block = cursor[1] == '*';
            const char *end =
                is_block ? find_or_end(&scanner, cursor + 2, "*/") : find_closing(&scanner, cursor + 2, '\n');
            read_comment(&scanner, cursor + 2, end);
            cursor = step_over(&scanner, end, is_block ? 2 : 0);
        } else if (isspace((unsigned char)*cursor)) {
            cursor++;
        } else {
            settle_waiting(&scanner, line_of(&scanner, cursor));
            cursor = skip_token(&scanner, cursor);
            scanner.last_code_line = line_of(&scanner, cursor - 1);
        }
    }
    return scanner.found;
}
