#include "checks/check.h"
#include "checks/fixes/fixes.h"
#include "engine/judge/divergence.h"

enum { MAX_CONTINUATIONS = 12 };

static TermList thread_conditions(Terms *terms, const Event *barrier)
{
    TermList conditions = {0};
    for (size_t i = 0; i < term_conjunct_count(barrier->thread_path); i++) {
        Term *condition = term_conjunct(barrier->thread_path, i);
        if (condition->depends & SYMBOL_THREAD && !term_has_conjunct(barrier->launch->in_grid, condition))
            LIST_PUSH(terms->arena, conditions, condition);
    }
    return conditions;
}

static void report(Pass *pass, const Event *barrier, const Event *later, const Witness *witness)
{
    static const char *const names[] = {"otherThreadX", "otherThreadY", "otherThreadZ"};
    const Launch *launch = barrier->launch;
    Term *other[3];
    for (size_t axis = 0; axis < COUNT(other); axis++)
        other[axis] = other_thread(pass, launch, NULL, launch->thread[axis]);
    const char *who = describe_index(pass, witness, other);
    const bool waits = later->kind == EVENT_BARRIER && later != barrier;
    pass_report(pass, barrier, witness, barrier->site.at, subject_at(ABOUT_ORDER, barrier->site.at, 0),
                "%s waits at this barrier, but thread %s %s", describe_thread(pass, witness, barrier), who,
                waits ? "waits at another one" : "skips it and goes on");
    pass_also_about(pass, subject_at(ABOUT_ORDER, launch->kernel->at, 0));
    explain_way(pass, barrier);
    pass_note(pass, barrier->site.at, "thread %s waits here", describe_index(pass, witness, launch->thread));
    pass_note(pass, later->site.at, "thread %s gets here without it", who);
    pass_anchor(pass, "barrier", barrier->site.at);
    for (size_t axis = 0; axis < COUNT(other); axis++)
        pass_fact(pass, names[axis], witness_int(pass, witness, other[axis]));
    pass_advise(pass, "put the barrier where every thread of the block reaches it equally often, and keep only the "
                      "work under the condition");
    if (pass_is_new(pass))
        fix_by_moving_barrier(pass, barrier);
}

// A thread that has exited blocks no barrier, so only one that goes on is a fault.
static bool check_barrier(Pass *pass, const Event *barrier)
{
    Terms *terms = pass_terms(pass);
    const Launch *launch = barrier->launch;
    Term *skips = term_and(terms, other_thread(pass, launch, NULL, launch->in_grid),
                           term_not(terms, other_thread(pass, launch, NULL, barrier->thread_path)));
    if (pass_excludes(pass, barrier, skips))
        return false;
    TermList tried = {0};
    const size_t position = (size_t)(barrier - launch->events);
    for (size_t i = 1; i <= launch->event_count; i++) {
        const Event *later = &launch->events[(position + i) % launch->event_count];
        Term *goes_on = divergence_goes_on_to(terms, barrier, later);
        Term *fault = term_and(terms, skips, other_thread(pass, launch, NULL, goes_on));
        if (term_is_false(fault) || term_list_has(&tried, fault))
            continue;
        if (tried.count == MAX_CONTINUATIONS) {
            if (pass_excludes(pass, barrier, fault))
                continue;
            pass_give_up(pass, barrier, "the budget for following the threads that skip a barrier was spent");
            return false;
        }
        LIST_PUSH(terms->arena, tried, fault);
        const Witness *witness = pass_witness(pass, barrier, fault, FAULT_DIVERGENCE);
        if (witness) {
            report(pass, barrier, later, witness);
            return true;
        }
    }
    return false;
}

// Barriers under one condition, or on its two sides, are one mistake.
static bool shares_condition(Terms *terms, const Event *barrier, const TermList *blamed)
{
    for (size_t i = 0; i < term_conjunct_count(barrier->thread_path); i++) {
        Term *condition = term_conjunct(barrier->thread_path, i);
        if (term_list_has(blamed, condition) || term_list_has(blamed, term_not(terms, condition)))
            return true;
    }
    return false;
}

static void after_launch(Pass *pass, const Event *event)
{
    Terms *terms = pass_terms(pass);
    const Launch *launch = event->launch;
    const Term *checked = NULL;
    TermList blamed = {0};
    for (size_t i = 0; i < launch->event_count; i++) {
        const Event *barrier = &launch->events[i];
        if (barrier->kind != EVENT_BARRIER || barrier->thread_path == checked ||
            !thread_conditions(terms, barrier).count || shares_condition(terms, barrier, &blamed))
            continue;
        checked = barrier->thread_path;
        const TermList conditions = check_barrier(pass, barrier) ? thread_conditions(terms, barrier) : (TermList){0};
        for (size_t j = 0; j < conditions.count; j++)
            LIST_PUSH(terms->arena, blamed, conditions.items[j]);
    }
}

const Check check_barrier_divergence = {
    .rule =
        {.id = "barrier-divergence",
         .summary = "Threads of a block wait at different barriers, or skip one and go on.",
         .help =
             "Every thread of a block that has not exited must reach the same __syncthreads(). Under a condition or in "
             "a loop "
             "that differs between threads, the barrier orders nothing, and may hang. Move it out of the condition.",
         .cwe = 833},
    .after_launch = after_launch,
};
