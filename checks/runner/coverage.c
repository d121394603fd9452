// Counts each kernel access once, as proved, faulty or undecided. This does not depend on which rules are on.
#include "checks/runner/pass.h"
#include "engine/program/program.h"

#include <stdlib.h>
#include <string.h>

static void add(Pass *pass, Range at, AccessVerdict verdict, const char *reason)
{
    const AccessResult *last = pass->accesses.count ? &pass->accesses.items[pass->accesses.count - 1] : NULL;
    if (at.file && !(last && last->verdict >= verdict && range_equal(last->at, at)))
        LIST_PUSH(&pass->arena, pass->accesses,
                  (AccessResult){at, verdict, arena_string(&pass->arena, reason), false, {0}});
}

static const char *blame(Pass *pass, const Event *event, Term *fault)
{
    static const SymbolKind kinds[] = {SYMBOL_DATA, SYMBOL_UNKNOWN, SYMBOL_OPEN};
    if (solver_effort(pass->solver) > pass->solver->effort_limit)
        return "the solver's budget was spent";
    for (size_t i = 0; i < COUNT(kinds); i++) {
        TermList symbols = {0};
        term_collect(pass_terms(pass), fault, TERM_SYMBOL, kinds[i], &symbols);
        if (symbols.count && kinds[i] == SYMBOL_OPEN)
            return event->launch->site.node ? "it depends on values from code that is not in view"
                                            : "no launch of the kernel is in view";
        if (symbols.count)
            return pass_format(pass, "it depends on %s", symbols.items[0]->symbol->name);
    }
    if (fault->depends & SYMBOL_INPUT || event->path->depends & SYMBOL_INPUT)
        return "it may fail for an extreme input";
    return event->path->depends & (SYMBOL_DATA | SYMBOL_UNKNOWN | SYMBOL_OPEN)
               ? "it depends on a condition that is not modelled"
               : "no proof was found";
}

// NULL when the access is proved.
static const char *doubt_about(Pass *pass, const Event *event)
{
    Terms *terms = pass_terms(pass);
    const Region *region = &event->region;
    const Object *object = region->object;
    const char *reason = NULL;
    if (event->is_opaque)
        reason = "code that is not followed is given a pointer";
    else if (!object)
        reason = "the pointer may be null";
    else if (!object->size)
        reason = event->launch->site.node ? "the buffer's size is not in view" : "no launch of the kernel is in view";
    else if (!pass_excludes(pass, event, region->unregistered))
        reason = "the memory may be the host's";
    else if (region->marks->doubt)
        reason = region->marks->doubt;
    if (reason)
        return pass_excludes(pass, event, terms->one) ||
                       (!object && solver_refutes(pass->solver, terms->one, event->path))
                   ? NULL
                   : reason;
    if (region->marks->unset && !solver_refutes_hard(pass->solver, event->path, region->marks->unset))
        return "its index may not be set";
    if (!pass_excludes(pass, event, region->freed))
        return "the buffer may have been freed";
    Term *escapes = region_escapes(pass, region);
    return solver_refutes_hard(pass->solver, event->path, escapes) ? NULL : blame(pass, event, escapes);
}

static void judge_event(Pass *pass, const Event *event)
{
    if (pass_is_faulty(pass, event)) {
        add(pass, event->site.at, ACCESS_FAULTY, NULL);
        return;
    }
    if (map_get(&pass->unproved, event->site.node))
        return;
    const char *reason = doubt_about(pass, event);
    if (reason && event->site.node->at.file)
        map_put(&pass->arena, &pass->unproved, event->site.node, pass);
    add(pass, event->site.at, reason ? ACCESS_UNDECIDED : ACCESS_PROVED, reason);
}

void coverage_judge(Pass *pass)
{
    solver_allow_proofs(pass->solver);
    for (size_t i = 0; i < pass->trace->count; i++)
        if (pass->trace->events[i].kind == EVENT_ACCESS && pass->trace->events[i].on_device)
            judge_event(pass, &pass->trace->events[i]);
}

static void add_accesses(Pass *pass, const IrNode *node, const char *skipped)
{
    if (node->flags & IR_ACCESS)
        add(pass, node->at, skipped ? ACCESS_UNDECIDED : ACCESS_PROVED, skipped);
    for (size_t i = 0; i < node->count && !ir_is_assumption(node); i++)
        add_accesses(pass, node->operands[i], skipped);
}

// An access that left no event cannot happen, unless some way to it was not followed.
void coverage_add_function(Pass *pass, const IrFunction *function, const char *skipped)
{
    add_accesses(pass, function->body, skipped);
    const Range body = function->body->at;
    for (size_t i = 0; skipped && body.file && i < pass->accesses.count; i++) {
        AccessResult *access = &pass->accesses.items[i];
        if (access->verdict == ACCESS_PROVED && access->at.line >= body.line && access->at.line <= body.end_line &&
            !strcmp(access->at.file, body.file))
            *access = (AccessResult){access->at, ACCESS_UNDECIDED, skipped, access->is_global, {0}};
    }
}

static int by_place_then_verdict(const void *left, const void *right)
{
    const AccessResult *a = left, *b = right;
    const int64_t keys[] = {strcmp(a->at.file, b->at.file),
                            (int64_t)a->at.line - b->at.line,
                            (int64_t)a->at.column - b->at.column,
                            (int64_t)a->at.end_line - b->at.end_line,
                            (int64_t)a->at.end_column - b->at.end_column,
                            (int64_t)b->verdict - a->verdict,
                            a->reason && b->reason ? strcmp(a->reason, b->reason) : 0};
    for (size_t i = 0; i < COUNT(keys); i++)
        if (keys[i])
            return keys[i] < 0 ? -1 : 1;
    return 0;
}

void coverage_finish(Pass *pass)
{
    if (pass->accesses.count)
        qsort(pass->accesses.items, pass->accesses.count, sizeof(AccessResult), by_place_then_verdict);
    for (size_t i = 0; i < pass->accesses.count; i++) {
        const AccessResult *access = &pass->accesses.items[i];
        if (!i || !range_equal(access[-1].at, access->at))
            LIST_PUSH(&pass->out->arena, pass->out->accesses,
                      (AccessResult){pass_keep_range(pass, access->at), access->verdict,
                                     pass_keep(pass, access->reason), access->is_global,
                                     pass_keep_range(pass, access->lost_at)});
    }
}
