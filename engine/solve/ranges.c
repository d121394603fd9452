#include "engine/solve/ranges.h"

#include "engine/budget.h"
#include "engine/term/walk.h"

enum { MAX_SYMBOLS = 8, MAX_POINTS = 1 << 20 };

typedef struct {
    Terms *terms;
    Term *condition;
    TermList symbols;
    Interval ranges[MAX_SYMBOLS];
    Wide weights[MAX_SYMBOLS];
    int tries;
} Search;

static Wide spread(const Search *search, size_t index)
{
    return wide_mul(search->ranges[index].high - search->ranges[index].low, search->weights[index]);
}

static bool refute_within(Search *search)
{
    Terms *terms = search->terms;
    size_t widest = 0;
    terms_assign(terms, NULL, 0);
    for (size_t i = 0; i < search->symbols.count; i++) {
        term_assign_range(terms, search->symbols.items[i], search->ranges[i]);
        widest = spread(search, i) > spread(search, widest) ? i : widest;
    }
    const Interval truth = term_evaluate(terms, search->condition), whole = search->ranges[widest];
    terms->work += terms->values.count;
    if (!truth.high || truth.low || whole.low == whole.high || --search->tries < 0)
        return !truth.high;
    const Wide middle = whole.low + (whole.high - whole.low) / 2;
    search->ranges[widest].high = middle;
    bool refuted = refute_within(search);
    search->ranges[widest] = (Interval){middle + 1, whole.high};
    refuted = refuted && refute_within(search);
    search->ranges[widest] = whole;
    return refuted;
}

static Wide largest_coefficient(const TermList *sums, const Term *symbol)
{
    Wide largest = 1;
    for (size_t i = 0; i < sums->count; i++)
        for (size_t j = 0; j < sums->items[i]->count; j++)
            if (sums->items[i]->operands[j] == symbol)
                largest = wide_max(largest, wide_abs(sums->items[i]->coefficients[j]));
    return largest;
}

bool ranges_refute(Terms *terms, Term *condition)
{
    if (condition->depends & ~(SYMBOL_THREAD | SYMBOL_ITERATION))
        return false;
    Search search = {terms, condition, term_symbols(terms, condition, SYMBOL_ANY),
                     .tries = budget_of(terms, BUDGET_RANGE_TRIES)};
    TermList sums = {0};
    term_collect(terms, condition, TERM_SUM, SYMBOL_ANY, &sums);
    Wide points = 1;
    for (size_t i = 0; i < search.symbols.count && i < MAX_SYMBOLS; i++) {
        search.ranges[i] = search.symbols.items[i]->range;
        search.weights[i] = largest_coefficient(&sums, search.symbols.items[i]);
        points = wide_mul(points, search.ranges[i].high - search.ranges[i].low + 1);
    }
    return search.symbols.count <= MAX_SYMBOLS && points <= MAX_POINTS && refute_within(&search);
}
