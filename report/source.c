#include "report/source.h"

#include "report/utf8.h"
#include "support/file.h"

#include <string.h>
#include <sys/stat.h>

// Where `path` is or would go: the files are sorted by path.
static size_t find_position(const Sources *sources, const char *path)
{
    size_t low = 0, high = sources->files.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(sources->files.items[middle]->path, path) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const SourceFile *sources_add(Sources *sources, const char *path, const char *bytes, size_t size_bytes)
{
    SourceFile *file = ARENA_NEW(sources->arena, SourceFile);
    *file = (SourceFile){.path = arena_string(sources->arena, path), .bytes = bytes, .size_bytes = size_bytes};
    LIST_PUSH(sources->arena, file->line_starts, 0);
    for (size_t i = 0; i < size_bytes; i++)
        if (bytes[i] == '\n' || (bytes[i] == '\r' && bytes[i + 1] != '\n'))
            LIST_PUSH(sources->arena, file->line_starts, i + 1);
    size_t position = find_position(sources, path);
    LIST_PUSH(sources->arena, sources->files, file);
    for (size_t i = sources->files.count - 1; i > position; i--)
        sources->files.items[i] = sources->files.items[i - 1];
    sources->files.items[position] = file;
    return file;
}

const SourceFile *sources_file(Sources *sources, const char *path)
{
    if (!path)
        return NULL;
    size_t position = find_position(sources, path);
    const SourceFile *file = position < sources->files.count ? sources->files.items[position] : NULL;
    if (!file || strcmp(file->path, path) != 0) {
        Error unread;
        struct stat status;
        size_t size_bytes = 0;
        // A source that came through a pipe has been used up, and reading it again could block.
        bool is_regular = stat(path, &status) == 0 && S_ISREG(status.st_mode);
        const char *bytes = is_regular ? file_read(sources->arena, path, &size_bytes, &unread) : NULL;
        file = sources_add(sources, path, bytes, bytes ? size_bytes : 0);
    }
    return file->bytes ? file : NULL;
}

static size_t line_end(const SourceFile *file, uint32_t line)
{
    return line < file->line_starts.count ? file->line_starts.items[line] : file->size_bytes;
}

size_t source_line_bytes(const SourceFile *file, uint32_t line)
{
    size_t start = file->line_starts.items[line - 1], end = line_end(file, line);
    while (end > start && (file->bytes[end - 1] == '\n' || file->bytes[end - 1] == '\r'))
        end--;
    return end - start;
}

static bool find_offset(const SourceFile *file, uint32_t line, uint32_t column, size_t *offset)
{
    if (line < 1 || line > file->line_starts.count || column < 1)
        return false;
    *offset = file->line_starts.items[line - 1] + column - 1;
    return *offset <= line_end(file, line);
}

bool source_span(const SourceFile *file, Range at, size_t *from, size_t *to)
{
    return find_offset(file, at.line, at.column, from) && find_offset(file, at.end_line, at.end_column, to) &&
           *from <= *to;
}

static const char *copy_text(Arena *arena, const char *bytes, size_t size_bytes)
{
    return memcpy(arena_alloc(arena, size_bytes + 1), bytes, size_bytes);
}

const char *sources_text(Sources *sources, Range at)
{
    const SourceFile *file = sources_file(sources, at.file);
    size_t from, to;
    return file && source_span(file, at, &from, &to) ? copy_text(sources->arena, file->bytes + from, to - from) : NULL;
}

const char *sources_line(Sources *sources, const char *file, uint32_t line)
{
    const SourceFile *source = sources_file(sources, file);
    if (!source || line < 1 || line > source->line_starts.count)
        return NULL;
    return copy_text(sources->arena, source->bytes + source->line_starts.items[line - 1],
                     source_line_bytes(source, line));
}

const char *source_line_ending(const SourceFile *file, uint32_t line)
{
    if (line >= file->line_starts.count)
        line = (uint32_t)file->line_starts.count - 1;
    if (line < 1)
        return "\n";
    const char *ending = file->bytes + file->line_starts.items[line - 1] + source_line_bytes(file, line);
    if (ending[0] == '\n')
        return "\n";
    return ending[1] == '\n' ? "\r\n" : "\r";
}

size_t source_mark_bytes(const char *text)
{
    return strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
}

uint32_t sources_utf16_column(Sources *sources, const char *file, uint32_t line, uint32_t column)
{
    const SourceFile *source = sources_file(sources, file);
    size_t offset;
    if (!source || !find_offset(source, line, column, &offset))
        return column;
    size_t start = line == 1 ? source_mark_bytes(source->bytes) : source->line_starts.items[line - 1];
    uint32_t units = 1;
    for (const char *cursor = source->bytes + start; cursor < source->bytes + offset;)
        units += utf8_next(&cursor) > UTF16_LAST_SINGLE ? 2 : 1;
    return units;
}

const char *source_spell_endings(Arena *arena, const SourceFile *file, uint32_t line, const char *text)
{
    const char *ending = source_line_ending(file, line);
    char *spelled = arena_alloc(arena, 2 * strlen(text) + 1);
    for (char *end = spelled; *text; text++) {
        if (*text == '\n')
            end = stpcpy(end, ending);
        else if (*text != '\r' || text[1] != '\n')
            *end++ = *text;
    }
    return spelled;
}
