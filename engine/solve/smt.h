// The bridge to Z3.
#ifndef CUVET_ENGINE_SMT_H
#define CUVET_ENGINE_SMT_H

#include "engine/term/walk.h"

typedef enum { ANSWER_NO, ANSWER_YES, ANSWER_UNKNOWN } Answer;

// A zeroed Smt is ready; Z3 starts at the first query.
typedef struct {
    void *context;
    uint64_t work; // Z3's resource count over all queries
} Smt;

// Can `condition` hold? On yes, `model` gets a constant for each symbol and floating-point operation in it. Those
// operations and some bitwise ones are only bounded, so the caller must check a model.
Answer smt_solve(Smt *smt, Terms *terms, Term *condition, unsigned work, Bindings *model);
void smt_release(Smt *smt);

#endif
