// Counts each kernel access once, by the worst of its verdicts. This does not depend on which rules are on.
//
// The jobs together cover every way to a launch. So does one job that starts at the function which holds the launch,
// and the better of those two verdicts stands.
#include "checks/runner/pass.h"
#include "engine/budget.h"
#include "engine/program/program.h"
#include "support/wire.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_STATED_NEEDS = 4 };

static uint64_t key_of(const Tally *tally)
{
    const Range at = tally->result.at;
    const uint64_t parts[] = {at.line,
                              at.column,
                              at.end_line,
                              at.end_column,
                              (uintptr_t)tally->kernel,
                              (uintptr_t)tally->holder,
                              tally->is_for_needs};
    uint64_t key = 0;
    for (size_t i = 0; i < COUNT(parts); i++)
        key = (key ^ parts[i]) * 0x9e3779b97f4a7c15U + 1;
    return key;
}

// The place in the table for tallies like this one, or NULL.
static Tally *find(const Pass *pass, const Tally *like, uint64_t *key)
{
    for (*key = key_of(like) | 1;; *key += 2) {
        Tally *tally =
            map_get(&pass->coverage.by_key, (const void *)(uintptr_t)*key); // NOLINT(performance-no-int-to-ptr)
        if (!tally || (tally->kernel == like->kernel && tally->holder == like->holder &&
                       tally->is_for_needs == like->is_for_needs && range_equal(tally->result.at, like->result.at)))
            return tally;
    }
}

// A new one starts as proved.
static Tally *tally_for(Pass *pass, const Tally *like)
{
    uint64_t key;
    Tally *tally = find(pass, like, &key);
    if (!tally) {
        tally = arena_copy(&pass->arena, like, sizeof *like);
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        map_put(&pass->arena, &pass->coverage.by_key, (const void *)(uintptr_t)key, tally);
        LIST_PUSH(&pass->arena, pass->coverage.tallies, tally);
    }
    return tally;
}

// All needs of one access must hold.
static void add_need(Arena *arena, AccessResult *result, size_t *count, const char *need)
{
    if (strstr(result->reason, need))
        return;
    if (++*count < MAX_STATED_NEEDS)
        result->reason = arena_format(arena, "%s; and %s", result->reason, need);
    else if (*count == MAX_STATED_NEEDS)
        result->reason = arena_format(arena, "%s; and the like for other launches or rounds", result->reason);
}

static const char *extent_of(Pass *pass, const Region *region)
{
    const Object *object = region->object;
    const Term *size = region_window(region).size ? region_window(region).size : object ? object->size : NULL;
    if (size && term_is_constant(size))
        return pass_format(pass, "it stays within %" PRId64 " bytes", (int64_t)size->constant);
    const char *formula = size && size == object->size ? pass_spelling(pass, object->size_node, NULL) : NULL;
    return formula ? pass_format(pass, "it stays within %s bytes", formula) : NULL;
}

static void judge_event(Pass *pass, const Event *event)
{
    const Trace *trace = pass->trace;
    const Launch *launch = event->launch;
    if (!event->site.at.file || (trace->is_for_needs && launch->holder != trace->entry))
        return;
    Tally *tally = tally_for(
        pass, &(Tally){launch->kernel, launch->holder, trace->is_for_needs, true, .result.at = event->site.at});
    if (tally->result.verdict >= ACCESS_UNDECIDED && !pass_is_faulty(pass, event) &&
        (!tally->is_about_size || term_is_false(event->region.freed)))
        return;
    bool is_about_size;
    AccessResult result = verdict_on(pass, event, tally->result.verdict, &is_about_size);
    tally->is_about_size &= is_about_size;
    result.is_global |= tally->result.is_global;
    tally->result.is_global = result.is_global;
    if (result.verdict == ACCESS_CONDITIONAL && tally->result.verdict == ACCESS_CONDITIONAL) {
        add_need(&pass->arena, &tally->result, &tally->need_count, result.reason);
    } else if (result.verdict > tally->result.verdict) {
        result.reason = arena_string(&pass->arena, result.reason);
        tally->result = result;
    }
    if (pass->options->states_extents && tally->result.verdict == ACCESS_PROVED && !tally->result.reason)
        tally->result.reason = arena_string(&pass->arena, extent_of(pass, &event->region));
    if (result.verdict == ACCESS_UNDECIDED && launch->holder != launch->kernel)
        map_put(&pass->arena, &pass->coverage.wanted_holders, launch->holder, pass);
}

