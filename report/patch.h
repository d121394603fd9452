// The fixes of several findings, as changes to the bytes of files.
#ifndef CUVET_REPORT_PATCH_H
#define CUVET_REPORT_PATCH_H

#include "report/finding.h"
#include "report/source.h"

typedef struct {
    const SourceFile *file;
    size_t from, to;
    const char *text; // with the file's own line endings
} Splice;

// Sorted by file and position; no two overlap. A zeroed one changes nothing.
typedef LIST(Splice) Patch;

// `patch` and the finding's fix together, leaving `patch` as it is. An edit that it holds already is made once. False
// when an edit overlaps another or is not in its file.
bool patch_extend(Sources *sources, Patch patch, const Finding *finding, Patch *extended);
// The file's bytes after the patch, with a NUL after them.
const char *patch_file_bytes(Arena *arena, Patch patch, const SourceFile *file, size_t *size_bytes);
// The line of `file` that an offset of its patched text came from.
uint32_t patch_original_line(Patch patch, const SourceFile *file, size_t patched_offset);

#endif
