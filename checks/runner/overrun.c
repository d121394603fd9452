// Advice for an access past the end of a buffer: how much the whole launch reaches, and what looks wrong.
#include "checks/runner/pass.h"
#include "engine/judge/need.h"
#include "engine/term/shape.h"

#include <string.h>

// A stencil leaves out up to HALO rows and columns at the far edge.
enum { HALO = 2, MAX_COPIES = 256, MAX_FORMULA_BYTES = 60 };

// Rows that start `stride_bytes` apart.
typedef struct {
    int64_t count, length_bytes, stride_bytes;
} Rows;

// "w = 301" when just one of the kernel's parameters has the value, and else "301".
static const char *named_number(Pass *pass, const Launch *launch, int64_t value)
{
    const char *name = NULL;
    size_t matches = 0;
    for (size_t i = 0; i < launch->arguments.count; i++) {
        const Argument *argument = &launch->arguments.items[i];
        const IrSlot *parameter = argument->parameter;
        if ((parameter->type.kind == IR_SIGNED || parameter->type.kind == IR_UNSIGNED) && parameter->name &&
            !(argument->value.bits->depends & (SYMBOL_UNKNOWN | SYMBOL_DATA)) &&
            witness_int(pass, pass->witness, argument->value.bits) == value) {
            name = parameter->name;
            matches++;
        }
    }
    return matches == 1 && value > 1 ? pass_format(pass, "%s = %" PRId64, name, value)
                                     : pass_format(pass, "%" PRId64, value);
}

static const char *amount(Pass *pass, const Event *event, int64_t bytes)
{
    const int64_t element = region_element_bytes(&event->region), count = bytes % element ? bytes : bytes / element;
    return pass_format(pass, "%s %s%s", named_number(pass, event->launch, count), bytes % element ? "byte" : "element",
                       count == 1 ? "" : "s");
}

// With the witness's inputs, and without wrap-around: a sum of indices times numbers.
static Term *concrete_offset(Pass *pass, Measure offset)
{
    Terms *terms = pass_terms(pass);
    const TermList symbols = term_symbols(terms, offset.term, SYMBOL_ANY);
    Bindings values = {0};
    for (size_t i = 0; i < symbols.count; i++)
        if (!is_index_of(offset.event, symbols.items[i]))
            LIST_PUSH(terms->arena, values,
                      (Binding){symbols.items[i],
                                term_constant(terms, witness_value(terms, pass->witness, symbols.items[i]))});
    Term *term = term_substitute(terms, offset.term, values.items, values.count);
    TermList wraps = {0};
    term_collect(terms, term, TERM_WRAP, SYMBOL_ANY, &wraps);
    for (size_t i = wraps.count; i--;)
        term = term_replace(terms, term, wraps.items[i], wraps.items[i]->operands[0]);
    return term;
}

static Term *row_of(Terms *terms, Term *offset, Wide stride)
{
    Sum sum;
    sum_of(&sum, offset);
    Term *row = term_constant(terms, wide_floor_div(sum.constant + stride / 2, stride));
    for (size_t i = 0; i < sum.count; i++)
        if (sum.coefficients[i] % stride == 0)
            row = term_add(terms, row, term_times(terms, sum.atoms[i], sum.coefficients[i] / stride));
    return row;
}

// Sets the rest of `rows` when its stride divides the offsets into rows and columns.
static bool measure_rows(Pass *pass, const Event *event, Measures offsets, Rows *rows)
{
    Terms *terms = pass_terms(pass);
    Measures downs = {0}, acrosses = {0};
    for (size_t i = 0; i < offsets.count; i++) {
        const Measure offset = offsets.items[i];
        Term *row = row_of(terms, offset.term, rows->stride_bytes);
        LIST_PUSH(terms->arena, downs, (Measure){offset.event, row});
        LIST_PUSH(terms->arena, acrosses,
                  (Measure){offset.event, term_sub(terms, offset.term, term_times(terms, row, rows->stride_bytes))});
    }
    const Extremes row = extremes_of(terms, pass->witness, downs), column = extremes_of(terms, pass->witness, acrosses);
    const Wide length = column.values.high + witness_int(pass, pass->witness, event->region.bytes);
    if (!row.is_exact || !column.is_exact || row.values.high < 1 || row.values.high >= INT64_MAX - HALO ||
        column.values.high < region_element_bytes(&event->region) || length > rows->stride_bytes)
        return false;
    rows->count = (int64_t)row.values.high + 1;
    rows->length_bytes = (int64_t)length;
    return true;
}

// The allocation with a pitch that gave `rows.count` rows of `pitch_bytes`, or NULL.
static const Object *pitched_object(Pass *pass, Rows rows, int64_t pitch_bytes)
{
    const Trace *trace = pass_trace(pass);
    for (const Event *event = trace->events; event < trace->events + trace->count; event++)
        if (event->kind == EVENT_ALLOCATION && event->api && strstr(event->api, "Pitch") &&
            witness_int(pass, pass->witness, event->region.bytes) == (Wide)rows.count * pitch_bytes)
            return event->region.object;
    return NULL;
}