// Each launch has a budget of its own, until the trace's is spent.
void coverage_judge(Pass *pass)
{
    const Trace *trace = pass->trace;
    const size_t start = solver_effort(pass->solver);
    for (size_t i = 0; i < trace->count && (trace->is_whole || !trace->is_for_needs); i++) {
        const Event *event = &trace->events[i];
        if (event->kind == EVENT_LAUNCH &&
            (!i || !pass->solver->only_proves ||
             solver_effort(pass->solver) - start < budget_of(pass_terms(pass), BUDGET_TRACE_PROOF_EFFORT)))
            solver_allow_proofs(pass->solver);
        if (event->kind == EVENT_ACCESS && event->on_device)
            judge_event(pass, event);
    }
}

void coverage_add_unreached(Pass *pass, const Launch *launch)
{
    if (!launch->site.at.file || launch->holder == launch->kernel)
        return;
    tally_for(pass, &(Tally){launch->kernel, launch->holder, .is_launch = true, .result.at = launch->site.at});
    map_put(&pass->arena, &pass->coverage.wanted_holders, launch->holder, pass);
}

static bool holds_unreached(const Coverage *coverage, const IrFunction *holder)
{
    for (size_t i = 0; i < coverage->tallies.count; i++)
        if (coverage->tallies.items[i]->is_launch && coverage->tallies.items[i]->holder == holder)
            return true;
    return false;
}

bool coverage_holds_unreached(const Pass *pass, const IrFunction *holder)
{
    return holds_unreached(&pass->coverage, holder) || holds_unreached(&pass->inherited.coverage, holder);
}

// Every pointer in a tally but its reason is into the IR.
void coverage_save(const Pass *pass, FILE *stream)
{
    wire_put(stream, &pass->coverage.tallies.count, sizeof pass->coverage.tallies.count);
    for (size_t i = 0; i < pass->coverage.tallies.count; i++) {
        const Tally *tally = pass->coverage.tallies.items[i];
        wire_put(stream, tally, sizeof *tally);
        wire_put_text(stream, tally->result.reason);
        wire_put(stream, &(bool){coverage_wants_needs(pass, tally->holder)}, sizeof(bool));
    }
}

static void merge_tally(Pass *pass, const Tally *other)
{
    Tally *tally = tally_for(pass, other);
    const bool is_global = tally->result.is_global || other->result.is_global;
    if (other->result.verdict > tally->result.verdict) {
        tally->result = other->result;
        tally->need_count = other->need_count;
    } else if (other->result.verdict == ACCESS_CONDITIONAL && tally->result.verdict == ACCESS_CONDITIONAL) {
        add_need(&pass->arena, &tally->result, &tally->need_count, other->result.reason);
    }
    tally->is_about_size &= other->is_about_size;
    tally->result.is_global = is_global;
}

void coverage_merge(Pass *pass, const char **next)
{
    size_t count;
    for (wire_get(next, &count, sizeof count); count; count--) {
        Tally other;
        bool wants_needs;
        wire_get(next, &other, sizeof other);
        other.result.reason = arena_string(&pass->arena, wire_get_text(next));
        wire_get(next, &wants_needs, sizeof wants_needs);
        merge_tally(pass, &other);
        if (wants_needs)
            map_put(&pass->arena, &pass->coverage.wanted_holders, other.holder, pass);
    }
}

