// Which devices can reach which others' memory: a set of pairs, as the bits of one term. Where a device is not a small
// constant, all pairs count, which errs towards reach.
#ifndef CUVET_ENGINE_TRACE_PEERS_H
#define CUVET_ENGINE_TRACE_PEERS_H

#include "engine/term/term.h"

Term *peers_all(Terms *terms);
Term *peers_with(Terms *terms, Term *peers, Term *from, Term *to);
Term *peers_reach(Terms *terms, Term *peers, Term *from, Term *to);

#endif
