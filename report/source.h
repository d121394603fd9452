// The text of the user's files, read once each.
#ifndef CUVET_REPORT_SOURCE_H
#define CUVET_REPORT_SOURCE_H

#include "ir/arena.h"
#include "ir/range.h"

// Set `arena` and zero the rest. All that is returned lives in that arena.
typedef struct {
    Arena *arena;
    LIST(struct SourceFile *) files;
} Sources;

// The bytes of `at`; NULL when the file cannot be read or the range is not in it.
const char *sources_text(Sources *sources, Range at);
// One line without its ending; NULL likewise.
const char *sources_line(Sources *sources, const char *file, uint32_t line);

#endif
