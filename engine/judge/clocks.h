// The happens-before relation between the host and its streams, as vector clocks. It errs towards more order: a wait
// that may happen does, and a stream or mark that is not known is all of them.
#ifndef CUVET_ENGINE_JUDGE_CLOCKS_H
#define CUVET_ENGINE_JUDGE_CLOCKS_H

#include "engine/judge/schedule.h"

typedef struct Clocks Clocks;

// When a step happens: on the host, or at some place in a stream's queue.
typedef struct {
    uint32_t lane, tick; // lane 0 is the host
    uint32_t capture;    // 0 unless the work is only captured, in a graph
} Moment;

Clocks *clocks_start(Terms *terms);
// Takes the next step of the schedule.
Moment clocks_advance(Clocks *clocks, const Step *step);
// Whether what happened at `earlier` is over before the latest step of `lane` begins.
bool clocks_order(const Clocks *clocks, Moment earlier, uint32_t lane);

#endif
