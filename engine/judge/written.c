#include "engine/judge/written.h"

#include "engine/judge/threads.h"

enum { MAX_EVALUATIONS = 60000, MAX_BYTES = 1 << 18, MAX_USES = 60000, MAX_BLOCKS = 32, MAX_BLOCK_TESTS = 32 };

// When each byte is first written: the barriers passed, then the event's position. 0 is never.
typedef uint64_t Moment;

typedef struct {
    int64_t index[3];
} Block;

typedef struct {
    const WrittenSearch *search;
    Terms *terms;
    const Launch *launch;
    const Object *object;
    Block block;
    bool has_exchange; // then the order of events says little about the order of lanes
    Moment *written;
    int64_t size, unit;
    int64_t budget, uses_left;
    bool was_cut;
} Survey;

static Moment moment_of(const Survey *survey, const Event *event, Wide phase)
{
    return (Moment)wide_max(phase, 0) << 32 | (Moment)(event - survey->launch->events + 1);
}

// The threads, and the iterations that the address depends on. False when that is more than the budget allows.
static bool start_sweep(Survey *survey, const Event *event, Sweep *sweep)
{
    const Launch *launch = survey->launch;
    bool fits = true;
    *sweep = (Sweep){0};
    for (size_t axis = 0; axis < 3; axis++) {
        sweep_fix(survey->terms, sweep, launch->block_index[axis], survey->block.index[axis]);
        sweep_add(sweep, launch->thread[axis]);
    }
    for (size_t i = launch->outer_iterations; i < event->iteration_count; i++)
        if (term_mentions(survey->terms, event->region.offset, event->iterations[i])) {
            fits &= sweep_add(sweep, event->iterations[i]);
        } else if (event->reads) {
            sweep_fix(survey->terms, sweep, event->iterations[i], 0);
        }
    if (!fits || sweep_size(sweep) > survey->budget) {
        // Where the count of a loop is not known, no budget would be enough.
        survey->was_cut |= !(event->thread_path->depends & ~(SYMBOL_THREAD | SYMBOL_BLOCK | SYMBOL_ITERATION));
        return false;
    }
    survey->budget -= sweep_size(sweep);
    return true;
}

static Interval units_of(const Survey *survey, const Event *event, Interval offset)
{
    return (Interval){wide_max(offset.low, 0) / survey->unit,
                      wide_min(offset.high + event->region.bytes->constant - 1, survey->size - 1) / survey->unit};
}

static void mark(Survey *survey, Interval units, Moment moment)
{
    for (Wide unit = units.low; unit <= units.high; unit++)
        if (!survey->written[unit] || moment < survey->written[unit])
            survey->written[unit] = moment;
}

// How many of the units are written by `moment`.
static Wide count_written(const Survey *survey, Interval units, Moment moment)
{
    Wide count = 0;
    for (Wide unit = units.low; unit <= units.high; unit++)
        count += survey->written[unit] && survey->written[unit] < moment;
    return count;
}

static bool is_covered(const Survey *survey, const Event *event)
{
    const Interval reach = units_of(survey, event, event->region.offset->range);
    return count_written(survey, reach, moment_of(survey, event, event->phase->range.low)) > reach.high - reach.low;
}

static void mark_write(Survey *survey, const Event *event)
{
    Terms *terms = survey->terms;
    Sweep sweep;
    if (survey->search->is_wild(survey->search->context, event)) {
        mark(survey, (Interval){0, (survey->size - 1) / survey->unit},
             moment_of(survey, event, event->phase->range.low));
        return;
    }
    if (is_covered(survey, event))
        return;
    if (event->region.offset->depends & ~(SYMBOL_THREAD | SYMBOL_BLOCK | SYMBOL_ITERATION) ||
        !start_sweep(survey, event, &sweep)) {
        mark(survey, units_of(survey, event, event->region.offset->range),
             moment_of(survey, event, event->phase->range.low));
        return;
    }
    Term *path = term_without(terms, event->thread_path, terms->one, SYMBOL_THREAD | SYMBOL_BLOCK | SYMBOL_ITERATION);
    while (sweep_next(terms, &sweep))
        if (term_evaluate(terms, path).high)
            mark(survey, units_of(survey, event, term_evaluate(terms, event->region.offset)),
                 moment_of(survey, event, term_evaluate(terms, event->phase).low));
}

