#include "engine/trace/cursor.h"

#include "engine/budget.h"
#include "engine/term/halving.h"

typedef struct {
    const Addition *addition;
    Table table; // of the totals, by address
    int64_t *totals;
} Counting;

Wide cursor_step(const Cursor *cursor)
{
    for (size_t i = 0; i < cursor->additions.count; i++)
        if (cursor->additions.items[i].amount != cursor->own->amount)
            return 0;
    return term_is_constant(cursor->own->amount) ? cursor->own->amount->constant : 0;
}

// One addition that may or may not happen stands for many, so it ends the count.
static bool count_box(Halving *halving, bool is_sure)
{
    const Counting *counting = halving->context;
    const Interval address = term_evaluate(halving->terms, counting->addition->address),
                   amount = term_evaluate(halving->terms, counting->addition->amount);
    if (!is_sure || !interval_is_point(address) || !interval_is_point(amount) || amount.low < 0)
        return true;
    const Wide entry = wide_floor_div(address.low - counting->table.first, counting->table.step);
    if (entry >= 0 && entry < (Wide)counting->table.count)
        counting->totals[entry] =
            (int64_t)wide_min(counting->totals[entry] + wide_mul(halving_box_size(halving), amount.low), INT64_MAX);
    return false;
}

static Term *total_at(Terms *terms, const Table *table, Term *address)
{
    Interval range = {table->values[0], table->values[0]};
    for (size_t i = 1; i < table->count; i++)
        range = interval_hull(range, (Interval){table->values[i], table->values[i]});
    Term *total = term_constant(terms, range.low);
    if (!interval_is_point(range)) {
        Symbol *symbol = symbol_new(terms, SYMBOL_UNKNOWN, range, "what the threads add to a counter");
        symbol->table = arena_copy(terms->arena, table, sizeof *table);
        total = term_apply(terms, symbol, &address, 1);
    }
    const Interval listed = {table->first, table->first + table->step * ((Wide)table->count - 1)};
    return term_choice(terms, term_within(terms, address, listed), total, terms->zero);
}

Tally cursor_tally(Terms *terms, Cursor *cursor, size_t evaluations)
{
    if (cursor->tally.is_exact || cursor->evaluations >= evaluations)
        return cursor->tally;
    cursor->evaluations = evaluations;
    const Interval addresses = cursor->own->address->range;
    const Wide first = wide_max(addresses.low, 0);
    const size_t count =
        (size_t)interval_clamp((addresses.high - first) / cursor->bytes + 1, (Interval){1, BUDGET_TABLE_ENTRIES});
    Counting counting = {.table = {first, cursor->bytes, count, NULL}};
    counting.table.values = counting.totals = ARENA_ARRAY(terms->arena, int64_t, count);
    bool is_exact = true;
    for (size_t i = 0; i < cursor->additions.count; i++) {
        const Addition *addition = counting.addition = &cursor->additions.items[i];
        Halving halving = {terms,
                           term_and(terms, addition->path, cursor->scope),
                           .evaluations_left = evaluations / cursor->additions.count,
                           .wants_points = !term_is_constant(addition->address) || !term_is_constant(addition->amount),
                           .visit = count_box,
                           .context = &counting};
        is_exact &= halving_add(&halving, &addition->indices) && !halving_run(&halving);
    }
    return cursor->tally = (Tally){total_at(terms, &counting.table, cursor->own->address), is_exact};
}