static const char *buffer_name(Pass *pass, const Event *event)
{
    const Object *object = event->region.object;
    return object->name ? object->name : region_name(pass, &event->region);
}

static const char *advise_stride(Pass *pass, const Event *event, Rows rows, const char *reach)
{
    const Launch *launch = event->launch;
    const char *name = buffer_name(pass, event), *count = named_number(pass, launch, rows.count),
               *length = amount(pass, event, rows.length_bytes);
    if (pitched_object(pass, rows, rows.length_bytes) == event->region.object &&
        (Wide)rows.length_bytes * region_element_bytes(&event->region) == rows.stride_bytes)
        return pass_format(
            pass,
            "the pitch of '%s' counts bytes (%s), but the index steps by that many elements, so %s; add the "
            "pitch to a char pointer",
            name, named_number(pass, launch, rows.length_bytes), reach);
    const Object *pitched = pitched_object(pass, rows, rows.stride_bytes);
    if (pitched)
        return pass_format(pass,
                           "'%s' is dense, with %s rows of %s, but the index steps by the pitch of '%s' (%s bytes), so "
                           "%s; allocate it with cudaMallocPitch too, or step by the row's length",
                           name, count, length, pitched->name ? pitched->name : "another buffer",
                           named_number(pass, launch, rows.stride_bytes), reach);
    return pass_format(pass,
                       "'%s' holds %s rows of %s, but the index steps by %s from row to row, so %s; step by the row's "
                       "length, or allocate that much",
                       name, count, length, amount(pass, event, rows.stride_bytes), reach);
}

// When the launch's rows would fill the buffer if they lay closer together.
static const char *advise_shorter_rows(Pass *pass, const Event *event, Rows used, const char *reach)
{
    const int64_t size = witness_int(pass, pass->witness, event->region.object->size);
    const Wide element = region_element_bytes(&event->region);
    for (int64_t count = used.count; count <= used.count + HALO; count++) {
        const int64_t length = size / count;
        if (size % count == 0 && length < used.stride_bytes && used.length_bytes <= length &&
            (length <= used.length_bytes + HALO * element || length * element == used.stride_bytes))
            return advise_stride(pass, event, (Rows){count, length, used.stride_bytes}, reach);
    }
    return NULL;
}

static const char *advise_fewer_rows(Pass *pass, const Event *event, Rows used)
{
    const int64_t size = witness_int(pass, pass->witness, event->region.object->size), count = size / used.stride_bytes;
    if (size % used.stride_bytes || count < 2)
        return NULL;
    return pass_format(pass, "the launch covers %s rows of %s, but '%s' has %s; %s, or allocate that many",
                       named_number(pass, event->launch, used.count), amount(pass, event, used.stride_bytes),
                       buffer_name(pass, event), named_number(pass, event->launch, count),
                       used.count == count + 1 ? "stop one row earlier" : "test the row against that number");
}

// Each factor in the offset is tried as the stride; NULL when none shows a mistake. A block's share of a flat array is
// no row, so the number of rows is blamed only along the second or third axis.
static const char *advise_rows(Pass *pass, const Event *event, const char *reach)
{
    Terms *terms = pass_terms(pass);
    Measures offsets = offsets_at_place(terms, event, false);
    if (offsets.count > MAX_COPIES)
        return NULL;
    for (size_t i = 0; i < offsets.count; i++)
        offsets.items[i].term = concrete_offset(pass, offsets.items[i]);
    Sum sum;
    sum_of(&sum, concrete_offset(pass, (Measure){event, event->region.offset}));
    const char *fewer = NULL;
    for (size_t i = 0; i < sum.count; i++) {
        Rows used = {.stride_bytes = (int64_t)interval_clamp(sum.coefficients[i], (Interval){0, INT64_MAX})};
        if (used.stride_bytes <= region_element_bytes(&event->region) || !measure_rows(pass, event, offsets, &used))
            continue;
        const char *shorter = advise_shorter_rows(pass, event, used, reach);
        if (shorter)
            return shorter;
        if (!fewer && (sum.atoms[i] == event->launch->thread[1] || sum.atoms[i] == event->launch->thread[2]))
            fewer = advise_fewer_rows(pass, event, used);
    }
    return fewer;
}

