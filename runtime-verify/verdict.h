// From what the observers saw to a verdict. Nothing here runs a program.
#ifndef CUVET_RUNTIME_VERIFY_VERDICT_H
#define CUVET_RUNTIME_VERIFY_VERDICT_H

#include "runtime-verify/subject.h"

typedef enum {
    SIGHT_UNUSED,  // the observer was not tried
    SIGHT_FAILED,  // it could not be built or started
    SIGHT_BLIND,   // it ran, and can tell nothing
    SIGHT_NOTHING, // it watched a whole run and saw no such fault
    SIGHT_FAULT
} SightKind;

typedef struct {
    SightKind kind;
    const char *text;    // what was seen, or why nothing could be
    const char *trouble; // a crash, a failing exit status or a sanitizer's record of any kind; NULL for a clean run
} Sight;

typedef struct {
    Sight probe, sanitizer;
    const char *tool;
    bool probe_only_visits; // so it takes the sanitizer to refute
} Sights;

// A probe's report is lines of "WORD TEXT". Gives the first TEXT for this word, or NULL.
const char *report_field(Arena *arena, const char *report, const char *word);
int64_t report_number(Arena *arena, const char *report, const char *word);
// `ending` says how the program ended, or is NULL when it exited with 0.
Sight sight_of_report(Arena *arena, const char *report, const char *ending);
// These look further into a report whose sight is SIGHT_NOTHING.
void sight_judge_heap_demand(Arena *arena, const char *report, Sight *sight);
void sight_judge_heap_left(Arena *arena, const char *report, Sight *sight);
// A finding that is only possible speaks of some runs. One that never launched as the witness does is none of them.
void sight_judge_shape(Arena *arena, const char *report, const Subject *subject, Sight *sight);

// Sets the verdict and the evidence only. `architecture` is the device's.
Verification verdict_of(Arena *arena, const Subject *subject, const Sights *sights, const char *architecture);
// Whether a repaired twin was observed and silent; `text` says what was seen.
bool control_is_silent(Arena *arena, const Sights *sights, bool may_fail, const char **text);

#endif
