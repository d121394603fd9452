// Branch and bound over boxes of indices.
#include "engine/judge/extremes.h"

enum { MAX_INDICES = 12, MAX_BOXES = 4000 };

typedef struct {
    Term *symbol;
    Interval range;
    double weight; // about how far one step of it moves the term
} Index;

typedef struct {
    Terms *terms;
    Term *term, *path;
    Bindings fixed;
    Index indices[MAX_INDICES];
    size_t index_count, boxes_left;
    int sign; // 1 seeks the greatest value, and -1 the least
    Wide best;
    bool is_exact;
} Search;

bool is_index_of(const Event *event, const Term *symbol)
{
    for (size_t i = event->launch->outer_iterations; i < event->iteration_count; i++)
        if (event->iterations[i] == symbol)
            return true;
    return term_symbol_kind(symbol) & (SYMBOL_THREAD | SYMBOL_BLOCK);
}

Measures offsets_at_place(Terms *terms, const Event *access, bool in_window)
{
    const Launch *launch = access->launch;
    Measures offsets = {0};
    for (const Event *copy = launch->events; copy < launch->events + launch->event_count; copy++) {
        if (copy->kind != EVENT_ACCESS || copy->site.node != access->site.node ||
            !range_equal(copy->site.at, access->site.at) || copy->region.object != access->region.object)
            continue;
        const Window window = in_window ? region_window(&copy->region) : (Window){0};
        LIST_PUSH(terms->arena, offsets,
                  (Measure){copy, term_sub(terms, copy->region.offset, window.size ? window.start : terms->zero)});
    }
    return offsets;
}

static Interval evaluate_box(const Search *search)
{
    terms_assign(search->terms, search->fixed.items, search->fixed.count);
    for (size_t i = 0; i < search->index_count; i++)
        term_assign_range(search->terms, search->indices[i].symbol, search->indices[i].range);
    return term_evaluate(search->terms, search->term);
}

// No thread of the box does better than this.
static Wide promise(const Search *search)
{
    const Interval values = evaluate_box(search);
    return !term_evaluate(search->terms, search->path).high ? -WIDE_INFINITY
           : search->sign > 0                               ? values.high
                                                            : -values.low;
}

static Index *index_to_halve(Search *search)
{
    Index *chosen = NULL;
    double most = -1;
    for (Index *index = search->indices; index < search->indices + search->index_count; index++) {
        const double spread = index->weight * (double)(index->range.high - index->range.low);
        if (index->range.low < index->range.high && spread > most) {
            chosen = index;
            most = spread;
        }
    }
    return chosen;
}

static void search_box(Search *search, Wide promised)
{
    if (promised <= search->best)
        return;
    if (interval_is_point(evaluate_box(search)) && term_evaluate(search->terms, search->path).low) {
        search->best = promised;
        return;
    }
    Index *index = index_to_halve(search);
    if (!index || !search->boxes_left) {
        search->is_exact = false;
        return;
    }
    search->boxes_left--;
    const Interval whole = index->range;
    const Wide middle = whole.low + (whole.high - whole.low) / 2;
    const Interval halves[2] = {{whole.low, middle}, {middle + 1, whole.high}};
    Wide promises[2];
    for (size_t half = 0; half < 2; half++) {
        index->range = halves[half];
        promises[half] = promise(search);
    }
    for (size_t turn = 0; turn < 2; turn++) {
        const size_t half = turn ^ (promises[1] > promises[0]);
        index->range = halves[half];
        search_box(search, promises[half]);
    }
    index->range = whole;
}

// A step shows the weight of a factor, and the whole range that of a dividend.
static void weigh_indices(Search *search)
{
    Search probe = *search;
    for (size_t i = 0; i < probe.index_count; i++)
        probe.indices[i].range.high = probe.indices[i].range.low;
    for (size_t i = 0; i < probe.index_count; i++) {
        Index *index = &search->indices[i];
        const Interval range = index->range;
        index->weight = term_mentions(search->terms, search->term, index->symbol);
        const Wide spans[] = {1, range.high - range.low};
        for (size_t k = 0; k < COUNT(spans) && range.low < range.high; k++) {
            probe.indices[i].range.high = range.low + spans[k];
            const Interval values = evaluate_box(&probe);
            const double weight = (double)(values.high - values.low) / (double)spans[k];
            index->weight = weight > index->weight ? weight : index->weight;
        }
        probe.indices[i].range.high = range.low;
    }
}

// False when the term rests on what each thread loads, which one witness says nothing about.
static bool start_measure(Search *search, const Witness *witness, Measure measure)
{
    const unsigned varying = SYMBOL_THREAD | SYMBOL_BLOCK | SYMBOL_ITERATION;
    Terms *terms = search->terms;
    search->term = measure.term;
    search->path = term_and(terms, measure.event->thread_path, measure.event->launch->in_grid);
    search->fixed.count = search->index_count = 0;
    for (size_t i = 0; i < witness->values.count; i++)
        LIST_PUSH(terms->arena, search->fixed, witness->values.items[i]);
    TermList symbols = term_symbols(terms, search->term, SYMBOL_ANY);
    const size_t in_term = symbols.count;
    term_collect(terms, search->path, TERM_SYMBOL, SYMBOL_ANY, &symbols);
    for (size_t i = 0; i < symbols.count; i++) {
        Term *symbol = symbols.items[i];
        if (is_index_of(measure.event, symbol) && search->index_count < MAX_INDICES) {
            search->indices[search->index_count++] = (Index){.symbol = symbol, .range = symbol->range};
        } else if (symbol->depends & varying) {
            if (i < in_term)
                return false;
            search->is_exact = false;
        } else if (!(symbol->depends & SYMBOL_UNKNOWN)) {
            LIST_PUSH(terms->arena, search->fixed,
                      (Binding){symbol, term_constant(terms, witness_value(terms, witness, symbol))});
        }
    }
    weigh_indices(search);
    return true;
}

// A loop's last copy is most often its greatest, and starting there lets the others be dismissed at once.
static Wide seek(Search *search, const Witness *witness, Measures measures, int sign)
{
    search->sign = sign;
    search->best = -WIDE_INFINITY;
    search->boxes_left = MAX_BOXES;
    for (size_t i = 0; i < measures.count; i++) {
        if (start_measure(search, witness, measures.items[sign > 0 ? measures.count - 1 - i : i]))
            search_box(search, promise(search));
        else
            search->is_exact = false;
    }
    return sign * search->best;
}

Extremes extremes_of(Terms *terms, const Witness *witness, Measures measures)
{
    Search search = {.terms = terms, .is_exact = true};
    const Wide low = seek(&search, witness, measures, -1), high = seek(&search, witness, measures, 1);
    return (Extremes){{low, high}, search.is_exact && low <= high};
}
