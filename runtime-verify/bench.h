// The runner's tools and settings, and the runs of a built program, each in a process of its own with a time limit.
#ifndef CUVET_RUNTIME_VERIFY_BENCH_H
#define CUVET_RUNTIME_VERIFY_BENCH_H

#include "runtime-verify/subject.h"
#include "support/process.h"

typedef struct {
    Sources *sources;
    const char *root;           // every file of a program lies under it
    const char *kernels;        // the folder of kernels/
    const char *common;         // a folder that all cases share, for unedited sources, their objects and locks
    Strings runtime;            // the objects of the probes' runtime
    const char *stopper;        // the object of kernels/runtime_stop.cu, for a program without probes
    const char *architecture;   // the device's
    const char *sanitizer_help; // what `compute-sanitizer --help` printed
    Strings arguments;          // the user's, for the program
    const char *input;          // the user's file for its standard input, or NULL
    const char *data;           // the folder of the user's input files, or NULL
    int jobs;
    double limit_seconds;
    bool use_probe, use_sanitizer;
    bool build_only;
} Bench;

// A path under the root becomes that of its copy under `folder`; any other stays.
const char *bench_copy_of(const Bench *bench, const char *folder, const char *path);
// The start of a command that takes an extension's reproducer, copied under `folder`, through one step.
Strings bench_extension_command(const Bench *bench, const Subject *subject, const char *folder, const char *step);
// Runs what was built in `folder` after the words of `prefix`, with the witness's input. `process` may set an
// environment, a callback, and seconds to add to the limit.
Process bench_run(const Bench *bench, const Subject *subject, const char *folder, Strings prefix, Process process);
// The words that the witness's input gives the program, for a reader; empty when it gives none.
const char *bench_describe_input(const Bench *bench, const Subject *subject);
// How a tool failed, with the first line of its output that tells of an error.
const char *tool_failure(Arena *arena, const char *tool, const Process *process);

#endif
