#include "report/totals.h"

static void count_access(AccessTotals *totals, AccessVerdict verdict)
{
    totals->all++;
    totals->proved += verdict == ACCESS_PROVED;
    totals->conditional += verdict == ACCESS_CONDITIONAL;
    totals->faulty += verdict == ACCESS_FAULTY;
    totals->undecided += verdict == ACCESS_UNDECIDED;
}

Totals log_totals(const Log *log)
{
    const Findings *results = &log->results;
    Totals totals = {.launches = results->launches.count, .assumptions = results->assumptions.count};
    for (size_t i = 0; i < results->accesses.count; i++) {
        const AccessResult *access = &results->accesses.items[i];
        count_access(&totals.accesses, access->verdict);
        if (!log->lacks_spaces)
            count_access(access->is_global ? &totals.global : &totals.other, access->verdict);
    }
    for (size_t i = 0; i < results->launches.count; i++)
        totals.checked_launches += results->launches.items[i].verdict == LAUNCH_CHECKED;
    return totals;
}
