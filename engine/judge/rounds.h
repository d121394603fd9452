// A loop whose count is data, or is lost, is written to be run. This takes such loops to make their first rounds.
#ifndef CUVET_ENGINE_JUDGE_ROUNDS_H
#define CUVET_ENGINE_JUDGE_ROUNDS_H

#include "engine/term/term.h"

typedef struct {
    Term *path;
    bool count_is_private; // it differs between threads, so a contract may leave it zero in all but one
    bool count_is_lost;    // such a count is not even data
} FirstRounds;

// `path` with each bound "index < count" replaced by a limit that a count of two elements or two rounds meets. Any
// larger count might break a contract. The caller must check that the rest of its question allows such counts.
FirstRounds first_rounds(Terms *terms, Term *path);

#endif
