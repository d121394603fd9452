#include "engine/judge/schedule.h"

#include "engine/budget.h"
#include "engine/trace/order.h"

enum { ALL_ROUNDS = 16, FIRST_ROUNDS = 5, FIRST_INNER_ROUNDS = 3, LAST_ROUNDS = 4, MIDDLE_REPEATS = 2 };

typedef struct {
    Terms *terms;
    Schedule schedule;
    Map visits; // by the place's line and column
} Layout;

Term *step_term(Terms *terms, const Step *step, Term *term)
{
    return term && step->rounds.count ? term_substitute(terms, term, step->rounds.items, step->rounds.count) : term;
}

static const Event *next_on_host(const Event *event)
{
    return event + 1 + (event->kind == EVENT_LAUNCH ? event->launch->event_count : 0);
}

// A copy has an event for each end, and a library's call several pieces of work.
static size_t count_visit(Layout *layout, const Step *step)
{
    Terms *terms = layout->terms;
    const Event *event = step->event;
    if (!event->order || event->order->kind != ORDER_WORK || event->kind == EVENT_ORDER)
        return 0;
    const Term *place = term_constant(terms, (Wide)event->site.at.line << 32 | event->site.at.column);
    size_t *visits = map_get(&layout->visits, place);
    if (!visits)
        map_put(terms->arena, &layout->visits, place, visits = ARENA_NEW(terms->arena, size_t));
    if (step->is_middle || *visits == SIZE_MAX) {
        *visits = SIZE_MAX;
        return 0;
    }
    const Event *before =
        layout->schedule.steps.count ? layout->schedule.steps.items[layout->schedule.steps.count - 1].event : NULL;
    const bool goes_on = *visits && before && before < event && range_equal(before->site.at, event->site.at) &&
                         (!event->site.node->at.file || (event->kind == EVENT_TRANSFER && !event->writes));
    return *visits += !goes_on;
}

static void lay_out(Layout *layout, const Event *first, const Event *past, size_t depth, const Step *outer);

static Step in_round(Terms *terms, const Step *outer, Term *iteration, Term *round, Term *condition)
{
    Step inner = {.path = term_and(terms, outer->path, condition), .is_middle = outer->is_middle};
    for (size_t i = 0; i < outer->rounds.count; i++)
        LIST_PUSH(terms->arena, inner.rounds, outer->rounds.items[i]);
    LIST_PUSH(terms->arena, inner.rounds, (Binding){iteration, round});
    return inner;
}

static void lay_out_loop(Layout *layout, const Event *first, const Event *past, size_t depth, const Step *outer)
{
    Terms *terms = layout->terms;
    Term *iteration = first->iterations[depth];
    bool names_streams = false;
    for (const Event *event = first; event < past && !names_streams; event = next_on_host(event))
        names_streams = event->order && (event->order->stream || event->order->mark);
    if (!names_streams || term_is_constant(iteration) || outer->is_middle) {
        lay_out(layout, first, past, depth + 1, outer);
        return;
    }
    const Wide most = iteration->range.high + 1;
    const Wide shown = most <= ALL_ROUNDS ? most : outer->rounds.count ? FIRST_INNER_ROUNDS : FIRST_ROUNDS;
    for (Wide round = 0; round < shown; round++) {
        const Step inner = in_round(terms, outer, iteration, term_constant(terms, round), terms->one);
        lay_out(layout, first, past, depth + 1, &inner);
    }
    if (shown == most)
        return;
    // A wait at the head of a round may be for what the end of the round before has recorded.
    Step middle = *outer;
    middle.is_middle = true;
    for (size_t i = 0; i < MIDDLE_REPEATS; i++)
        lay_out(layout, first, past, depth + 1, &middle);
    // The last whole rounds, which may each have a stream of their own, and the one that a jump leaves.
    for (Wide back = outer->rounds.count ? 1 : LAST_ROUNDS; back >= 0; back--) {
        Term *round = term_plus(terms, step_term(terms, outer, iteration->symbol->rounds), -back);
        const Step inner =
            in_round(terms, outer, iteration, round, term_within(terms, round, (Interval){shown, most - 1}));
        if (!term_is_false(inner.path))
            lay_out(layout, first, past, depth + 1, &inner);
    }
}

static void lay_out(Layout *layout, const Event *first, const Event *past, size_t depth, const Step *outer)
{
    Terms *terms = layout->terms;
    Schedule *schedule = &layout->schedule;
    Binding path = {0}; // neighbours mostly have the same
    for (const Event *event = first, *next; event < past && !schedule->was_cut; event = next) {
        next = next_on_host(event);
        if (event->iteration_count > depth) {
            while (next < past && next->iteration_count > depth && next->iterations[depth] == event->iterations[depth])
                next = next_on_host(next);
            lay_out_loop(layout, event, next, depth, outer);
            continue;
        }
        const Object *object = event->region.object;
        if (!event->order && (!object || term_is_true(event->region.unregistered)))
            continue;
        Step step = *outer;
        step.event = event;
        if (path.from != event->path)
            path = (Binding){event->path, term_and(terms, outer->path, step_term(terms, outer, event->path))};
        step.path = path.to;
        if (term_is_false(step.path))
            continue;
        step.visit = count_visit(layout, &step);
        LIST_PUSH(terms->arena, schedule->steps, step);
        schedule->was_cut = schedule->steps.count > budget_of(terms, BUDGET_SCHEDULE_STEPS);
    }
}

Schedule schedule_of(Terms *terms, const Trace *trace)
{
    Layout layout = {.terms = terms};
    lay_out(&layout, trace->events, trace->events + trace->count, 0, &(Step){.path = terms->one});
    return layout.schedule;
}