// A thread that stores nothing afterwards has only wasted a load.
static bool is_used(Survey *survey, const Event *read)
{
    Terms *terms = survey->terms;
    const Launch *launch = survey->launch;
    for (const Event *event = read; event < launch->events + launch->event_count; event++) {
        const bool is_seen = event->kind == EVENT_EXCHANGE ||
                             (event->writes && (!event->region.object || event->region.object->space != SPACE_LOCAL));
        if (!is_seen)
            continue;
        if (--survey->uses_left < 0) {
            survey->was_cut = true;
            return false;
        }
        for (size_t i = launch->outer_iterations; i < event->iteration_count; i++)
            if (i >= read->iteration_count || read->iterations[i] != event->iterations[i])
                term_assign(terms, event->iterations[i], 0);
        if (term_evaluate(terms, event->thread_path).low)
            return true;
    }
    return false;
}

static Term *swept_to(Terms *terms, const Sweep *sweep)
{
    Term *here = terms->one;
    for (size_t i = 0; i < sweep->count; i++)
        here = term_and(terms, here, term_eq(terms, sweep->symbols[i], term_constant(terms, sweep->values[i])));
    for (size_t i = 0; i < sweep->fixed.count; i++)
        if (sweep->fixed.items[i].from->kind == TERM_SYMBOL)
            here = term_and(terms, here, term_eq(terms, sweep->fixed.items[i].from, sweep->fixed.items[i].to));
    return here;
}

static bool check_read(Survey *survey, const Event *read)
{
    Terms *terms = survey->terms;
    const Interval reach = units_of(survey, read, read->region.offset->range);
    Sweep sweep;
    if (is_covered(survey, read) || survey->search->is_wild(survey->search->context, read))
        return false;
    // An address that is not known is unwritten for sure only if all of the array is.
    if (read->region.offset->depends & ~(SYMBOL_THREAD | SYMBOL_BLOCK | SYMBOL_ITERATION) &&
        count_written(survey, reach, moment_of(survey, read, read->phase->range.low) | UINT32_MAX))
        return false;
    if (!start_sweep(survey, read, &sweep))
        return false;
    const Moment earliest = moment_of(survey, read, read->phase->range.low);
    while (sweep_next(terms, &sweep)) {
        const Interval units = units_of(survey, read, term_evaluate(terms, read->region.offset));
        if (count_written(survey, units, earliest) || !term_evaluate(terms, read->thread_path).low)
            continue;
        Moment moment = moment_of(survey, read, wide_min(term_evaluate(terms, read->phase).high, INT32_MAX));
        // In a later round of a loop, what comes further down has already happened.
        for (size_t i = 0; i < sweep.count; i++)
            if (survey->has_exchange || (sweep.symbols[i]->depends & SYMBOL_ITERATION && sweep.values[i]))
                moment |= UINT32_MAX;
        if (units.low <= units.high && !count_written(survey, units, moment) && is_used(survey, read))
            return survey->search->on_unwritten(survey->search->context, read, swept_to(terms, &sweep));
    }
    return false;
}

static void mark_writes(Survey *survey, Arena *scratch)
{
    const Launch *launch = survey->launch;
    survey->written = ARENA_ARRAY(scratch, Moment, (size_t)(survey->size / survey->unit + 1));
    for (size_t i = 0; i < launch->event_count; i++)
        if (launch->events[i].region.object == survey->object && launch->events[i].writes && !launch->events[i].reads)
            mark_write(survey, &launch->events[i]);
}

static bool check_reads(Survey *survey)
{
    const Launch *launch = survey->launch;
    for (size_t i = 0; i < launch->event_count; i++)
        if (launch->events[i].region.object == survey->object && launch->events[i].reads &&
            check_read(survey, &launch->events[i]))
            return true;
    return false;
}

typedef struct {
    TermList terms; // the object's paths and addresses that depend on the block
    LIST(Block) blocks;
    LIST(uint64_t) kinds; // for each, a hash of what those terms are in it
} Blocks;

// Adds the block, unless one that does the same is there.
static void add_block(Survey *survey, Blocks *blocks, Block block)
{
    Terms *terms = survey->terms;
    Bindings values = {0};
    for (size_t axis = 0; axis < 3; axis++) {
        Term *index = survey->launch->block_index[axis];
        block.index[axis] = term_is_constant(survey->launch->grid[axis].bits)
                                ? (int64_t)interval_clamp(block.index[axis], index->range)
                                : 0;
        if (!term_is_constant(index))
            LIST_PUSH(terms->arena, values, (Binding){index, term_constant(terms, block.index[axis])});
    }
    uint64_t kind = 0;
    for (size_t i = 0; i < blocks->terms.count; i++)
        kind =
            kind * 0x9e3779b97f4a7c15U + term_substitute(terms, blocks->terms.items[i], values.items, values.count)->id;
    for (size_t i = 0; i < blocks->kinds.count; i++)
        if (blocks->kinds.items[i] == kind)
            return;
    survey->was_cut |= blocks->blocks.count == MAX_BLOCKS;
    if (blocks->blocks.count == MAX_BLOCKS)
        return;
    LIST_PUSH(terms->arena, blocks->blocks, block);
    LIST_PUSH(terms->arena, blocks->kinds, kind);
}

