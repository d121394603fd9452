// One finding with the program that is built and run to observe it.
#ifndef CUVET_RUNTIME_VERIFY_SUBJECT_H
#define CUVET_RUNTIME_VERIFY_SUBJECT_H

#include "report/finding.h"
#include "report/source.h"

typedef LIST(const char *) Strings;

// Paths are those of the analysed files, as the findings have them.
typedef struct {
    Strings units; // given to nvcc
    Strings files; // the units and the user's headers that they include
    Strings flags; // nvcc's; a path under the bundle's root stands alone in its word, after -I or -include
} Program;

typedef struct {
    Finding finding; // its anchors lie in the program's files
    Program program;
    const char *reproducer; // the path of the generated unit, if there is one
    bool is_extension;      // then the reproducer is a Python script, which builds the units
    const char *caveat;     // why a silent run would refute nothing; NULL when it would
} Subject;

// A range without a file when there is no such anchor.
Range finding_anchor(const Finding *finding, const char *role);
int64_t finding_number(const Finding *finding, const char *name, int64_t otherwise);
// Empty when there is no such fact.
const char *finding_text(const Finding *finding, const char *name);

bool strings_hold(Strings strings, const char *text);
void strings_add_once(Arena *arena, Strings *strings, const char *text);
// A copy with `to` in place of `from`.
Strings strings_replace(Arena *arena, Strings strings, const char *from, const char *to);

#endif
