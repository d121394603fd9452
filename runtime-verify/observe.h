// Runs a subject under its rule's probe and Compute Sanitizer tool.
#ifndef CUVET_RUNTIME_VERIFY_OBSERVE_H
#define CUVET_RUNTIME_VERIFY_OBSERVE_H

#include "runtime-verify/bench.h"
#include "runtime-verify/verdict.h"

// Works in `folder`. The rule must have a Method. A control gets every observer; a finding gets them until one decides.
Sights observe(const Bench *bench, const Subject *subject, const char *folder, bool is_control);

#endif
