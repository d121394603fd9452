// Runs a program symbolically, from each of its entries, and hands over what happened.
#ifndef CUVET_ENGINE_ENGINE_H
#define CUVET_ENGINE_ENGINE_H

#include "engine/solve/solver.h"
#include "engine/trace/event.h"
#include "ir/error.h"
#include "ir/gpu.h"

#include <stdio.h>

// Everything passed to a callback is borrowed for the call.
typedef struct {
    void *context;
    // One entry has run. The solver knows the trace's terms.
    void (*on_trace)(void *context, const Trace *trace, Solver *solver);
    // A budget ran out.
    void (*on_cut)(void *context, Range at, const char *what);
    // After all traces, for each function that a kernel can reach. `skipped` says why some way of running it was not
    // followed, and is NULL when all were.
    void (*on_device_function)(void *context, const IrFunction *function, const char *skipped);
    // After the other jobs: whether this function, which holds a launch, should be run again as an entry, for needs.
    bool (*wants_needs)(void *context, const IrFunction *holder);
    // Around a batch of jobs, in the copy of the process that runs it; see engine/wave.h.
    void (*begin_batch)(void *context);
    void (*save_batch)(void *context, FILE *results);
    // Takes in what save_batch wrote.
    bool (*merge_batch)(void *context, const char *results, Error *error);
} EngineSink;

typedef struct {
    const Gpu *gpu;
    double effort; // the factor on the budgets of work
    int processes; // that may run jobs at once
} EngineOptions;

// On false, a process has failed, and `error` says how.
bool engine_run(const IrProgram *program, EngineOptions options, const EngineSink *sink, Error *error);
bool engine_has_model(const char *name);

#endif
