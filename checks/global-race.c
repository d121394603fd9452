#include "checks/check.h"
#include "checks/fixes/fixes.h"
#include "engine/judge/conflict.h"
#include "engine/judge/intent.h"
#include "engine/judge/uses.h"

static void advise(Pass *pass, const Conflict *conflict, bool across_blocks)
{
    const Event *first = conflict->first, *second = conflict->second;
    if (across_blocks && is_unfenced_handover(first, second)) {
        pass_advise(pass, "call __threadfence() between the write and the signal that announces it");
    } else if (first->is_atomic && second->is_atomic) {
        pass_advise(pass, "use the atomic function without _block, which is atomic only within one block");
    } else if (first->reads && second->writes && first->region.offset == second->region.offset && !first->is_atomic &&
               !second->is_atomic) {
        pass_advise(pass, "update it with an atomic function, such as atomicAdd");
        if (first == second)
            fix_with_atomic(pass, first);
    } else if (first == second) {
        pass_advise(pass, "let one thread write it, or give each thread an element of its own");
    } else if (across_blocks) {
        pass_advise(pass,
                    "write to a second buffer, or split the kernel in two; __syncthreads() orders only one block");
    } else {
        pass_advise(pass, "put __syncthreads() between the two, or write to a second buffer");
    }
}

static void report(Pass *pass, Twins *twins, const Conflict *conflict, const Witness *witness)
{
    static const char *const names[][3] = {{"otherThreadX", "otherThreadY", "otherThreadZ"},
                                           {"otherBlockX", "otherBlockY", "otherBlockZ"}};
    const Event *first = conflict->first, *second = conflict->second;
    const Launch *launch = first->launch;
    const Object *object = first->region.object;
    Term *other[2][3];
    for (size_t axis = 0; axis < 3; axis++) {
        other[0][axis] = twin_of(twins, launch, NULL, launch->thread[axis]);
        other[1][axis] = twin_of(twins, launch, NULL, launch->block_index[axis]);
    }
    const int64_t offset = witness_int(pass, witness, first->region.offset),
                  other_offset = witness_int(pass, witness, conflict->second_offset);
    const char *element = describe_element(pass, &first->region, offset > other_offset ? offset : other_offset);
    const char *one = describe_thread(pass, witness, first),
               *two = pass_format(pass, "block %s, thread %s", describe_index(pass, witness, other[1]),
                                  describe_index(pass, witness, other[0]));
    // The finding is shown at the plain write.
    const bool is_at_first = first->writes && (!first->is_atomic || second->is_atomic);
    const Event *shown = is_at_first ? first : second, *rest = is_at_first ? second : first;
    pass_report(pass, first, witness, shown->site.at, subject_in(ABOUT_ORDER, object, launch->kernel->at),
                "%s %s %s while %s %s it%s, with no order between them", is_at_first ? one : two, describe_verb(shown),
                element, is_at_first ? two : one, describe_verb(rest),
                rest->site.at.line == shown->site.at.line ? "" : pass_format(pass, " at line %u", rest->site.at.line));
    pass_also_about(pass, subject_of(ABOUT_ORDER, object));
    if (object->made.at.file)
        explain_object(pass, object);
    explain_way(pass, first);
    explain_anchors(pass, first);
    pass_note(pass, first->site.at, "%s %s %s here", one, describe_verb(first), element);
    explain_other_way(pass, first, second);
    pass_note(pass, second->site.at, "%s %s it here, before or after", two, describe_verb(second));
    pass_anchor(pass, "other-access", second->site.at);
    pass_fact_text(pass, "object", region_name(pass, &first->region));
    pass_fact(pass, "offsetBytes", offset);
    for (size_t level = 0; level < 2; level++)
        for (size_t axis = 0; axis < 3; axis++)
            pass_fact(pass, names[level][axis], witness_int(pass, witness, other[level][axis]));
    pass_picture(pass, PICTURE_RACE, region_name(pass, &first->region),
                 object->size ? witness_int(pass, witness, object->size) : 0);
    pass_span(pass, pass_format(pass, "%s %s %s", one, describe_verb(first), element), offset,
              offset + (int64_t)first->region.bytes->constant);
    pass_span(pass, pass_format(pass, "%s %s %s", two, describe_verb(second), element), other_offset,
              other_offset + (int64_t)second->region.bytes->constant);
    if (pass_is_new(pass))
        advise(pass, conflict, twins->spans_grid);
}

