// Builds copies of a subject's program with nvcc and runs them, each in a process of its own with a time limit.
#ifndef CUVET_RUNTIME_VERIFY_BENCH_H
#define CUVET_RUNTIME_VERIFY_BENCH_H

#include "runtime-verify/patch.h"
#include "runtime-verify/subject.h"
#include "support/process.h"

typedef struct {
    Sources *sources;
    const char *root;         // every file of a program lies under it
    const char *kernels;      // the folder of kernels/
    Strings runtime;          // the objects of the probes' runtime
    const char *architecture; // the device's
    Strings arguments;        // the user's, for the program
    const char *input;        // the user's file for its standard input, or NULL
    double limit_seconds;
    bool use_probe, use_sanitizer;
    bool build_only;
} Bench;

// Copies the program into `folder`, patched and with the probes' runtime if `patch` is given, and builds it there.
// Gives NULL, or why it failed.
const char *bench_build(const Bench *bench, const Subject *subject, Patch *patch, const char *folder);
// Runs what was built in `folder` after the words of `prefix`, with the witness's input. `environment` may be NULL.
Process bench_run(const Bench *bench, const Subject *subject, const char *folder, Strings prefix,
                  const char *const *environment);
// The words that the witness's input gives the program, for a reader; empty when it gives none.
const char *bench_describe_input(const Bench *bench, const Subject *subject);
// How a tool failed, with the first line of its output that tells of an error.
const char *tool_failure(Arena *arena, const char *tool, const Process *process);

#endif
