// Runs a program symbolically, from each of its entries, and hands over what happened.
#ifndef CUVET_ENGINE_ENGINE_H
#define CUVET_ENGINE_ENGINE_H

#include "engine/solve/solver.h"
#include "engine/trace/event.h"
#include "ir/gpu.h"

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
} EngineSink;

// `effort` is the factor on the budgets of work.
void engine_run(const IrProgram *program, const Gpu *gpu, double effort, const EngineSink *sink);
bool engine_has_model(const char *name);

#endif
