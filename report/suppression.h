// Finds the `// cuvet-ignore(RULE, RULE): reason` comments of a source file.
#ifndef CUVET_REPORT_SUPPRESSION_H
#define CUVET_REPORT_SUPPRESSION_H

#include "report/source.h"

// One for each rule of a comment.
typedef struct {
    Range at;
    const char *rule; // as written; NULL when the comment is not in the right form
    const char *reason;
    uint32_t line; // that it covers: its own if that holds code, and else the next that does; 0 when there is none
} Suppression;

typedef LIST(Suppression) Suppressions;

Suppressions suppressions_scan(Arena *arena, const SourceFile *file);

#endif