bool coverage_wants_needs(const Pass *pass, const IrFunction *holder)
{
    return map_get(&pass->coverage.wanted_holders, holder);
}

// A subscript of a variable of the kernel's own is not of global memory.
static bool may_be_global(const IrNode *access)
{
    const IrNode *address = access->count ? access->operands[0] : access;
    while (address->op == IR_INDEX || address->op == IR_FIELD || address->op == IR_WINDOW)
        address = address->operands[0];
    return address->op != IR_LOCAL && address->op != IR_GLOBAL;
}

static void add_accesses(Pass *pass, const IrNode *node, const char *skipped)
{
    if (node->flags & IR_ACCESS && node->at.file) {
        Tally *tally = tally_for(pass, &(Tally){.result = {.at = node->at, .is_global = may_be_global(node)}});
        tally->result.verdict = skipped ? ACCESS_UNDECIDED : tally->result.verdict;
        tally->result.reason = skipped ? skipped : tally->result.reason;
    }
    for (size_t i = 0; i < node->count && !ir_is_assumption(node); i++)
        add_accesses(pass, node->operands[i], skipped);
}

// An access that left no event cannot happen, unless some way to it was not followed.
void coverage_add_function(Pass *pass, const IrFunction *function, const char *skipped)
{
    add_accesses(pass, function->body, skipped);
    const Range body = function->body->at;
    for (size_t i = 0; skipped && body.file && i < pass->coverage.tallies.count; i++) {
        Tally *tally = pass->coverage.tallies.items[i];
        AccessResult *access = &tally->result;
        if (access->verdict < ACCESS_UNDECIDED && access->at.line >= body.line && access->at.line <= body.end_line &&
            !strcmp(access->at.file, body.file)) {
            access->verdict = ACCESS_UNDECIDED;
            access->reason = skipped;
        }
    }
}

static AccessResult better_verdict(const Pass *pass, const Tally *tally)
{
    Tally like = *tally;
    like.is_for_needs = true;
    uint64_t key;
    const Tally *local = tally->result.verdict == ACCESS_UNDECIDED && tally->kernel ? find(pass, &like, &key) : NULL;
    const bool is_better = local && (local->result.verdict == ACCESS_PROVED ||
                                     (local->result.verdict == ACCESS_CONDITIONAL && tally->is_about_size));
    return is_better ? local->result : tally->result;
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
    LIST(AccessResult) all = {0};
    for (size_t i = 0; i < pass->coverage.tallies.count; i++) {
        const Tally *tally = pass->coverage.tallies.items[i];
        AccessResult result = better_verdict(pass, tally);
        // What a launch has shown of the memory counts, and not what the text suggests.
        result.is_global &= tally->kernel || result.verdict != ACCESS_PROVED;
        if (!tally->is_launch && (!tally->is_for_needs || result.verdict == ACCESS_FAULTY))
            LIST_PUSH(&pass->arena, all, result);
    }
    if (all.count)
        qsort(all.items, all.count, sizeof(AccessResult), by_place_then_verdict);
    for (size_t i = 0, next = 0; i < all.count; i = next) {
        AccessResult result = all.items[i];
        size_t needs = 0;
        for (next = i + 1; next < all.count && range_equal(all.items[next].at, result.at); next++) {
            result.is_global |= all.items[next].is_global;
            if (result.verdict == ACCESS_PROVED && !result.reason)
                result.reason = all.items[next].reason;
            if (result.verdict == ACCESS_CONDITIONAL && all.items[next].verdict == ACCESS_CONDITIONAL)
                add_need(&pass->arena, &result, &needs, all.items[next].reason);
        }
        result.at = pass_keep_range(pass, result.at);
        result.lost_at = pass_keep_range(pass, result.lost_at);
        result.reason = pass_keep(pass, result.reason);
        LIST_PUSH(&pass->out->arena, pass->out->accesses, result);
    }
}
