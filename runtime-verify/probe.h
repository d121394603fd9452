// For each rule, the edits that make a program record what happens at a finding's place (see kernels/probe.cuh).
#ifndef CUVET_RUNTIME_VERIFY_PROBE_H
#define CUVET_RUNTIME_VERIFY_PROBE_H

#include "runtime-verify/patch.h"
#include "runtime-verify/subject.h"

// How the runs of a probed program are made and read.
typedef enum {
    READ_FAULT,        // the probe itself says whether it saw the fault
    READ_VISIT,        // it only says whether the place ran
    READ_HEAP_DEMAND,  // a null, or the blocks that were live at once
    READ_HEAP_LEFT,    // the blocks that are live at the end
    READ_POISON_INDEX, // a run with the variable zeroed, against one with it poisoned
    READ_POISON_READ   // two runs, with different poisons
} Reading;

typedef struct {
    Patch patch;
    const Subject *subject;
    bool plain;        // leave out the edits to declarations, which sharpen a probe but do not compile everywhere
    bool poisons_heap; // set by a method whose variable lies in the host's heap
} Probe;

typedef struct {
    const char *rule;
    const char *(*place)(Probe *probe); // fills the patch; gives NULL, or why there can be no probe
    Reading reading;
    const char *tool;    // the Compute Sanitizer tool that can see this fault; may be NULL
    bool needs_the_host; // a reproducer's launch cannot show it
} Method;

// Adds edits that send the stray accesses of the program's other findings to spare memory, and hide the errors of
// their refused calls. False when there are none.
bool probe_divert_others(Probe *probe);

// NULL for a rule that has none.
const Method *method_find(const char *rule);
// The same, but for a fault inside a library, which no probe can see.
const Method *method_for(const Finding *finding);

#endif
