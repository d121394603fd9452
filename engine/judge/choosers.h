// Who chooses the value of each kind of symbol, and what a witness for each kind of fault may rest on.
#ifndef CUVET_ENGINE_JUDGE_CHOOSERS_H
#define CUVET_ENGINE_JUDGE_CHOOSERS_H

#include "engine/judge/judge.h"

typedef enum {
    BY_THREAD = 1 << 0, // for the fault, after all others: every thread and every round runs
    BY_USER = 1 << 1,   // for the fault, first, and among ordinary values
    BY_DATA = 1 << 2,   // for the fault, where its Policy allows
    BY_DEVICE = 1 << 3, // takes its typical value
    BY_CALLER = 1 << 4, // unseen code, against the fault
    BY_NOBODY = 1 << 5, // the fault must hold for every value
} Chooser;

// The SymbolKinds of these Choosers.
unsigned chosen_by(unsigned choosers);

typedef struct {
    Outcome best;
    bool data_picks_branches; // on the way to the fault
    bool data_picks_counts;   // that the path compares with an index, such as a loop's bound
    bool data_picks_fault;
    bool is_past_limit;     // so an input that causes it is extreme, unless the input's Ordinary says otherwise
    bool is_race;           // so a caller's block is at least a warp, and what an atomic returns may give order
    bool caller_picks_lost; // the values that the host lost track of; else they leave it undecided
} Policy;

const Policy *policy_of(FaultKind kind);
const Ordinary *ordinary_of(const Term *input);

#endif
