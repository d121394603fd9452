// Hands each trace of the engine to the rules.
#include "checks/list.h"
#include "checks/runner/pass.h"
#include "engine/budget.h"
#include "engine/engine.h"

#include <string.h>

#define DECLARE(name) extern const Check check_##name;
CHECKS(DECLARE)
#define ADDRESS(name) &check_##name,
static const Check *const checks[] = {CHECKS(ADDRESS)};

size_t checks_rule_count(void)
{
    return COUNT(checks);
}

const Rule *checks_rule(size_t index)
{
    return &checks[index]->rule;
}

int checks_find_rule(const char *id)
{
    for (size_t i = 0; i < COUNT(checks); i++)
        if (!strcmp(checks[i]->rule.id, id))
            return (int)i;
    return -1;
}

uint64_t checks_default_rules(void)
{
    uint64_t rules = 0;
    for (size_t i = 0; i < COUNT(checks); i++)
        rules |= (uint64_t)!checks[i]->rule.off_by_default << i;
    return rules;
}

bool checks_know_architecture(const char *name, Error *error)
{
    if (gpu_find(name))
        return true;
    Arena scratch = {0};
    const char *known = gpu_row(0)->name;
    for (size_t i = 1; gpu_row(i); i++)
        known = arena_format(&scratch, "%s, %s", known, gpu_row(i)->name);
    error_set(error, "unknown architecture '%s'; the known ones are %s", name, known);
    arena_release(&scratch);
    return false;
}

bool checks_have_model(const char *name)
{
    return engine_has_model(name);
}

typedef void (*Callback)(Pass *pass, const Event *event);

static Callback callback_for(const Check *check, const Event *event, bool is_after)
{
    switch (event->kind) {
    case EVENT_ACCESS:
        return check->on_access;
    case EVENT_TRANSFER:
        return check->on_transfer;
    case EVENT_ALLOCATION:
        return check->on_allocation;
    case EVENT_RELEASE:
        return check->on_release;
    case EVENT_CALL:
        return check->on_call;
    case EVENT_LAUNCH:
        return is_after ? check->after_launch : check->on_launch;
    case EVENT_BARRIER:
    case EVENT_EXCHANGE:
    case EVENT_ERROR_CHECK:
    case EVENT_READ_BACK:
    case EVENT_ORDER:
        break;
    }
    return NULL;
}

static void dispatch(Pass *pass, const Event *event, bool is_after)
{
    for (size_t i = 0; i < COUNT(checks); i++) {
        const Callback callback = callback_for(checks[i], event, is_after);
        if (!callback || !(pass->options->rules >> i & 1) ||
            (event->kind != EVENT_LAUNCH && pass_is_faulty(pass, event)))
            continue;
        pass->check = checks[i];
        pass->check_index = i;
        pass->finding = pass->edited = NULL;
        callback(pass, event);
    }
}

static void judge_launch(Pass *pass, const Event *event)
{
    const Launch *launch = event->launch;
    Solver *solver = pass->solver;
    pass->first_at_place = (Map){0};
    for (const Event *inner = launch->events; inner < launch->events + launch->event_count; inner++) {
        if (inner->site.node && !map_get(&pass->first_at_place, inner->site.node))
            map_put(solver->terms->arena, &pass->first_at_place, inner->site.node, (void *)inner);
        dispatch(pass, inner, false);
    }
    solver->exhausted |= solver_effort(solver) > solver->effort_limit;
    pass->cut_rules = 0;
    if (!solver->exhausted)
        dispatch(pass, event, true);
    census_add_launch(pass, event);
}

// Each site has a budget of its own, so that a costly one hides no other. Returns whether the trace's was spent.
static bool judge_event(Pass *pass, const Event *event, size_t trace_limit)
{
    Solver *solver = pass->solver;
    const void *site = event->site.node ? (const void *)event->site.node : event;
    size_t *spent = map_get(&pass->site_efforts, site);
    if (!spent) {
        spent = ARENA_NEW(solver->terms->arena, size_t);
        map_put(solver->terms->arena, &pass->site_efforts, site, spent);
    }
    const size_t start = solver_effort(solver);
    const bool is_late = start >= trace_limit;
    const size_t budget = budget_of(solver->terms, is_late ? BUDGET_SITE_RESERVE : BUDGET_SITE_EFFORT);
    solver_allow(solver, *spent < budget ? budget - *spent : 0);
    pass->faults.count = 0;
    dispatch(pass, event, false);
    if (event->kind == EVENT_LAUNCH)
        judge_launch(pass, event);
    *spent += solver_effort(solver) - start;
    if (solver->exhausted && !is_late && (event->site.at.file || event->launch))
        pass_give_up(pass, event, "the solver's budget for one launch or call was spent");
    return solver->exhausted && is_late;
}

static void judge_history(Pass *pass)
{
    Solver *solver = pass->solver;
    for (size_t i = 0; i < COUNT(checks); i++) {
        if (!checks[i]->after_trace || !(pass->options->rules >> i & 1))
            continue;
        pass->check = checks[i];
        pass->check_index = i;
        pass->finding = pass->edited = NULL;
        solver_allow(solver, budget_of(solver->terms, BUDGET_SITE_EFFORT));
        checks[i]->after_trace(pass);
        if (solver->exhausted)
            pass_notice(
                pass, pass->trace->entry->at,
                pass_format(pass, "the solver's budget for %s in one entry function was spent", checks[i]->rule.id));
    }
}

