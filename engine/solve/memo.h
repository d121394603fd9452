// Remembers answers across launches and jobs, which ask the same questions again about new symbols.
#ifndef CUVET_ENGINE_SOLVE_MEMO_H
#define CUVET_ENGINE_SOLVE_MEMO_H

#include "engine/solve/smt.h"

// A condition without the names of its symbols.
typedef struct {
    uint64_t hash[2];
    uint64_t outline; // without its numbers too, as the rounds of an unrolled loop have it in common
    bool has_table;
} Pattern;

typedef struct {
    Answer answer;
    size_t effort; // that it took
} Recollection;

// A zeroed Memo is empty.
typedef struct {
    Arena arena;
    HashTable answers;
} Memo;

// The ways in which a question is tried.
typedef enum { STAGE_GLANCE, STAGE_RANGES, STAGE_LINEAR, STAGE_BRIEF_SMT, STAGE_SMT, STAGE_CALLERS } Stage;

Pattern pattern_of(Terms *terms, Term *const *conditions, size_t count, Stage stage);
// NULL when nothing of this pattern was stored. A yes adds its values for the condition's symbols to `model`.
const Recollection *memo_recall(const Memo *memo, Terms *terms, Term *condition, Pattern pattern, Bindings *model);
// `model` is NULL for a stage that seeks none.
void memo_store(Memo *memo, Terms *terms, Term *condition, Pattern pattern, Recollection outcome,
                const Bindings *model);
void memo_release(Memo *memo);

#endif
