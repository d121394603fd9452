// What identifies a finding from one run to the next. None of the three depends on line numbers, white space, line
// endings or the checkout's place.
//   fault_print    the rule, the function and the text at fault
//   line_print     the whole line
//   context_print  GitHub's primaryLocationLineHash: the next 100 characters
#ifndef CUVET_REPORT_FINGERPRINT_H
#define CUVET_REPORT_FINGERPRINT_H

#include "report/log.h"
#include "report/source.h"

// The place whose text identifies the finding. Of a race's two accesses it is the one that comes first in the program,
// whichever is shown.
Range fingerprint_place(const Finding *finding);
// Fills in the findings that have none yet.
void fingerprint_findings(Log *log, Sources *sources);
// A short hash of the text, without its white space.
const char *fingerprint_text(Arena *arena, const char *text);

#endif