// Returns whether the trace's budget was spent.
static bool judge_trace(Pass *pass, Solver *solver, bool seeks_latent)
{
    pass->solver = solver;
    pass->seeks_latent = seeks_latent;
    pass->site_efforts = (Map){0};
    const size_t limit = solver_effort(solver) + budget_of(solver->terms, BUDGET_ENTRY_EFFORT);
    bool is_spent = false;
    for (size_t i = 0; i < pass->trace->count; i++) {
        const Event *event = &pass->trace->events[i];
        is_spent |= judge_event(pass, event, limit);
        i += event->kind == EVENT_LAUNCH ? event->launch->event_count : 0;
    }
    judge_history(pass);
    return is_spent;
}

// A launch site that may run, but that no witness gets to, has given the rules no chance.
static void find_unreached_launches(Pass *pass)
{
    enum { MAX_TRIES = 3 };
    Solver *solver = pass->solver;
    const bool was_exhausted = solver->exhausted;
    Terms *terms = solver->terms;
    Map tries = {0}; // by site: the launches that were tried in vain, or none once one is reached
    typedef LIST(const Launch *) Launches;
    LIST(Launches *) sites = {0};
    for (const Event *event = pass->trace->events; event < pass->trace->events + pass->trace->count; event++) {
        if (event->kind != EVENT_LAUNCH || !event->site.node || event->launch->holder == pass->trace->entry)
            continue;
        Launches *failed = map_get(&tries, event->site.node);
        if (failed && (!failed->count || failed->count == MAX_TRIES))
            continue;
        solver_allow(solver, budget_of(terms, BUDGET_SITE_RESERVE));
        if (solver_refutes(solver, terms->one, event->path))
            continue;
        if (!failed) {
            map_put(terms->arena, &tries, event->site.node, failed = ARENA_NEW(terms->arena, Launches));
            LIST_PUSH(terms->arena, sites, failed);
        }
        const Query in_grid = {FAULT_IN_CODE,
                               terms->one,
                               term_and(terms, event->launch->accepted, event->launch->in_grid),
                               event->launch->accepted,
                               .argument_count = pass->trace->argument_count,
                               .is_repeat = true};
        LIST_PUSH(terms->arena, *failed, event->launch);
        if (!(event->launch->in_grid->depends & (SYMBOL_UNKNOWN | SYMBOL_DATA)) &&
            judge_ask(solver, &in_grid).outcome >= OUTCOME_POSSIBLE)
            failed->count = 0;
    }
    for (size_t i = 0; i < sites.count; i++)
        if (sites.items[i]->count)
            coverage_add_unreached(pass, sites.items[i]->items[0]);
    solver->exhausted = was_exhausted;
}

// Proofs come after findings, and latent faults last with a solver of their own, so that asking for more changes
// nothing.
static void on_trace(void *context, const Trace *trace, Solver *solver)
{
    Pass *pass = context;
    pass->trace = trace;
    pass->twins = (Twins){.terms = solver->terms};
    pass->hazards = NULL;
    pass->faulty = pass->duties = (Map){0};
    memset(pass->shapes, 0, sizeof pass->shapes);
    if (trace->is_for_needs) {
        pass->solver = solver;
        if (coverage_holds_unreached(pass, trace->entry))
            judge_trace(pass, solver, false);
        if (pass->options->count_accesses)
            coverage_judge(pass);
        return;
    }
    const bool was_spent = solver->exhausted;
    solver->exhausted = judge_trace(pass, solver, false) || was_spent;
    find_unreached_launches(pass);
    if (pass->options->count_accesses)
        coverage_judge(pass);
    if (!pass->options->latent)
        return;
    const size_t work = solver->terms->work;
    Solver latent;
    solver_init(&latent, solver->terms, &pass->latent_store);
    if (judge_trace(pass, &latent, true))
        pass_notice(pass, trace->entry->at,
                    "the solver's budget for the latent faults of one entry function was spent");
    solver->terms->work = work;
    pass->solver = solver;
}

static void on_cut(void *context, Range at, const char *what)
{
    pass_notice(context, at, what);
}

static void on_device_function(void *context, const IrFunction *function, const char *skipped)
{
    Pass *pass = context;
    if (pass->options->count_accesses)
        coverage_add_function(pass, function, skipped);
}

static bool wants_needs(void *context, const IrFunction *holder)
{
    return coverage_wants_needs(context, holder);
}

bool checks_run(const IrProgram *program, const RunOptions *options, Findings *out, Error *error)
{
    if (!checks_know_architecture(options->architecture, error))
        return false;
    Pass pass = {.options = options, .gpu = gpu_find(options->architecture), .out = out};
    pass.sources.arena = &pass.arena;
    const EngineSink sink = {&pass,       on_trace,    on_cut,     on_device_function,
                             wants_needs, batch_begin, batch_save, batch_merge};
    const bool ok = engine_run(program, (EngineOptions){pass.gpu, options->effort, options->processes}, &sink, error);
    coverage_finish(&pass);
    census_add_program(&pass, program);
    solver_store_release(&pass.latent_store);
    arena_release(&pass.arena);
    return ok;
}
