// Tries to prove one access; failing that, to state its need; failing that, to say what is missing.
#include "checks/runner/pass.h"
#include "engine/budget.h"
#include "engine/judge/alignment.h"
#include "engine/judge/need.h"

static Range origin_of(const Term *symbol)
{
    const Range *at = symbol->symbol->origin;
    return at ? *at : (Range){0};
}

static AccessResult undecided(const char *reason)
{
    return (AccessResult){.verdict = ACCESS_UNDECIDED, .reason = reason};
}

static AccessResult blame(Pass *pass, const Event *event, Term *fault)
{
    static const SymbolKind kinds[] = {SYMBOL_DATA, SYMBOL_UNKNOWN, SYMBOL_OPEN};
    if (solver_effort(pass->solver) > pass->solver->effort_limit)
        return undecided("the solver's budget was spent");
    for (size_t i = 0; i < COUNT(kinds); i++) {
        TermList symbols = {0};
        term_collect(pass_terms(pass), fault, TERM_SYMBOL, kinds[i], &symbols);
        if (!symbols.count)
            continue;
        if (kinds[i] == SYMBOL_OPEN)
            return undecided(event->launch->site.node ? "it depends on values from code that is not in view"
                                                      : "no launch of the kernel is in view");
        AccessResult result = undecided(pass_format(pass, "it depends on %s", symbols.items[0]->symbol->name));
        result.lost_at = origin_of(symbols.items[0]);
        return result;
    }
    if (fault->depends & SYMBOL_INPUT || event->path->depends & SYMBOL_INPUT)
        return undecided("it may fail for an extreme input");
    return undecided(event->path->depends & (SYMBOL_DATA | SYMBOL_UNKNOWN | SYMBOL_OPEN)
                         ? "it depends on a condition that is not modelled"
                         : "no proof was found");
}

// What stands in the way of a proof, other than the access's extent; NULL for nothing.
static const char *obstacle(Pass *pass, const Event *event)
{
    const Region *region = &event->region;
    if (!region->object) {
        const bool is_unreachable = pass_excludes(pass, event, pass_terms(pass)->one) ||
                                    solver_refutes(pass->solver, pass_terms(pass)->one, event->path);
        return is_unreachable     ? NULL
               : event->is_opaque ? "code that is not followed is given a pointer"
                                  : "the pointer may be null";
    }
    if (!pass_excludes(pass, event, region->unregistered))
        return "the memory may be the host's";
    if (region->marks->unset && !solver_refutes_hard(pass->solver, event->path, region->marks->unset))
        return "its index may not be set";
    return pass_excludes(pass, event, region->freed) ? NULL : "the buffer may have been freed";
}

static AccessResult judge_extent(Pass *pass, const Event *event, AccessVerdict worst)
{
    const Region *region = &event->region;
    const Object *object = region->object;
    Term *escapes = object->size && !region->marks->doubt ? region_escapes(pass, region) : pass_terms(pass)->one;
    const char *given;
    if (pass_has_tensors(pass) && object->size && tensors_prove(pass, event, &given))
        return (AccessResult){.verdict = given ? ACCESS_CONDITIONAL : ACCESS_PROVED, .reason = given};
    // An argument's count of elements says nothing of its extent, unless it is contiguous.
    const bool is_argument = object->tensor && object->tensor->name;
    if (!is_argument && pass_excludes(pass, event, escapes))
        return (AccessResult){.verdict = ACCESS_PROVED};
    const char *need =
        solver_effort(pass->solver) > pass->solver->effort_limit ? NULL : need_of(pass->solver, pass->trace, event);
    // Z3 gets half of a launch's budget, so that the easy accesses after a hard one are still decided.
    const bool has_time =
        solver_effort(pass->solver) + budget_of(pass_terms(pass), BUDGET_PROOF_EFFORT) / 2 < pass->solver->effort_limit;
    if (!term_is_true(escapes) && has_time && !pass_has_tensors(pass) && (!need || worst == ACCESS_PROVED) &&
        solver_refutes_hard(pass->solver, event->path, escapes))
        return (AccessResult){.verdict = ACCESS_PROVED};
    if (need)
        return (AccessResult){.verdict = ACCESS_CONDITIONAL, .reason = need};
    if (object->size)
        return region->marks->doubt ? undecided(region->marks->doubt) : blame(pass, event, escapes);
    if (region->offset->depends & (SYMBOL_DATA | SYMBOL_UNKNOWN) && trace_name(pass->trace, object->exists))
        return blame(pass, event, region->offset);
    const TermList pointers = term_symbols(pass_terms(pass), object->exists, SYMBOL_ANY);
    AccessResult result =
        undecided(event->launch->site.node ? "the buffer's size is not in view" : "no launch of the kernel is in view");
    result.lost_at = pointers.count ? origin_of(pointers.items[pointers.count - 1]) : (Range){0};
    return result;
}

// `extent` is the verdict on all else.
static AccessResult with_alignment(Pass *pass, const Event *event, AccessResult extent)
{
    const char *need = extent.verdict < ACCESS_UNDECIDED ? alignment_need(pass->solver, pass->trace, event) : "";
    if (!need)
        return undecided("it may be misaligned");
    if (!*need)
        return extent;
    return (AccessResult){.verdict = ACCESS_CONDITIONAL,
                          .reason = extent.reason ? pass_format(pass, "%s; %s", extent.reason, need) : need};
}

AccessResult verdict_on(Pass *pass, const Event *event, AccessVerdict worst, bool *is_about_size)
{
    const Object *object = event->region.object;
    AccessResult result = {.verdict = pass_is_faulty(pass, event) ? ACCESS_FAULTY : ACCESS_PROVED};
    const char *reason = result.verdict == ACCESS_FAULTY ? NULL : obstacle(pass, event);
    *is_about_size = !reason;
    if (reason)
        result = undecided(reason);
    else if (object && result.verdict == ACCESS_PROVED)
        result = with_alignment(pass, event, judge_extent(pass, event, worst));
    result.at = event->site.at;
    result.is_global = !object || (object->space != SPACE_SHARED && object->space != SPACE_LOCAL);
    return result;
}
