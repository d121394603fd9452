#include "runtime-verify/verdict.h"

#include "ir/gpu.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const char *report_field(Arena *arena, const char *report, const char *word)
{
    size_t word_bytes = strlen(word);
    for (const char *end; (end = strchr(report, '\n')); report = end + 1)
        if (!strncmp(report, word, word_bytes) && report[word_bytes] == ' ')
            return arena_format(arena, "%.*s", (int)(end - report - (ptrdiff_t)word_bytes - 1),
                                report + word_bytes + 1);
    return NULL;
}

int64_t report_number(Arena *arena, const char *report, const char *word)
{
    const char *text = report_field(arena, report, word);
    return text ? strtoll(text, NULL, 10) : 0;
}

Sight sight_of_report(Arena *arena, const char *report, const char *ending)
{
    const char *fault = report_field(arena, report, "fault"), *doubt = report_field(arena, report, "doubt");
    if (fault)
        return (Sight){SIGHT_FAULT, fault, NULL};
    bool complete = report_number(arena, report, "complete");
    const char *trouble = ending ? arena_format(arena, "the program %s", ending) : NULL;
    if (!complete && (!trouble || report_field(arena, report, "complete")))
        trouble = "a kernel failed";
    if (doubt)
        return (Sight){SIGHT_BLIND, doubt, trouble};
    if (!report_number(arena, report, "reached"))
        return (Sight){SIGHT_BLIND,
                       trouble ? arena_format(arena, "the place was not seen to run; %s", trouble)
                               : "the place was not seen to run",
                       trouble};
    if (!complete)
        return (Sight){SIGHT_BLIND, arena_format(arena, "no such fault at the place until %s", trouble), trouble};
    return (Sight){SIGHT_NOTHING, "the place ran without this fault", trouble};
}

// With no limit set, more than half of the heap is the rule's fault even while every allocation succeeds.
void sight_judge_heap_demand(Arena *arena, const char *report, Sight *sight)
{
    int64_t blocks = report_number(arena, report, "most-live"), heap_bytes = report_number(arena, report, "heap-bytes");
    int64_t block_bytes = report_number(arena, report, "allocation-bytes");
    bool limit_set = report_number(arena, report, "heap-limit-set");
    if (!limit_set && blocks && gpu_heap_footprint_bytes(block_bytes) > heap_bytes / 2 / blocks)
        sight->kind = SIGHT_FAULT;
    sight->text = arena_format(arena,
                               "no allocation failed; %" PRId64 " blocks of up to %" PRId64
                               " bytes were live at once%s, in a heap of %" PRId64 " bytes whose limit was %s",
                               blocks, block_bytes, sight->kind == SIGHT_FAULT ? ", which fills over half" : "",
                               heap_bytes, limit_set ? "set" : "never set");
}

void sight_judge_heap_left(Arena *arena, const char *report, Sight *sight)
{
    int64_t left = report_number(arena, report, "live");
    if (left > 0)
        sight->kind = SIGHT_FAULT;
    sight->text = arena_format(arena, "%" PRId64 " of the %" PRId64 " blocks allocated there were never freed", left,
                               report_number(arena, report, "allocations"));
}

void sight_judge_shape(Arena *arena, const char *report, const Subject *subject, Sight *sight)
{
    if (sight->kind != SIGHT_NOTHING || subject->finding.grade == GRADE_CERTAIN || !subject->finding.launch.kernel ||
        subject->reproducer || report_number(arena, report, "witness-shape"))
        return;
    sight->kind = SIGHT_BLIND;
    sight->text = arena_format(arena, "%s, but no launch had the witness's shape", sight->text);
}

// What each observer that was tried has to say; with `only_faults`, those that saw one.
static const char *account(Arena *arena, const Sights *sights, bool only_faults)
{
    const char *text = "";
    const Sight *each[] = {&sights->probe, &sights->sanitizer};
    for (size_t i = 0; i < COUNT(each); i++)
        if (only_faults ? each[i]->kind == SIGHT_FAULT : each[i]->kind != SIGHT_UNUSED)
            text =
                arena_format(arena, "%s%s%s: %s", text, *text ? "; " : "", i ? sights->tool : "probe", each[i]->text);
    return *text ? text : "no observer that was allowed can see this rule";
}

static bool saw_fault(const Sights *sights)
{
    return sights->probe.kind == SIGHT_FAULT || sights->sanitizer.kind == SIGHT_FAULT;
}

// Why this run's silence refutes nothing; NULL when it does.
static const char *caveat_of(Arena *arena, const Subject *subject, const char *architecture)
{
    const Finding *finding = &subject->finding;
    if (finding->architecture_bound && finding->architecture &&
        gpu_find(finding->architecture) != gpu_find(architecture))
        return arena_format(arena, "the finding is about %s and the device is %s", finding->architecture, architecture);
    for (size_t i = 0; i < finding->inputs.count; i++)
        if (!finding->inputs.items[i].argument && !subject->reproducer)
            return arena_format(arena, "the witness needs %s to be %" PRId64, finding->inputs.items[i].name,
                                finding->inputs.items[i].value);
    return subject->caveat;
}

Verification verdict_of(Arena *arena, const Subject *subject, const Sights *sights, const char *architecture)
{
    if (saw_fault(sights))
        return (Verification){.verdict = VERDICT_CONFIRMED, .evidence = account(arena, sights, true)};
    Verification result = {.verdict = VERDICT_INCONCLUSIVE, .evidence = account(arena, sights, false)};
    // Only a probe knows that the place ran.
    if (sights->probe.kind != SIGHT_NOTHING || (sights->probe_only_visits && sights->sanitizer.kind != SIGHT_NOTHING))
        return result;
    const char *caveat = caveat_of(arena, subject, architecture);
    if (caveat)
        result.evidence = arena_format(arena, "%s, but %s", result.evidence, caveat);
    else
        result.verdict = VERDICT_NOT_REPRODUCED;
    return result;
}

bool control_is_silent(Arena *arena, const Sights *sights, bool may_fail, const char **text)
{
    *text = account(arena, sights, saw_fault(sights));
    const char *trouble = sights->probe.trouble ? sights->probe.trouble : sights->sanitizer.trouble;
    if (saw_fault(sights))
        return false;
    if (trouble && !may_fail) {
        *text = strstr(*text, trouble) ? *text : arena_format(arena, "%s; %s", *text, trouble);
        return false;
    }
    bool probed = sights->probe.kind >= SIGHT_BLIND && !sights->probe_only_visits;
    return probed || sights->sanitizer.kind >= SIGHT_BLIND;
}
