// Analyses the project as a patch would leave it, on copies: the user's files are not touched.
#ifndef CUVET_CLI_TRIAL_H
#define CUVET_CLI_TRIAL_H

#include "cli/analysis.h"
#include "report/patch.h"

// A finding as it is compared before and after a patch, which changes its columns and its text.
typedef struct {
    const char *rule, *file;
    uint32_t line; // of the file as the user has it
    Grade grade;
} Fault;

typedef struct {
    LIST(Fault) faults; // suppressed ones too
    size_t problems;    // failures, and functions left out
} Outcome;

// Writes a patched copy of each file of `patch` in `folder`, and lists them in `copies`.
bool trial_write_copies(Arena *arena, Patch patch, const char *folder, Moves *copies, Error *error);
// Call it after analysis_run. The outcome lives in the analysis's arena.
bool trial_run(Analysis *analysis, Patch patch, const char *folder, Outcome *outcome, Error *error);

#endif
