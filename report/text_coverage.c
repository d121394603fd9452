// What --coverage lists: the work that is left to the user, with the largest causes first.
#include "report/text.h"

typedef struct {
    const AccessResult *accesses;
    size_t count;
} Cause;

static void remark_on(const TextOutput *output, const AccessResult *access, const char *verb, const char *rest)
{
    const char *text = sources_text(output->sources, access->at);
    text_print_remark(output, access->at, LEVEL_NOTE,
                      arena_format(output->sources->arena, "'%s' %s%s", text ? text : "access", verb, rest), NULL);
}

static const char *reason_of(const AccessResult *access)
{
    return access->reason ? access->reason : "no reason was recorded";
}

static void print_heading(const TextOutput *output, size_t count, const char *one, const char *many, const char *rest)
{
    if (count)
        text_print_heading(output,
                           arena_format(output->sources->arena, "%zu %s%s", count, count == 1 ? one : many, rest));
}

static void print_needs(const TextOutput *output, const Log *log, size_t count)
{
    print_heading(output, count, "access is", "accesses are", " conditional:");
    for (size_t i = 0; i < log->results.accesses.count; i++) {
        const AccessResult *access = &log->results.accesses.items[i];
        if (access->verdict == ACCESS_CONDITIONAL)
            remark_on(output, access, "is safe if ", reason_of(access));
    }
}

static int by_cause(const void *left_item, const void *right_item)
{
    const AccessResult *left = left_item, *right = right_item;
    int order = text_order(left->reason, right->reason);
    order = order ? order : range_order(left->lost_at, right->lost_at);
    return order ? order : range_order(left->at, right->at);
}

static int largest_first(const void *left_item, const void *right_item)
{
    const Cause *left = left_item, *right = right_item;
    const int order = (left->count < right->count) - (left->count > right->count);
    return order ? order : by_cause(left->accesses, right->accesses);
}

static void print_cause(const TextOutput *output, Cause cause)
{
    print_heading(output, cause.count, "access is undecided: ", "accesses are undecided: ", reason_of(cause.accesses));
    for (size_t i = 0; i < cause.count; i++) {
        const AccessResult *access = &cause.accesses[i];
        if (access->lost_at.file && (!i || range_order(access[-1].lost_at, access->lost_at))) {
            text_print_remark(output, access->lost_at, LEVEL_NOTE, "the size is lost here", NULL);
            text_print_quote(output, access->lost_at);
        }
        remark_on(output, access, "is undecided", "");
    }
}

static void print_undecided(const TextOutput *output, const Log *log)
{
    Arena *arena = output->sources->arena;
    LIST(AccessResult) undecided = {0};
    for (size_t i = 0; i < log->results.accesses.count; i++)
        if (log->results.accesses.items[i].verdict == ACCESS_UNDECIDED)
            LIST_PUSH(arena, undecided, log->results.accesses.items[i]);
    if (!undecided.count)
        return;
    LIST_SORT_UNIQUE(undecided, by_cause, by_cause);
    LIST(Cause) causes = {0};
    for (size_t first = 0, end = 0; first < undecided.count; first = end) {
        while (end < undecided.count && !text_order(undecided.items[first].reason, undecided.items[end].reason))
            end++;
        LIST_PUSH(arena, causes, (Cause){undecided.items + first, end - first});
    }
    LIST_SORT_UNIQUE(causes, largest_first, largest_first);
    for (size_t i = 0; causes.items && i < causes.count; i++)
        print_cause(output, causes.items[i]);
}

static void print_launches(const TextOutput *output, const Log *log, size_t count)
{
    static const char *const causes[] = {[LAUNCH_UNCHECKED] = "this launch was not run, or shared-race is off",
                                         [LAUNCH_CUT] = "this launch was not followed to its end"};
    print_heading(output, count, "launch was", "launches were", " not checked for races:");
    for (size_t i = 0; i < log->results.launches.count; i++) {
        const LaunchResult *launch = &log->results.launches.items[i];
        if (launch->verdict != LAUNCH_CHECKED)
            text_print_remark(output, launch->at, LEVEL_NOTE, causes[launch->verdict], NULL);
    }
}

void text_print_coverage(const TextOutput *output, const Log *log)
{
    const Findings *results = &log->results;
    const Totals totals = log_totals(log);
    print_needs(output, log, totals.accesses.conditional);
    print_undecided(output, log);
    print_launches(output, log, totals.launches - totals.checked_launches);
    print_heading(output, totals.assumptions, "assumption is", "assumptions are", " in force:");
    for (size_t i = 0; i < results->assumptions.count; i++) {
        const char *text = sources_text(output->sources, results->assumptions.items[i]);
        text_print_remark(output, results->assumptions.items[i], LEVEL_NOTE, text ? text : "assumption", NULL);
    }
    print_heading(output, results->notices.count, "budget was", "budgets were", " spent:");
    for (size_t i = 0; i < results->notices.count; i++)
        text_print_remark(output, results->notices.items[i].at, LEVEL_NOTE, results->notices.items[i].text, NULL);
}
