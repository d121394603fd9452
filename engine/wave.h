// Runs the jobs of one wave, which do not depend on each other, in several processes.
//
// The jobs are cut into batches by their sizes alone. Each batch runs in a copy of the process as it was before the
// wave, and the batches are merged in order, so the result is the same for any number of processes.
#ifndef CUVET_ENGINE_WAVE_H
#define CUVET_ENGINE_WAVE_H

#include "engine/program/program.h"
#include "ir/error.h"

#include <stdio.h>

typedef struct {
    void *context;
    // Runs a batch. With `results`, this is a copy of the process, and all that the batch changes must be written
    // there.
    void (*run)(void *context, Routines entries, FILE *results);
    // Takes in what `run` wrote, which is borrowed for the call.
    bool (*merge)(void *context, const char *results, Error *error);
} WaveWork;

// A small wave is one batch, and runs in this process. On false, `error` says how a batch failed.
bool wave_run(Routines entries, int processes, const WaveWork *work, Error *error);

#endif