// A value that the reading thread throws away does no harm.
static const Witness *witness_of(Pass *pass, Twins *twins, const Conflict *conflict)
{
    Terms *terms = pass_terms(pass);
    const Event *second = conflict->second;
    const Witness *witness = pass_witness(pass, conflict->asked, conflict->fault, conflict->kind);
    if (!witness)
        return NULL;
    Term *kept = term_and(terms, read_is_kept(terms, conflict->first),
                          twin_of(twins, second->launch, second, read_is_kept(terms, second)));
    return term_is_true(kept)
               ? witness
               : pass_witness(pass, conflict->asked, term_and(terms, conflict->fault, kept), conflict->kind);
}

static bool search_scope(Pass *pass, Twins *twins, Events accesses)
{
    Conflicts *search = conflicts_start(pass_solver(pass), twins, pass_gpu(pass), accesses);
    for (Conflict conflict; conflicts_next(search, &conflict);) {
        const Witness *witness = witness_of(pass, twins, &conflict);
        if (witness)
            report(pass, twins, &conflict, witness);
        if (witness && witness->outcome != OUTCOME_LATENT)
            conflicts_dismiss(search, &conflict);
    }
    return !conflicts_were_cut(search);
}

// An index that is wrong or wraps around makes threads meet too, and that is the fault to mend.
static Events accesses_of(Pass *pass, const Launch *launch)
{
    Arena *arena = pass_terms(pass)->arena;
    const Event *past = launch->events + launch->event_count;
    Map written = {0}, faulty = {0};
    Events accesses = {0};
    for (const Event *access = launch->events; access < past; access++)
        if (access->kind == EVENT_ACCESS && access_is_global(access)) {
            if (access->writes)
                map_put(arena, &written, access->region.object, pass);
            if (pass_has_escape(pass, access))
                map_put(arena, &faulty, access->region.object, pass);
        }
    for (const Event *access = launch->events; access < past; access++)
        if (access->kind == EVENT_ACCESS && access_is_global(access) && map_get(&written, access->region.object) &&
            !map_get(&faulty, access->region.object))
            LIST_PUSH(arena, accesses, access);
    return accesses;
}

// A kernel is written for some shapes of launch only, so one with no launch in view says nothing.
static void after_launch(Pass *pass, const Event *event)
{
    const Launch *launch = event->launch;
    if (!launch->site.node || pass_has_reported(pass, subject_at(ABOUT_ORDER, launch->kernel->at, 0)))
        return;
    const Events accesses = conflicts_sift(pass_solver(pass), accesses_of(pass, launch));
    if (!accesses.count || pass_has_seen(pass, event, SPACE_GLOBAL))
        return;
    bool is_whole = search_scope(pass, pass_twins(pass), accesses);
    if (!term_is_constant(launch->block_index[0]) || !term_is_constant(launch->block_index[1]) ||
        !term_is_constant(launch->block_index[2]))
        is_whole &= search_scope(pass, &(Twins){.terms = pass_terms(pass), .spans_grid = true}, accesses);
    if (!is_whole)
        pass_give_up(pass, event, "the budget for finding races in global memory in one launch was spent");
}

const Check check_global_race = {
    .rule = {.id = "global-race",
             .summary =
                 "Two threads of a launch touch one global address, one of them writing, with no order between them.",
             .help =
                 "Blocks run in any order, and __syncthreads() orders only the threads of one block. Updates are "
                 "lost, or a thread reads a value from before or after another's write. Use an atomic function, write "
                 "to a second buffer, or split the kernel in two.",
             .cwe = 366},
    .after_launch = after_launch,
};
