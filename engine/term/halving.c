#include "engine/term/halving.h"

// A long condition counts as several evaluations.
enum { PARTS_PER_EVALUATION = 64, PARTS_PER_WORK = 4 };

static void assign_ranges(const Halving *halving)
{
    terms_assign(halving->terms, NULL, 0);
    for (size_t i = 0; i < halving->count; i++)
        term_assign_range(halving->terms, halving->symbols[i], halving->ranges[i]);
}

bool halving_run(Halving *halving)
{
    if (!halving->evaluations_left)
        return true;
    assign_ranges(halving);
    const Interval truth = term_evaluate(halving->terms, halving->condition);
    const size_t parts = halving->terms->values.count, cost = 1 + parts / PARTS_PER_EVALUATION;
    halving->evaluations_left -= cost < halving->evaluations_left ? cost : halving->evaluations_left;
    halving->terms->work += 1 + parts / PARTS_PER_WORK;
    if (!truth.high)
        return false;
    size_t open = 0;
    while (open < halving->count && interval_is_point(halving->ranges[open]))
        open++;
    if (open == halving->count || (truth.low && !halving->wants_points))
        return halving->visit(halving, truth.low);
    const Interval whole = halving->ranges[open];
    const Wide middle = whole.low + (whole.high - whole.low) / 2;
    halving->ranges[open] = (Interval){whole.low, middle};
    bool has_ended = halving_run(halving);
    halving->ranges[open] = (Interval){middle + 1, whole.high};
    has_ended = has_ended || halving_run(halving);
    halving->ranges[open] = whole;
    return has_ended;
}

bool halving_add(Halving *halving, const TermList *symbols)
{
    for (size_t i = 0; i < symbols->count; i++) {
        if (halving->count == HALVING_MOST_SYMBOLS)
            return false;
        halving->symbols[halving->count] = symbols->items[i];
        halving->ranges[halving->count++] = symbols->items[i]->range;
    }
    return true;
}

Wide halving_box_size(const Halving *halving)
{
    Wide size = 1;
    for (size_t i = 0; i < halving->count; i++)
        size = wide_mul(size, halving->ranges[i].high - halving->ranges[i].low + 1);
    return size;
}

static bool stop(Halving *halving, bool is_sure)
{
    (void)halving;
    (void)is_sure;
    return true;
}

bool halving_refutes(Terms *terms, Term *given, Term *condition, size_t evaluations)
{
    const TermList indices = term_symbols(terms, condition, SYMBOL_THREAD | SYMBOL_BLOCK | SYMBOL_ITERATION);
    Halving halving = {terms, term_and(terms, given, condition), .evaluations_left = evaluations, .visit = stop};
    return halving_add(&halving, &indices) && !halving_run(&halving);
}
