// A small program that launches a library's kernel as a finding's witness does.
#ifndef CUVET_RUNTIME_VERIFY_REPRODUCER_H
#define CUVET_RUNTIME_VERIFY_REPRODUCER_H

#include "runtime-verify/subject.h"

// Makes the subject's program a new unit in `sources`, which includes the kernel's file and lies beside it. Gives
// NULL, or why there can be none.
const char *reproducer_make(Sources *sources, Subject *subject);

#endif
