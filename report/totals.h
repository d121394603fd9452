// The counts that say how much of a project a run has decided.
#ifndef CUVET_REPORT_TOTALS_H
#define CUVET_REPORT_TOTALS_H

#include "report/log.h"

typedef struct {
    size_t all, proved, conditional, faulty, undecided;
} AccessTotals;

typedef struct {
    AccessTotals accesses;
    AccessTotals global, other; // both empty when the log does not tell memory spaces apart
    size_t launches, checked_launches;
    size_t assumptions;
} Totals;

// `log` must be normalised.
Totals log_totals(const Log *log);

#endif
