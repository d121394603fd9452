// The ways to a finding's verdict: the user's own program, and a reproducer where that does not decide.
#ifndef CUVET_RUNTIME_VERIFY_ROUTE_H
#define CUVET_RUNTIME_VERIFY_ROUTE_H

#include "runtime-verify/bench.h"
#include "runtime-verify/verdict.h"

typedef struct {
    LIST(Subject) subjects; // in the order in which they are tried
    const char *obstacle;   // why there are none
} Routes;

typedef struct {
    Verification verification; // the verdict, the evidence and `by_reproducer`
    Sights sights;             // of the last route that was tried
    bool any_ran;              // some observer could be built and started
} Judgement;

// A reproducer goes into the bench's sources.
Routes routes_plan(const Bench *bench, Subject subject, bool with_program, bool with_reproducer);
// NULL when no route has one.
const char *routes_reproducer(const Routes *routes);
// Works in `folder`, and stops at the first verdict. A control and a bench that only builds take the first route alone.
Judgement routes_judge(const Bench *bench, const Routes *routes, const char *folder, bool is_control);

#endif
