#include "engine/judge/divergence.h"

#include "engine/term/walk.h"

Term *divergence_goes_on_to(Terms *terms, const Event *wait, const Event *event)
{
    const Object *object = event->region.object;
    const bool waits = event->kind == EVENT_BARRIER || (event->exchange && wait->exchange);
    if (!waits && (event->kind != EVENT_ACCESS || (object && object->space == SPACE_LOCAL)))
        return terms->zero;
    if (event > wait)
        return event->thread_path;
    const size_t depth = wait->iteration_count;
    if (depth == wait->launch->outer_iterations || event->iteration_count < depth ||
        event->iterations[depth - 1] != wait->iterations[depth - 1])
        return terms->zero;
    Term *iteration = wait->iterations[depth - 1], *next = term_plus(terms, iteration, 1);
    return term_and(terms, term_within(terms, next, iteration->range),
                    term_replace(terms, event->thread_path, iteration, next));
}
