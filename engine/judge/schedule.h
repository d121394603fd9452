// The host's events in the order in which they happen. A summarised loop that works with streams is laid out round by
// round: all rounds of a short one, and else the first few, those in the middle as one, and the last few.
#ifndef CUVET_ENGINE_JUDGE_SCHEDULE_H
#define CUVET_ENGINE_JUDGE_SCHEDULE_H

#include "engine/term/walk.h"
#include "engine/trace/event.h"

typedef struct {
    const Event *event;
    Bindings rounds; // a value for the iterations that are laid out
    Term *path;      // the event's, in those rounds
    size_t visit;    // counts the runs of its place in the source, from 1; 0 when that is not known
    bool is_middle;  // it stands for many rounds, so it says what they wait for, but not what they use
} Step;

typedef struct {
    LIST(Step) steps;
    bool was_cut; // the steps end early
} Schedule;

// It lives in the arena of the terms.
Schedule schedule_of(Terms *terms, const Trace *trace);
// The term in the step's rounds; NULL for NULL.
Term *step_term(Terms *terms, const Step *step, Term *term);

#endif
