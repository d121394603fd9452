#include "runtime-verify/route.h"

#include "runtime-verify/extension.h"
#include "runtime-verify/observe.h"
#include "runtime-verify/reproducer.h"
#include "support/file.h"

Routes routes_plan(const Bench *bench, Subject subject, bool with_program, bool with_reproducer)
{
    Arena *arena = bench->sources->arena;
    Routes routes = {.obstacle = "no program with a main leads here"};
    const bool is_extension = finding_is_in_extension(&subject.finding);
    if (with_program && !is_extension) {
        Subject own = subject;
        own.caveat = subject.finding.from_main ? NULL : "the finding is about callers that this run need not include";
        LIST_PUSH(arena, routes.subjects, own);
    }
    if (with_reproducer) {
        routes.obstacle = is_extension ? extension_make_reproducer(bench->sources, bench->root, &subject)
                                       : reproducer_make(bench->sources, &subject);
        if (!routes.obstacle)
            LIST_PUSH(arena, routes.subjects, subject);
    }
    return routes;
}

const char *routes_reproducer(const Routes *routes)
{
    return routes->subjects.count ? routes->subjects.items[routes->subjects.count - 1].reproducer : NULL;
}

// `earlier` is what the program's own run showed, or NULL. A reproducer is no evidence of what the program does.
static const char *with_route(const Bench *bench, const Subject *subject, const char *evidence, const char *earlier)
{
    Arena *arena = bench->sources->arena;
    const char *input = bench_describe_input(bench, subject);
    if (!subject->reproducer)
        return *input ? arena_format(arena, "%s (arguments: %s)", evidence, input) : evidence;
    return arena_format(arena, "%s (by the reproducer %s, with the witness's arguments%s%s)", evidence,
                        path_name(subject->reproducer), earlier ? "; the program's own run did not decide: " : "",
                        earlier ? earlier : "");
}

Judgement routes_judge(const Bench *bench, const Routes *routes, const char *folder, bool is_control)
{
    Arena *arena = bench->sources->arena;
    Judgement result = {.verification = {.verdict = VERDICT_INCONCLUSIVE, .evidence = routes->obstacle}};
    for (size_t i = 0; i < routes->subjects.count && result.verification.verdict == VERDICT_INCONCLUSIVE; i++) {
        const Subject *subject = &routes->subjects.items[i];
        const char *earlier = i ? result.verification.evidence : NULL;
        result.sights = observe(bench, subject, i ? path_join(arena, folder, "reproducer") : folder, is_control);
        result.any_ran |= result.sights.probe.kind > SIGHT_FAILED || result.sights.sanitizer.kind > SIGHT_FAILED;
        result.verification = verdict_of(arena, subject, &result.sights, bench->architecture);
        result.verification.evidence = with_route(bench, subject, result.verification.evidence, earlier);
        result.verification.by_reproducer = subject->reproducer;
        if (is_control || bench->build_only)
            break;
    }
    return result;
}
