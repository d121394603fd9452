// The text of the user's files, read once each.
#ifndef CUVET_REPORT_SOURCE_H
#define CUVET_REPORT_SOURCE_H

#include "ir/arena.h"
#include "ir/range.h"

// Lines end with LF, CRLF or CR, as they do for Clang. A line's first column may be a byte order mark.
typedef struct SourceFile {
    const char *path;
    const char *bytes; // with a NUL after them; NULL when the file cannot be read
    size_t size_bytes;
    LIST(size_t) line_starts; // a file that ends with a line ending has an empty last line
} SourceFile;

// Set `arena` and zero the rest. All that is returned lives in that arena.
typedef struct {
    Arena *arena;
    LIST(struct SourceFile *) files;
} Sources;

// NULL when `path` is NULL or the file cannot be read.
const SourceFile *sources_file(Sources *sources, const char *path);
// Makes `bytes`, which have a NUL after them and outlive `sources`, the text of `path`.
const SourceFile *sources_add(Sources *sources, const char *path, const char *bytes, size_t size_bytes);
// The bytes of `at`; NULL when the file cannot be read or the range is not in it.
const char *sources_text(Sources *sources, Range at);
// One line without its ending; NULL likewise.
const char *sources_line(Sources *sources, const char *file, uint32_t line);
// A byte column as editors count it: in UTF-16 units, without the byte order mark. Unchanged when it is not in the
// file.
uint32_t sources_utf16_column(Sources *sources, const char *file, uint32_t line, uint32_t column);

// The length of a line of the file, without its ending.
size_t source_line_bytes(const SourceFile *file, uint32_t line);
// The offsets of the range's ends; false when it is not in the file.
bool source_span(const SourceFile *file, Range at, size_t *from, size_t *to);
// The ending of this line, or of the one before when it has none.
const char *source_line_ending(const SourceFile *file, uint32_t line);
// `text` with that ending in place of each newline.
const char *source_spell_endings(Arena *arena, const SourceFile *file, uint32_t line, const char *text);
// 3 when the text starts with a UTF-8 byte order mark, and else 0.
size_t source_mark_bytes(const char *text);

#endif
