// Reads a long log of constants at fixed places as a table, so that a load at any place is one term.
#include "engine/budget.h"
#include "engine/memory/log.h"
#include "engine/trace/value.h"

enum { MAX_DEPTH = 64, FEWEST_ENTRIES = 8 };

typedef enum { ENTRY_EMPTY, ENTRY_KNOWN, ENTRY_UNKNOWN } EntryState;

typedef struct {
    World *world;
    IrType type;
    Table table;
    int64_t *values;
    uint8_t *states;
} Reading;

// Entries, from `first` up to but not including `past`.
typedef struct {
    Wide first, past;
} Stretch;

// Those of `within` that the bytes touch. `shift` leads from a place in the table to one in the content.
static Stretch touched(const Reading *reading, Stretch within, Wide shift, Wide offset, Wide bytes)
{
    const Wide start = offset - shift - reading->table.first, step = reading->table.step;
    return (Stretch){wide_max(within.first, wide_floor_div(start - reading->type.size_bytes, step) + 1),
                     wide_min(within.past, wide_floor_div(start + bytes - 1, step) + 1)};
}

static void load_entries(Reading *reading, Content *content, Wide shift, Stretch entries)
{
    for (Wide i = entries.first; i < entries.past; i++) {
        if (reading->states[i] != ENTRY_EMPTY)
            continue;
        Term *offset = term_constant(reading->world->terms, reading->table.first + reading->table.step * i + shift);
        const Value value = content_read_log(reading->world, content, offset, reading->type);
        if (!term_is_constant(value.bits) || !term_is_false(value.object) || value.bits->constant > INT64_MAX) {
            // The table ends at its first unknown entry.
            reading->states[i] = ENTRY_UNKNOWN;
            return;
        }
        reading->states[i] = ENTRY_KNOWN;
        reading->values[i] = (int64_t)value.bits->constant;
    }
}

static Wide fixed_bytes(const Content *content)
{
    if (content->kind == STORE)
        return term_is_constant(content->offset) ? content->type.size_bytes : 0;
    return content->kind == COPY && content->bytes && term_is_constant(content->offset) &&
                   term_is_constant(content->bytes) && term_is_constant(content->term)
               ? content->bytes->constant
               : 0;
}

static void read_entries(Reading *reading, Content *content, Wide shift, Stretch left, size_t depth)
{
    while (left.first < left.past && depth < MAX_DEPTH) {
        const Wide bytes = fixed_bytes(content);
        reading->world->steps++;
        if (!bytes)
            break;
        const Stretch hit = touched(reading, left, shift, content->offset->constant, bytes);
        const Wide start = reading->table.first + reading->table.step * hit.first + shift - content->offset->constant;
        const bool is_inside =
            start >= 0 && start + reading->table.step * (hit.past - hit.first - 1) + reading->type.size_bytes <= bytes;
        if (content->kind == COPY && is_inside && hit.first == left.first && hit.past == left.past) {
            shift += content->term->constant - content->offset->constant;
            content = content->source;
            continue;
        }
        if (content->kind == COPY && is_inside)
            read_entries(reading, content->source, shift + content->term->constant - content->offset->constant, hit,
                         depth + 1);
        else
            load_entries(reading, content, shift, hit);
        // An entry that this write has left empty must not get an older value.
        for (Wide i = hit.first; i < hit.past; i++)
            reading->states[i] = reading->states[i] == ENTRY_EMPTY ? ENTRY_UNKNOWN : reading->states[i];
        if (hit.first < hit.past && hit.past == left.past)
            left.past = hit.first;
        else if (hit.first < hit.past && hit.first == left.first)
            left.first = hit.past;
        if (!content->before)
            return;
        content = content->before;
    }
    load_entries(reading, content, shift, left);
}

static Wide extent_of(const Content *content)
{
    Wide extent = 0;
    for (; content; content = content->before)
        if (fixed_bytes(content))
            extent = wide_max(extent, content->offset->constant + fixed_bytes(content));
    return extent;
}

// NULL when too few entries are known.
static Symbol *tabulate(World *world, Content *content, IrType type, Wide first, Wide step)
{
    const size_t most = (size_t)interval_clamp((extent_of(content) - first - type.size_bytes) / step + 1,
                                               (Interval){0, BUDGET_TABLE_ENTRIES});
    Reading reading = {world,
                       type,
                       {first, step, 0, NULL},
                       ARENA_ARRAY(world->arena, int64_t, most),
                       ARENA_ARRAY(world->arena, uint8_t, most)};
    read_entries(&reading, content, 0, (Stretch){0, (Wide)most}, 0);
    Interval range = {WIDE_INFINITY, -WIDE_INFINITY};
    Table *table = &reading.table;
    for (; table->count < most && reading.states[table->count] == ENTRY_KNOWN; table->count++)
        range = interval_hull(range, (Interval){reading.values[table->count], reading.values[table->count]});
    if (table->count < FEWEST_ENTRIES)
        return NULL;
    table->values = reading.values;
    Symbol *symbol = symbol_new(world->terms, SYMBOL_UNKNOWN, range, "a value from a table");
    symbol->table = arena_copy(world->arena, table, sizeof *table);
    return symbol;
}

typedef struct Tabulated {
    IrType type;
    Wide first, step;
    Symbol *symbol;
    struct Tabulated *next;
} Tabulated;

Term *content_look_up(World *world, Content *content, Term *offset, IrType type)
{
    Terms *terms = world->terms;
    Wide step = term_is_constant(offset) ? type.size_bytes : offset->kind != TERM_SUM;
    for (size_t i = 0; offset->kind == TERM_SUM && i < offset->count; i++)
        step = wide_gcd(step, offset->coefficients[i]);
    if (step < type.size_bytes)
        return NULL;
    const Wide start = term_is_constant(offset) || offset->kind == TERM_SUM ? offset->constant : 0;
    const Wide first = start - step * wide_floor_div(start, step);
    Tabulated *known = content->tables;
    while (known && !(type_equal(known->type, type) && known->first == first && known->step == step))
        known = known->next;
    if (!known)
        known = content->tables = arena_copy(
            world->arena, &(Tabulated){type, first, step, tabulate(world, content, type, first, step), content->tables},
            sizeof *known);
    if (!known->symbol)
        return NULL;
    Term *is_listed =
        term_within(terms, offset, (Interval){first, first + step * ((Wide)known->symbol->table->count - 1)});
    return term_choice(terms, is_listed, term_apply(terms, known->symbol, &offset, 1),
                       content_datum(world, content, offset, type).bits);
}
