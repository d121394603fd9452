#include "checks/check.h"
#include "checks/fixes/fixes.h"
#include "engine/judge/conflict.h"
#include "engine/judge/uses.h"

#include <string.h>

static void advise(Pass *pass, const Event *first, const Event *second, bool across_rounds)
{
    if (first == second && first->reads) {
        pass_advise(pass, "update it with an atomic function, such as atomicAdd");
        fix_with_atomic(pass, first);
    } else if (first == second && !across_rounds) {
        pass_advise(pass, "let one thread write it, or give each thread an element of its own");
    } else {
        pass_advise(pass, across_rounds ? "put __syncthreads() at the end of the loop's body"
                                        : "read into a variable, call __syncthreads(), and then write");
        fix_with_barrier(pass, first, second);
    }
}

static bool is_in_later_round(Pass *pass, const Witness *witness, const Event *first, const Event *second)
{
    for (size_t i = first->launch->outer_iterations;
         i < first->iteration_count && i < second->iteration_count && first->iterations[i] == second->iterations[i];
         i++) {
        const int64_t lead =
            witness_int(pass, witness, first->iterations[i]) -
            witness_int(pass, witness, other_thread(pass, first->launch, second, second->iterations[i]));
        if (lead)
            return lead > 0;
    }
    return false;
}

static const char *other_place(Pass *pass, Range first, Range second)
{
    if (first.file && second.file && strcmp(first.file, second.file) != 0)
        return pass_format(pass, " at %s:%u", basename(second.file), second.line);
    return first.line == second.line ? "" : pass_format(pass, " at line %u", second.line);
}

// One barrier is missing from one array between two others.
static Subject subject_after(const Conflict *conflict, size_t side)
{
    const Event *barrier = conflict->barriers[side];
    return subject_in(ABOUT_PHASE, conflict->first->region.object,
                      barrier ? barrier->site.at : conflict->first->launch->kernel->at);
}

static void report(Pass *pass, const Conflict *conflict, const Witness *witness)
{
    static const char *const names[] = {"otherThreadX", "otherThreadY", "otherThreadZ"};
    const Event *first = conflict->first, *second = conflict->second;
    const Launch *launch = first->launch;
    Term *other[3];
    for (size_t axis = 0; axis < COUNT(other); axis++)
        other[axis] = other_thread(pass, launch, NULL, launch->thread[axis]);
    const int64_t offset = witness_int(pass, witness, first->region.offset),
                  other_offset = witness_int(pass, witness, conflict->second_offset);
    const char *element = describe_element(pass, &first->region, offset > other_offset ? offset : other_offset);
    const char *one = pass_format(pass, "thread %s %s %s", describe_index(pass, witness, launch->thread),
                                  describe_verb(first), element);
    const char *two =
        pass_format(pass, "thread %s %s %s", describe_index(pass, witness, other), describe_verb(second), element);
    // The finding is shown at the access that should have waited.
    const bool across_rounds = is_in_later_round(pass, witness, first, second);
    const Event *late = across_rounds ? first : second, *early = across_rounds ? second : first;
    const bool is_own = across_rounds || first == second;
    pass_report(pass, first, witness, first->site.at, subject_after(conflict, 0),
                "%s while thread %s %s it%s, with no barrier between", is_own ? one : two,
                describe_index(pass, witness, is_own ? other : launch->thread), describe_verb(early),
                other_place(pass, late->site.at, early->site.at));
    pass_show_at(pass, late->site.at);
    pass_also_about(pass, subject_after(conflict, 1));
    pass_also_about(pass, subject_in(ABOUT_ORDER, first->region.object, launch->kernel->at));
    explain_object(pass, first->region.object);
    explain_way(pass, first);
    explain_anchors(pass, first);
    pass_note(pass, first->site.at, "in block %s, %s here", describe_index(pass, witness, launch->block_index), one);
    explain_other_way(pass, first, second);
    pass_note(pass, second->site.at, "%s here, before or after", two);
    pass_anchor(pass, "other-access", second->site.at);
    pass_fact_text(pass, "object", region_name(pass, &first->region));
    pass_fact(pass, "offsetBytes", offset);
    for (size_t axis = 0; axis < COUNT(other); axis++)
        pass_fact(pass, names[axis], witness_int(pass, witness, other[axis]));
    pass_picture(pass, PICTURE_RACE, region_name(pass, &first->region),
                 first->region.object->size ? witness_int(pass, witness, first->region.object->size) : 0);
    pass_span(pass, one, offset, offset + (int64_t)first->region.bytes->constant);
    pass_span(pass, two, other_offset, other_offset + (int64_t)second->region.bytes->constant);
    if (pass_is_new(pass))
        advise(pass, early, late, across_rounds);
}

// Barriers that do not pair up order nothing, and that is the fault to mend, unless none lies between the accesses.
static bool follows_from_divergence(Pass *pass, const Conflict *conflict)
{
    const Launch *launch = conflict->first->launch;
    return pass_has_reported(pass, subject_at(ABOUT_ORDER, launch->kernel->at, 0)) &&
           (conflict->barriers[0] != conflict->barriers[1] ||
            conflict->first->iteration_count > launch->outer_iterations);
}

static void after_launch(Pass *pass, const Event *event)
{
    const Launch *launch = event->launch;
    Events accesses = {0};
    for (const Event *access = launch->events; access < launch->events + launch->event_count; access++)
        if (access->kind == EVENT_ACCESS && access->phase && access->region.object->space == SPACE_SHARED &&
            !access_is_guessed(access) && !pass_has_escape(pass, access))
            LIST_PUSH(pass_terms(pass)->arena, accesses, access);
    if (!accesses.count || pass_has_seen(pass, event, SPACE_SHARED))
        return;
    Conflicts *search = conflicts_start(pass_solver(pass), pass_twins(pass), pass_gpu(pass), accesses);
    for (Conflict conflict; conflicts_next(search, &conflict);) {
        const Witness *witness = follows_from_divergence(pass, &conflict)
                                     ? NULL
                                     : pass_witness(pass, conflict.asked, conflict.fault, conflict.kind);
        if (witness)
            report(pass, &conflict, witness);
        if (witness && witness->outcome != OUTCOME_LATENT)
            conflicts_dismiss(search, &conflict);
    }
    if (conflicts_were_cut(search))
        pass_give_up(pass, event, "the budget for finding races in one launch was spent");
}

const Check check_shared_race = {
    .rule = {.id = "shared-race",
             .summary = "Two threads touch one shared address, one of them writing, with no barrier between.",
             .help = "Threads of a block run in any order between barriers, and from sm_70 on so do the lanes of a "
                     "warp. The result "
                     "then depends on timing, and is wrong once in many runs. Put __syncthreads() between the write "
                     "and the other "
                     "access, also from the end of one loop iteration to the start of the next, or use an atomic.",
             .cwe = 366},
    .after_launch = after_launch,
};
