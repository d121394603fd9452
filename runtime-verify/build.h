// Builds copies of a subject's program with nvcc. Cases run in processes of their own and share each object whose
// sources no probe edits: the first that needs it compiles it, and the others wait.
#ifndef CUVET_RUNTIME_VERIFY_BUILD_H
#define CUVET_RUNTIME_VERIFY_BUILD_H

#include "runtime-verify/bench.h"
#include "runtime-verify/patch.h"

// Leaves in `folder` what bench_run starts; with a `patch`, edited and with the probes' runtime. Gives NULL, or why it
// failed.
const char *build_subject(const Bench *bench, const Subject *subject, Patch *patch, const char *folder);
// What stands for the root in the paths that a build without a patch records.
const char *build_plain_root(const Bench *bench, const Subject *subject, const char *folder);

#endif
