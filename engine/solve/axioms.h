// What the solvers know of an atom that is not linear.
#ifndef CUVET_ENGINE_AXIOMS_H
#define CUVET_ENGINE_AXIOMS_H

#include "engine/term/term.h"

// A condition that ties `atom` to its operands through sums, products and other atoms. With `exact` it leaves the atom
// no freedom wherever that is affordable; without, it is the part that suits a linear solver.
Term *axioms_of(Terms *terms, Term *atom, bool exact);

#endif
