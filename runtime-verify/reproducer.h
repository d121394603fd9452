// A small program that makes one launch or copy as a finding's witness does.
#ifndef CUVET_RUNTIME_VERIFY_REPRODUCER_H
#define CUVET_RUNTIME_VERIFY_REPRODUCER_H

#include "runtime-verify/subject.h"

// Makes the subject's program a new unit in `sources`, which lies beside the finding's file and for a launch includes
// the kernel's. Gives NULL, or why there can be none.
const char *reproducer_make(Sources *sources, Subject *subject);

#endif
