// The rows of a verification, as a table and as JUnit XML.
#ifndef CUVET_RUNTIME_VERIFY_OUTCOME_H
#define CUVET_RUNTIME_VERIFY_OUTCOME_H

#include "ir/arena.h"

#include <stdio.h>

typedef enum {
    STANDING_PASSED,
    STANDING_OPEN,   // nothing is expected of a user's finding
    STANDING_FAILED, // a testcase, a control or a limit is not as expected
    STANDING_NOT_RUN
} Standing;

typedef struct {
    const char *group; // the rule, or "limits"
    const char *name;
    const char *word; // "confirmed", "silent", "agrees"
    const char *evidence;
    Standing standing;
    double seconds;
} Outcome;

typedef LIST(Outcome) Outcomes;

// `device` heads the table.
void outcomes_print(FILE *stream, const Outcomes *outcomes, const char *device);
const char *outcomes_junit(Arena *arena, const Outcomes *outcomes, const char *device);
// 1 when something failed, 2 when something could not be run, and else 0.
int outcomes_exit_status(const Outcomes *outcomes);

#endif
