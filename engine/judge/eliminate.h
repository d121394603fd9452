// Eliminates symbols from a condition. Each result is stronger than the exact one, so it errs towards no fault.
#ifndef CUVET_ENGINE_JUDGE_ELIMINATE_H
#define CUVET_ENGINE_JUDGE_ELIMINATE_H

#include "engine/term/walk.h"

// A condition, free of the SymbolKinds `hidden`, under which `condition` holds for all their values.
Term *eliminate_for_all(Terms *terms, Term *condition, unsigned hidden);
// The same for data, in those conjuncts that compare data with an index. Such data is a count, which has a contract.
Term *eliminate_counts(Terms *terms, Term *path);

#endif
