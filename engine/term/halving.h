// Settles a condition for all values of some symbols, by halving their ranges until evaluation decides it.
#ifndef CUVET_ENGINE_TERM_HALVING_H
#define CUVET_ENGINE_TERM_HALVING_H

#include "engine/term/walk.h"

enum { HALVING_MOST_SYMBOLS = 16 };

typedef struct Halving {
    Terms *terms;
    Term *condition;
    Term *symbols[HALVING_MOST_SYMBOLS]; // the first is halved first
    Interval ranges[HALVING_MOST_SYMBOLS];
    size_t count, evaluations_left;
    bool wants_points;
    // Gets each box in which the condition holds, and each point at which it may; term_evaluate works in it. True ends
    // the search.
    bool (*visit)(struct Halving *halving, bool is_sure);
    void *context;
} Halving;

// False when there are too many.
bool halving_add(Halving *halving, const TermList *symbols);
// True when it ended early: `visit` said so, or the evaluations ran out.
bool halving_run(Halving *halving);
// How many points the present box has.
Wide halving_box_size(const Halving *halving);

// Whether `condition` and `given` never hold together, by so many evaluations over the indices in `condition`.
bool halving_refutes(Terms *terms, Term *given, Term *condition, size_t evaluations);

#endif