// An index that counts the buffer's elements, on a pointer to several of them; else NULL.
static const char *advise_width(Pass *pass, const Event *event, int64_t end_bytes, const char *reach)
{
    const IrNode *subscript = region_subscript(&event->region);
    const int64_t element = region_element_bytes(&event->region), width = subscript ? subscript->number / element : 0;
    if (width < 2 || (Wide)witness_int(pass, pass->witness, event->region.object->size) * width != end_bytes)
        return NULL;
    return pass_format(pass,
                       "the index counts the elements of '%s', but each step covers %" PRId64
                       " of them, so %s; divide the count by %" PRId64,
                       buffer_name(pass, event), width, reach, width);
}

// The end of the access in the user's names, when that is no plain number and is what the witness's launch reaches.
static const char *end_formula(Pass *pass, const Event *event, int64_t end_bytes)
{
    Terms *terms = pass_terms(pass);
    if (!(event->path->depends & (SYMBOL_INPUT | SYMBOL_OPEN)))
        return NULL;
    Bounding bounding;
    bound_start(&bounding, pass_solver(pass), pass_trace(pass), event);
    Term *end =
        bound_above(&bounding, bound_simplify(&bounding, term_add(terms, event->region.offset, event->region.bytes)));
    if (!end || term_is_constant(end) || witness_int(pass, pass->witness, end) != end_bytes)
        return NULL;
    const char *formula = need_spell(&bounding, end);
    return strlen(formula) <= MAX_FORMULA_BYTES ? formula : NULL;
}

static const char *describe_reach(Pass *pass, const Event *event, int64_t end_bytes, bool is_exact)
{
    const char *formula = is_exact ? end_formula(pass, event, end_bytes) : NULL;
    return pass_format(pass, "the launch reaches %s%s%s", is_exact ? "" : "at least ", amount(pass, event, end_bytes),
                       formula ? pass_format(pass, " (%s bytes)", formula) : "");
}

// How many of the thread and block indices in the offset the kernel tests. `untested` gets one that it does not, a
// block's if there is one.
static size_t count_tested(Pass *pass, const Event *event, Term **untested)
{
    const unsigned kinds = SYMBOL_THREAD | SYMBOL_BLOCK;
    Terms *terms = pass_terms(pass);
    Term *tests = term_without(terms, event->thread_path, event->launch->in_grid, SYMBOL_ANY);
    const TermList symbols = term_symbols(terms, event->region.offset, kinds);
    size_t tested = 0;
    for (size_t i = 0; i < symbols.count; i++) {
        if (!(term_symbol_kind(symbols.items[i]) & kinds))
            continue;
        if (term_mentions(terms, tests, symbols.items[i]))
            tested++;
        else if (!*untested || symbols.items[i]->depends & SYMBOL_BLOCK)
            *untested = symbols.items[i];
    }
    return tested;
}

static const char *advise_guards(Pass *pass, const Event *event, const char *reach, Extremes reached)
{
    const char *name = buffer_name(pass, event), *room = reached.is_exact ? "that much" : "all that it can reach";
    Term *untested = NULL;
    const size_t tested = count_tested(pass, event, &untested);
    for (size_t axis = 0; tested && axis < 3; axis++)
        if (untested == event->launch->block_index[axis])
            return pass_format(pass,
                               "%s, and no guard tests blockIdx.%c; guard the whole index, or allocate %s for '%s'",
                               reach, "xyz"[axis], room, name);
    if (!tested && untested)
        return pass_format(pass, "%s; guard the access, or allocate %s for '%s'", reach, room, name);
    const Wide excess = reached.values.high - witness_int(pass, pass->witness, event->region.object->size);
    if (reached.is_exact && excess == region_element_bytes(&event->region))
        return pass_format(pass,
                           "%s, one more than '%s' has; look for a '<=' that should be '<', or for an index that is "
                           "one past the tested one",
                           reach, name);
    if (tested)
        return pass_format(pass, "%s in spite of the guard; test the index against the size of '%s', or allocate %s",
                           reach, name, room);
    return pass_format(pass, "%s; keep the index within '%s', or allocate %s", reach, name, room);
}

void advise_overrun(Pass *pass, const Event *event)
{
    if (!pass->finding)
        return;
    const Region *region = &event->region;
    const Window window = region_window(region);
    Term *own_end = term_add(pass_terms(pass), region->offset, region->bytes);
    if (window.size && (!region->object->size || witness_int(pass, pass->witness, own_end) <=
                                                     witness_int(pass, pass->witness, region->object->size))) {
        pass_advise(pass, "keep the index within this part of the buffer, or make the part larger");
        return;
    }
    const Extremes reached = reached_bytes(pass, event, false);
    const int64_t end = (int64_t)reached.values.high;
    const char *reach = describe_reach(pass, event, end, reached.is_exact), *advice = NULL;
    if (reached.is_exact)
        advice = advise_width(pass, event, end, reach);
    if (reached.is_exact && !advice)
        advice = advise_rows(pass, event, reach);
    if (!advice)
        advice = advise_guards(pass, event, reach, reached);
    pass_advise(pass, "%s", advice);
}
