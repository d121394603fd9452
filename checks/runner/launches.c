// What rules ask about a launch as a whole.
#include "checks/runner/pass.h"
#include "engine/judge/likeness.h"

enum { MAX_UNLIKE_LAUNCHES = 24 };

Solver *pass_solver(const Pass *pass)
{
    return pass->solver;
}

Twins *pass_twins(Pass *pass)
{
    return &pass->twins;
}

Term *other_thread(Pass *pass, const Launch *launch, const Event *event, Term *term)
{
    return twin_of(&pass->twins, launch, event, term);
}

Term *launch_block_threads(Pass *pass, const Launch *launch)
{
    return block_threads(pass_terms(pass), launch);
}

bool pass_has_seen(Pass *pass, const Event *launch, Space space)
{
    SeenLaunch seen = {pass->check, launch->launch->kernel, launch_likeness(pass_terms(pass), launch->launch, space),
                       REACH_UNASKED, pass->seeks_latent};
    size_t unlike = 0;
    for (size_t i = 0; i < pass->seen_launches.count; i++) {
        SeenLaunch *earlier = &pass->seen_launches.items[i];
        if (earlier->check != seen.check || earlier->kernel != seen.kernel ||
            earlier->seeks_latent != seen.seeks_latent)
            continue;
        if (earlier->likeness == seen.likeness && earlier->reach == REACH_FOUND)
            return true;
        // A launch that no witness gets to says nothing of its like that one does. Most have no like, so that is first
        // asked of the second.
        if (earlier->likeness == seen.likeness && earlier->reach == REACH_UNASKED) {
            earlier->reach = pass_reaches(pass, launch) ? REACH_FOUND : REACH_NOT_FOUND;
            return false;
        }
        unlike++;
    }
    if (unlike >= MAX_UNLIKE_LAUNCHES) {
        pass_notice(pass, seen.kernel->at,
                    pass_format(pass, "the budget for checking %s memory in the launches of one kernel was spent",
                                space_name(space)));
        return true;
    }
    LIST_PUSH(&pass->arena, pass->seen_launches, seen);
    return false;
}

// A thread loses sight of a pointer only where it meets the others.
bool allocation_is_handed_over(const Event *allocation)
{
    const Launch *launch = allocation->launch;
    bool has_met = false;
    for (const Event *later = allocation; later < launch->events + launch->event_count; later++) {
        has_met |= later->kind == EVENT_BARRIER || later->kind == EVENT_EXCHANGE;
        if (has_met && later->kind == EVENT_RELEASE && later->region.object->space == SPACE_UNKNOWN)
            return true;
    }
    return false;
}
