// The limits on the engine's work. Past one, what it affects is undecided. docs/analysis.md states them for users.
#ifndef CUVET_ENGINE_BUDGET_H
#define CUVET_ENGINE_BUDGET_H

#include "engine/term/term.h"

enum {
    BUDGET_CALL_DEPTH = 64,
    BUDGET_RECURSION = 2,              // activations of one function
    BUDGET_KNOWN_RECURSION = 24,       // while constants steer it
    BUDGET_LOOP_DEPTH = 32,            // summarised loops inside one another
    BUDGET_JOB_STEPS = 1500000,        // IR nodes that one job runs on the host before it hurries; twice that ends it
    BUDGET_SIDE_JOB_STEPS = 100000,    // for an entry that gets to launches only through pointers, or to none
    BUDGET_JOB_LAUNCH_STEPS = 4000000, // in all its launches
    BUDGET_KERNEL_STEPS = 1000000,     // in one launch, and in a job's launches of one kernel or its template
    BUDGET_HURRIED_STEPS = 3000000,    // in one launch of a long kernel
    BUDGET_KERNEL_EFFORT = 12000000,
    BUDGET_KERNEL_NODES = 40000,     // a longer kernel is hurried from the start
    BUDGET_TEMPLATE_NODES = 2500000, // of all instances of one template that get jobs of their own
    BUDGET_JOB_MEGABYTES = 512,
    BUDGET_JOB_EFFORT = 30000000, // see solver_effort
    BUDGET_OBJECTS = 1 << 20,
    BUDGET_POINTER_TARGETS = 32,    // objects that one pointer may point to
    BUDGET_UNROLLED = 64,           // iterations of one loop
    BUDGET_UNROLLED_NEST = 2048,    // iterations of loops inside one another
    BUDGET_HELPER_STEPS = 30000,    // for one call of a host function that launches nothing
    BUDGET_SET_UP_STEPS = 300000,   // or that allocates, copies or frees
    BUDGET_ENTRY_EFFORT = 30000000, // see solver_effort
    BUDGET_PROOF_EFFORT = 8000000,  // more, for proofs that change no finding
    BUDGET_TRACE_PROOF_EFFORT = 40000000,
    BUDGET_LINEAR_QUERY_WORK = 30000,
    BUDGET_GLANCE_WORK = 1500,
    BUDGET_RANGE_TRIES = 500,
    BUDGET_SITE_EFFORT = 10000000, // for the findings at one launch site, or at one place on the host
    BUDGET_SITE_RESERVE = 500000,  // what a site still gets when the entry's budget is spent
    BUDGET_SCHEDULE_STEPS = 20000, // the host's events in one trace, with its loops laid out
    BUDGET_HAZARDS = 2000,         // pairs of uses by different streams that one trace asks about
    BUDGET_HAZARD_COMPARISONS = 4000000,
    BUDGET_WRITES_SEARCHED = 200,     // of the buffers that one read may get its value from
    BUDGET_EXACT_LOOP_STEPS = 400000, // for running one host loop on constants, round by round
    BUDGET_EXACT_JOB_STEPS = 1500000, // for all such loops of a job
    BUDGET_TABLE_ENTRIES = 1 << 15,
    BUDGET_SWEEP = 1 << 21,        // threads and iterations that one question tries by value
    BUDGET_QUICK_TALLY = 1 << 14,  // for the value that a launch leaves in a counter
    BUDGET_CALLER_ROUNDS = 8,      // callers that one question tries
    BUDGET_SMT_PROOF_WORK = 60000, // Z3's resource count
    BUDGET_SMT_FINDING_WORK = 20000,
    BUDGET_SMT_FAILURES = 2, // in a row, of Z3 or of a search, on questions that differ only in their numbers
};

// A budget of steps, effort, work or tries, as --effort scales it. Those of depth, size and memory stay as they are.
static inline size_t budget_of(const Terms *terms, size_t budget)
{
    return (size_t)((double)budget * terms->work_factor);
}

#endif
