// What a runtime or library call does not accept.
#ifndef CUVET_ENGINE_TRACE_REFUSAL_H
#define CUVET_ENGINE_TRACE_REFUSAL_H

#include "engine/trace/event.h"

struct Refusal {
    Term *happens;
    const char *why; // each '#' stands for the next of `values`
    Term *values[2];
    const char *advice;
    const Object *object; // that the call is given; may be NULL
    Site cause;           // an earlier call that has a part in it; may be nowhere
    const char *cause_text;
    Term *is_noticed; // a symbol that is 1 where the program has got the error; NULL when that is not followed
};

// Whether the program does other work in place of the event's call when that is refused, or clears the error.
bool refusal_has_fallback(Terms *terms, const Trace *trace, const Event *call, const Refusal *refusal);

#endif
