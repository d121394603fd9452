// Tells new findings from those of an earlier run.
#ifndef CUVET_REPORT_BASELINE_H
#define CUVET_REPORT_BASELINE_H

#include "ir/error.h"
#include "report/log.h"

// Reads a log into the zeroed `baseline`, which the caller releases even on failure, as if it had been made in `root`.
bool baseline_read(const char *path, const char *root, Log *baseline, Error *error);
// Sets the baseline state of each finding of a reviewed log. One old finding excuses one finding at most.
void baseline_compare(Log *log, const Log *baseline);

#endif
