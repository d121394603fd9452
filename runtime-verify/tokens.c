#include "runtime-verify/tokens.h"

#include <ctype.h>
#include <string.h>

static bool is_word_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || (unsigned char)byte >= 0x80;
}

static const char *past_quoted(const char *at)
{
    char quote = *at++;
    for (; *at && *at != quote && *at != '\n'; at++)
        at += *at == '\\' && at[1];
    return at + (*at == quote);
}

// `at` is the quote of R"mark( ... )mark".
static const char *past_raw_string(const char *at)
{
    size_t mark_bytes = strcspn(++at, "(");
    for (const char *end = at + mark_bytes; (end = strchr(end, ')')); end++)
        if (!strncmp(end + 1, at, mark_bytes) && end[mark_bytes + 1] == '"')
            return end + mark_bytes + 2;
    return at + strlen(at);
}

static const char *past_token(const char *at)
{
    if (*at == '"' || *at == '\'')
        return past_quoted(at);
    if (!is_word_byte(*at))
        return at + 1 + (!strncmp(at, "::", 2) || !strncmp(at, "->", 2));
    bool number = isdigit((unsigned char)*at);
    while (is_word_byte(*at) || (number && (*at == '.' || *at == '\'')))
        at++;
    return *at == '"' && at[-1] == 'R' ? past_raw_string(at) : at;
}

// Past a comment or a line splice; `at` itself when there is none.
static const char *past_ignored(const char *at)
{
    if (!strncmp(at, "//", 2))
        return at + strcspn(at, "\r\n");
    if (!strncmp(at, "/*", 2)) {
        const char *end = strstr(at + 2, "*/");
        return end ? end + 2 : at + strlen(at);
    }
    if (!strncmp(at, "\\\r\n", 3))
        return at + 3;
    return strncmp(at, "\\\n", 2) ? at : at + 2;
}

Tokens *tokens_read(Arena *arena, const SourceFile *file)
{
    Tokens *tokens = ARENA_NEW(arena, Tokens);
    tokens->file = file;
    size_t directives = 0, directive = 0;
    for (const char *at = file->bytes + source_mark_bytes(file->bytes), *end; *at; at = end) {
        end = past_ignored(at);
        if (end != at)
            continue;
        if (isspace((unsigned char)*at)) {
            directive = *at == '\n' || *at == '\r' ? 0 : directive;
            end = at + 1;
            continue;
        }
        if (*at == '#' && !directive)
            directive = ++directives;
        end = past_token(at);
        bool is_name = is_word_byte(*at) && !isdigit((unsigned char)*at) && end[-1] != '"';
        LIST_PUSH(arena, tokens->list,
                  (Token){(size_t)(at - file->bytes), (size_t)(end - file->bytes), directive, is_name});
    }
    return tokens;
}

Piece tokens_piece(const Tokens *tokens, Range at)
{
    size_t from, to, first = 0;
    if (!source_span(tokens->file, at, &from, &to))
        return (Piece){0};
    while (first < tokens->list.count && tokens->list.items[first].from < from)
        first++;
    size_t end = first;
    while (end < tokens->list.count && tokens->list.items[end].to <= to)
        end++;
    return end > first ? (Piece){tokens, first, end - 1, at.in_macro} : (Piece){0};
}

static void locate(const SourceFile *file, size_t offset, uint32_t *line, uint32_t *column)
{
    *line = 1;
    while (*line < file->line_starts.count && file->line_starts.items[*line] <= offset)
        ++*line;
    *column = (uint32_t)(offset - file->line_starts.items[*line - 1]) + 1;
}

Range piece_range(Piece piece)
{
    const SourceFile *file = piece.tokens->file;
    Range at = {.file = file->path, .in_macro = piece.in_macro};
    locate(file, piece.tokens->list.items[piece.first].from, &at.line, &at.column);
    locate(file, piece.tokens->list.items[piece.last].to, &at.end_line, &at.end_column);
    return at;
}

bool piece_holds(Piece outer, Piece inner)
{
    return outer.tokens && outer.tokens == inner.tokens && outer.first <= inner.first && inner.last <= outer.last;
}

static bool token_has_bytes(const Tokens *tokens, size_t index, const char *text, size_t size_bytes)
{
    if (index >= tokens->list.count)
        return false;
    Token token = tokens->list.items[index];
    return token.to - token.from == size_bytes && !memcmp(tokens->file->bytes + token.from, text, size_bytes);
}

bool token_is(const Tokens *tokens, size_t index, const char *text)
{
    return token_has_bytes(tokens, index, text, strlen(text));
}

bool token_is_one_of(const Tokens *tokens, size_t index, const char *texts)
{
    for (const char *end; (end = strchr(texts, ' ')); texts = end + 1)
        if (token_has_bytes(tokens, index, texts, (size_t)(end - texts)))
            return true;
    return false;
}

bool token_is_name(const Tokens *tokens, size_t index)
{
    return index < tokens->list.count && tokens->list.items[index].is_name;
}

const char *token_text(Arena *arena, const Tokens *tokens, size_t index)
{
    Token token = index < tokens->list.count ? tokens->list.items[index] : (Token){0};
    return arena_format(arena, "%.*s", (int)(token.to - token.from), tokens->file->bytes + token.from);
}

int token_nesting(const Tokens *tokens, size_t index)
{
    return token_is_one_of(tokens, index, "( [ { ") - token_is_one_of(tokens, index, ") ] } ");
}

// The first bracket after or before `index` that has no partner on the way there. A directive keeps to itself.
static size_t find_unpaired(const Tokens *tokens, size_t index, int step)
{
    if (index >= tokens->list.count)
        return NO_TOKEN;
    int depth = 0;
    for (size_t i = index + (size_t)step; i < tokens->list.count; i += (size_t)step) {
        if (tokens->list.items[i].directive == tokens->list.items[index].directive)
            depth += step * token_nesting(tokens, i);
        if (depth < 0)
            return i;
    }
    return NO_TOKEN;
}

size_t token_partner(const Tokens *tokens, size_t index)
{
    int step = token_nesting(tokens, index);
    return step ? find_unpaired(tokens, index, step) : NO_TOKEN;
}

size_t token_enclosing(const Tokens *tokens, size_t index)
{
    return find_unpaired(tokens, index, -1);
}

size_t token_find_end(const Tokens *tokens, size_t index, const char *texts)
{
    for (size_t i = index; i < tokens->list.count; i++) {
        size_t directive = tokens->list.items[index].directive;
        if (token_is_one_of(tokens, i, texts) || token_nesting(tokens, i) < 0 ||
            (directive && tokens->list.items[i].directive != directive))
            return i;
        i = token_nesting(tokens, i) > 0 ? token_partner(tokens, i) : i;
        if (i == NO_TOKEN)
            break;
    }
    return NO_TOKEN;
}