static void add_block_where(Survey *survey, Blocks *blocks, Term *condition)
{
    Bindings model = {0};
    Block block = {0};
    if (solver_find(survey->search->solver, condition, &model) != ANSWER_YES)
        return;
    terms_assign(survey->terms, model.items, model.count);
    for (size_t axis = 0; axis < 3; axis++)
        block.index[axis] = (int64_t)term_evaluate(survey->terms, survey->launch->block_index[axis]).low;
    add_block(survey, blocks, block);
}

// Of a term that is a path, only the conjuncts that can be worked out tell blocks apart.
static void add_block_term(Terms *terms, Blocks *blocks, Term *term)
{
    if (term->depends & SYMBOL_BLOCK && !(term->depends & ~SYMBOLS_KNOWN) && !term_list_has(&blocks->terms, term))
        LIST_PUSH(terms->arena, blocks->terms, term);
}

// The first and last block and an inner one along each axis, and one on each side of each test of the block's index.
static Blocks choose_blocks(Survey *survey)
{
    static const int64_t places[] = {0, INT64_MAX, 1};
    Terms *terms = survey->terms;
    const Launch *launch = survey->launch;
    Blocks blocks = {0};
    for (const Event *event = launch->events; event < launch->events + launch->event_count; event++) {
        if (event->region.object != survey->object)
            continue;
        add_block_term(terms, &blocks, event->region.offset);
        for (size_t i = 0; i < term_conjunct_count(event->thread_path); i++)
            add_block_term(terms, &blocks, term_conjunct(event->thread_path, i));
    }
    const size_t count = COUNT(places);
    for (size_t i = 0; i < count * count * count; i++)
        add_block(survey, &blocks, (Block){{places[i % count], places[i / count % count], places[i / count / count]}});
    TermList tests = {0}, tried = {0};
    for (size_t i = 0; i < blocks.terms.count; i++) {
        term_collect(terms, blocks.terms.items[i], TERM_IS_ZERO, SYMBOL_BLOCK, &tests);
        term_collect(terms, blocks.terms.items[i], TERM_AT_MOST_ZERO, SYMBOL_BLOCK, &tests);
    }
    for (size_t i = 0; i < tests.count; i++) {
        if (tests.items[i]->depends != SYMBOL_BLOCK || term_list_has(&tried, tests.items[i]))
            continue;
        if (tried.count == MAX_BLOCK_TESTS) {
            survey->was_cut = true;
            break;
        }
        LIST_PUSH(terms->arena, tried, tests.items[i]);
        add_block_where(survey, &blocks, tests.items[i]);
        add_block_where(survey, &blocks, term_not(terms, tests.items[i]));
    }
    return blocks;
}

bool written_is_in_view(Terms *terms, const Launch *launch)
{
    for (const Event *event = launch->events; event < launch->events + launch->event_count; event++) {
        const Object *object = event->region.object;
        if (event->is_opaque || (event->writes && (!object || (object->space == SPACE_UNKNOWN &&
                                                               object->exists->depends & SYMBOL_UNKNOWN))))
            return false;
    }
    return launch->is_complete && term_is_constant(block_threads(terms, launch));
}

bool written_search(const WrittenSearch *search)
{
    const Launch *launch = search->launch;
    const Object *object = search->object;
    if (!object->size || !term_is_constant(object->size) || object->size->constant < 1 || object->has_escaped)
        return true;
    if (object->size->constant > MAX_BYTES)
        return false;
    Survey survey = {search,    search->solver->terms, launch, object, .size = (int64_t)object->size->constant,
                     .unit = 16};
    unsigned writes_depend = 0;
    for (const Event *event = launch->events; event < launch->events + launch->event_count; event++) {
        survey.has_exchange |= event->kind == EVENT_EXCHANGE;
        if (event->region.object != object)
            continue;
        if (event->kind != EVENT_ACCESS)
            return true;
        if (event->writes)
            writes_depend |= event->thread_path->depends | event->region.offset->depends | event->phase->depends;
        survey.unit = (int64_t)wide_gcd(survey.unit, event->region.bytes->constant);
    }
    const Blocks blocks = choose_blocks(&survey);
    Arena scratch = {0};
    bool has_ended = false;
    for (size_t i = 0; i < blocks.blocks.count && !has_ended; i++) {
        survey.block = blocks.blocks.items[i];
        survey.budget = MAX_EVALUATIONS;
        survey.uses_left = MAX_USES;
        if (!i || writes_depend & SYMBOL_BLOCK)
            mark_writes(&survey, &scratch);
        has_ended = check_reads(&survey);
    }
    arena_release(&scratch);
    return has_ended || !survey.was_cut;
}
