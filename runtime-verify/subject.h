// One finding with the program that is built and run to observe it.
#ifndef CUVET_RUNTIME_VERIFY_SUBJECT_H
#define CUVET_RUNTIME_VERIFY_SUBJECT_H

#include "report/finding.h"
#include "report/source.h"

typedef LIST(const char *) Strings;

#define STRINGS(...) ((Strings){(const char *[]){__VA_ARGS__}, COUNT(((const char *[]){__VA_ARGS__})), 0})

// How one file is compiled. Paths are those of the analysed files, as the findings have them.
typedef struct {
    const char *file;
    Strings flags; // nvcc's; a path stands alone in its word, after -I, -isystem or -include
    Strings files; // it and the user's headers that it includes; empty for all of the program's
} ProgramUnit;

typedef LIST(ProgramUnit) ProgramUnits;

typedef struct {
    ProgramUnits units; // the one with `main` comes first
    Strings files;      // the units and the user's headers that they include
    Strings flags;      // for every unit and for the link
    Strings libraries;  // the build's own flags for the link
} Program;

typedef struct {
    Finding finding; // its anchors lie in the program's files
    Program program;
    LIST(const Finding *) others; // all in the program, this one too
    const char *reproducer;       // the path of the generated unit, if there is one
    bool is_extension;            // then the reproducer is a Python script, which builds the units
    const char *caveat;           // why a silent run would refute nothing; NULL when it would
} Subject;

// A range without a file when there is no such anchor.
Range finding_anchor(const Finding *finding, const char *role);
int64_t finding_number(const Finding *finding, const char *name, int64_t otherwise);
// Empty when there is no such fact.
const char *finding_text(const Finding *finding, const char *name);

// NULL when the file is none of the program's units.
const ProgramUnit *program_unit(const Program *program, const char *file);
// The file if it is a unit, or else the first unit that includes it; NULL when there is none.
const ProgramUnit *program_unit_with(const Program *program, const char *file);
bool program_links_device_code(const Program *program);
bool flag_takes_path(const char *flag);

bool strings_hold(Strings strings, const char *text);
void strings_add_all(Arena *arena, Strings *strings, Strings more);
void strings_add_once(Arena *arena, Strings *strings, const char *text);
// A copy with `to` in place of `from`.
Strings strings_replace(Arena *arena, Strings strings, const char *from, const char *to);

#endif
