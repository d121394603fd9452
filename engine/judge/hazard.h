// Finds the uses of one buffer by two streams, or by a stream and the host, of which one writes and neither is sure to
// come first. Each comes as a question for judge_ask.
#ifndef CUVET_ENGINE_JUDGE_HAZARD_H
#define CUVET_ENGINE_JUDGE_HAZARD_H

#include "engine/judge/clocks.h"

typedef struct {
    const Step *step;
    const Event *use; // the step's event, or an access of the kernel that it launches
    Moment moment;
} Party;

typedef struct {
    Party earlier, later; // in the order in which the host gets to them
} Hazard;

typedef struct {
    LIST(Hazard) all; // in the order of the later party
    bool was_cut;
} Hazards;

typedef struct {
    const Event *asked; // has the path to both uses
    Term *fault;
    Term *first_byte; // that both use
} HazardQuestion;

// It lives in the arena of the terms.
Hazards hazards_find(Terms *terms, const Trace *trace);
HazardQuestion hazard_question(Terms *terms, const Hazard *hazard);

#endif
