// A bundle: a folder with the sources, flags and findings of some programs, and the harness that verifies them.
#ifndef CUVET_RUNTIME_VERIFY_BUNDLE_H
#define CUVET_RUNTIME_VERIFY_BUNDLE_H

#include "ir/error.h"
#include "report/log.h"
#include "runtime-verify/subject.h"

enum { BUNDLE_FORMAT_VERSION = 2 }; // version 1 has no `compile`, `libraries` or `data`

typedef struct {
    Program program;
    bool has_main;
    const char *testcase; // its NAME.bug.cu, whose findings must be confirmed; NULL for a user's program
    const char *twin;     // the NAME.fixed.cu beside that, or NULL
} BundledProgram;

typedef struct {
    const char *root; // where the sources were when they were analysed; all lie under it
    LIST(BundledProgram) programs;
    Strings arguments; // for every program
    const char *input; // the file for their standard input, or NULL
    Strings data;      // when written, the files and folders that they read; when read, the one folder of the copies
} Bundle;

// Writes into `folder`, which must be new, empty or a bundle. `home` has bin/cuvet-verify and share/cuvet/kernels.
bool bundle_write(Sources *sources, const Bundle *bundle, const Log *log, const char *home, const char *folder,
                  Error *error);
// Fills a zeroed bundle and log, and puts the bundle's copy of each file into `sources` under its original path. The
// caller releases the log even on failure.
bool bundle_read(Sources *sources, const char *folder, Bundle *bundle, Log *log, Error *error);

// The folder above the running program's own.
const char *bundle_home(Arena *arena);

#endif
