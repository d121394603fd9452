// Carries a finding over to the repaired twin of its file, so that the same observers can watch both.
#ifndef CUVET_RUNTIME_VERIFY_TWIN_H
#define CUVET_RUNTIME_VERIFY_TWIN_H

#include "runtime-verify/subject.h"

// `subject` with `twin` in place of `faulty`. An anchor whose code the repair removed is left out.
Subject twin_subject(Sources *sources, const Subject *subject, const char *faulty, const char *twin);

#endif
