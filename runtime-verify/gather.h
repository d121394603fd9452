// Sorts the analysed files into the programs of a bundle, with the headers that they need.
#ifndef CUVET_RUNTIME_VERIFY_GATHER_H
#define CUVET_RUNTIME_VERIFY_GATHER_H

#include "runtime-verify/bundle.h"

typedef struct {
    const char *file;   // resolved
    const char *target; // the build target, or NULL
    bool has_main;
    Strings flags;     // as a ProgramUnit has them
    Strings libraries; // the flags with which its target is linked
    Strings partners;  // the files that were analysed as one program with it
} GatheredUnit;

// By its name: NAME.bug.cu.
bool gather_is_testcase(const char *path);
// Sets the bundle's programs and root. A testcase stands alone. Any other file with `main` is a program together with
// the rest of its target and its partners. A file that no program takes starts one without `main`.
// `extra_flags` go to nvcc as they are.
void gather_programs(Sources *sources, const GatheredUnit *units, size_t count, Strings extra_flags, Bundle *bundle);
// Drops the programs that no finding lies in, but for testcases.
void gather_keep_flagged(Bundle *bundle, const Findings *results);

#endif
