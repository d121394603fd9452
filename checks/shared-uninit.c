// "No thread wrote it" is a statement about all threads, so this rule works out the addresses of one block: the first,
// and the last, where guards cut work short.
#include "checks/check.h"

enum { MAX_EVALUATIONS = 60000, MAX_BYTES = 1 << 18, MAX_USES = 32 };

// When each byte is first written: the barriers passed, then the event's position. 0 is never.
typedef uint64_t Moment;

typedef struct {
    const Launch *launch;
    const Object *object;
    bool is_last_block;
    bool has_exchange; // then the order of events says little about the order of lanes
    Moment *written;
    int64_t size, unit;
    int64_t budget;
} Survey;

static Moment moment_of(const Survey *survey, const Event *event, Wide phase)
{
    return (Moment)wide_max(phase, 0) << 32 | (Moment)(event - survey->launch->events + 1);
}

// The threads, and the iterations that the address depends on. False when that is more than the budget allows.
static bool start_sweep(Pass *pass, Survey *survey, const Event *event, Sweep *sweep)
{
    const Launch *launch = survey->launch;
    *sweep = (Sweep){0};
    for (size_t axis = 0; axis < 3; axis++) {
        const bool is_last = survey->is_last_block && term_is_constant(launch->grid[axis].bits);
        sweep_fix(pass, sweep, launch->block_index[axis], is_last ? (int64_t)launch->block_index[axis]->range.high : 0);
        sweep_add(sweep, launch->thread[axis]);
    }
    for (size_t i = launch->outer_iterations; i < event->iteration_count; i++)
        if (term_mentions(pass_terms(pass), event->region.offset, event->iterations[i])) {
            if (!sweep_add(sweep, event->iterations[i]))
                return false;
        } else if (event->reads) {
            sweep_fix(pass, sweep, event->iterations[i], 0);
        }
    if (sweep_size(sweep) > survey->budget)
        return false;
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

// Whatever may be written counts as written.
static void mark_write(Pass *pass, Survey *survey, const Event *event)
{
    Terms *terms = pass_terms(pass);
    Sweep sweep;
    if (is_covered(survey, event))
        return;
    if (event->region.offset->depends & ~(SYMBOL_THREAD | SYMBOL_BLOCK | SYMBOL_ITERATION) ||
        !start_sweep(pass, survey, event, &sweep)) {
        mark(survey, units_of(survey, event, event->region.offset->range),
             moment_of(survey, event, event->phase->range.low));
        return;
    }
    Term *path = term_without(terms, event->thread_path, terms->one, SYMBOL_THREAD | SYMBOL_BLOCK | SYMBOL_ITERATION);
    while (sweep_next(pass, &sweep))
        if (term_evaluate(terms, path).high)
            mark(survey, units_of(survey, event, term_evaluate(terms, event->region.offset)),
                 moment_of(survey, event, term_evaluate(terms, event->phase).low));
}

// A thread that stores nothing afterwards has only wasted a load.
static bool is_used(Terms *terms, const Launch *launch, const Event *read)
{
    size_t tried = 0;
    for (const Event *event = read; event < launch->events + launch->event_count && tried < MAX_USES; event++) {
        const bool is_seen = event->kind == EVENT_EXCHANGE ||
                             (event->writes && (!event->region.object || event->region.object->space != SPACE_LOCAL));
        if (!is_seen)
            continue;
        tried++;
        for (size_t i = launch->outer_iterations; i < event->iteration_count; i++)
            if (i >= read->iteration_count || read->iterations[i] != event->iterations[i])
                term_assign(terms, event->iterations[i], 0);
        if (term_evaluate(terms, event->thread_path).low)
            return true;
    }
    return false;
}

static bool report(Pass *pass, const Survey *survey, const Event *read, const Sweep *sweep)
{
    Terms *terms = pass_terms(pass);
    Term *here = terms->one;
    for (size_t i = 0; i < sweep->count; i++)
        here = term_and(terms, here, term_eq(terms, sweep->symbols[i], term_constant(terms, sweep->values[i])));
    for (size_t i = 0; i < sweep->fixed.count; i++)
        if (sweep->fixed.items[i].from->kind == TERM_SYMBOL)
            here = term_and(terms, here, term_eq(terms, sweep->fixed.items[i].from, sweep->fixed.items[i].to));
    const Witness *witness = pass_witness(pass, read, here, ASK_PLAIN);
    if (!witness)
        return false;
    const int64_t offset = (int64_t)wide_max(witness_int(pass, witness, read->region.offset), 0),
                  bytes = (int64_t)read->region.bytes->constant;
    const char *element = describe_element(pass, &read->region, offset), *who = describe_thread(pass, witness, read);
    pass_report(pass, read, witness, read->site.at, subject_of(ABOUT_VALUE, survey->object),
                "%s %s %s, which no thread has written", who, describe_verb(read), element);
    explain_object(pass, survey->object);
    explain_way(pass, read);
    explain_anchors(pass, read);
    pass_note(pass, read->site.at, "%s holds whatever an earlier block left there", element);
    pass_fact_text(pass, "object", region_name(pass, &read->region));
    pass_fact(pass, "offsetBytes", offset);
    pass_fact(pass, "accessBytes", bytes);
    pass_fact(pass, "sizeBytes", survey->size);
    pass_picture(pass, PICTURE_BUFFER, region_name(pass, &read->region), survey->size);
    pass_span(pass, who, offset, offset + bytes);
    pass_advise(pass,
                "write every element that is read; threads past the end of the data should store a neutral value");
    return true;
}

static bool check_read(Pass *pass, Survey *survey, const Event *read)
{
    Terms *terms = pass_terms(pass);
    const Interval reach = units_of(survey, read, read->region.offset->range);
    Sweep sweep;
    if (is_covered(survey, read) || !start_sweep(pass, survey, read, &sweep))
        return false;
    // An address that is not known is unwritten for sure only if all of the array is.
    if (read->region.offset->depends & ~(SYMBOL_THREAD | SYMBOL_BLOCK | SYMBOL_ITERATION) &&
        count_written(survey, reach, moment_of(survey, read, read->phase->range.low) | UINT32_MAX))
        return false;
    const Moment earliest = moment_of(survey, read, read->phase->range.low);
    while (sweep_next(pass, &sweep)) {
        const Interval units = units_of(survey, read, term_evaluate(terms, read->region.offset));
        if (count_written(survey, units, earliest) || !term_evaluate(terms, read->thread_path).low)
            continue;
        Moment moment = moment_of(survey, read, wide_min(term_evaluate(terms, read->phase).high, INT32_MAX));
        // In a later round of a loop, what comes further down has already happened.
        for (size_t i = 0; i < sweep.count; i++)
            if (survey->has_exchange || (sweep.symbols[i]->depends & SYMBOL_ITERATION && sweep.values[i]))
                moment |= UINT32_MAX;
        if (units.low <= units.high && !count_written(survey, units, moment) && is_used(terms, survey->launch, read))
            return report(pass, survey, read, &sweep);
    }
    return false;
}

static void mark_writes(Pass *pass, Survey *survey, Arena *scratch)
{
    const Launch *launch = survey->launch;
    survey->written = ARENA_ARRAY(scratch, Moment, (size_t)(survey->size / survey->unit + 1));
    for (size_t i = 0; i < launch->event_count; i++)
        if (launch->events[i].region.object == survey->object && launch->events[i].writes && !launch->events[i].reads)
            mark_write(pass, survey, &launch->events[i]);
}

static bool check_reads(Pass *pass, Survey *survey)
{
    const Launch *launch = survey->launch;
    for (size_t i = 0; i < launch->event_count; i++)
        if (launch->events[i].region.object == survey->object && launch->events[i].reads &&
            check_read(pass, survey, &launch->events[i]))
            return true;
    return false;
}

static void check_object(Pass *pass, const Launch *launch, const Object *object, bool has_exchange)
{
    if (!object->size || !term_is_constant(object->size) || object->size->constant < 1 ||
        object->size->constant > MAX_BYTES || object->has_escaped ||
        pass_has_reported(pass, subject_of(ABOUT_EXTENT, object)) ||
        pass_has_reported(pass, subject_of(ABOUT_VALUE, object)))
        return;
    Survey survey = {launch,
                     object,
                     .has_exchange = has_exchange,
                     .size = (int64_t)object->size->constant,
                     .unit = 16,
                     .budget = MAX_EVALUATIONS};
    unsigned depends = 0, writes_depend = 0;
    for (size_t i = 0; i < launch->event_count; i++) {
        const Event *event = &launch->events[i];
        if (event->region.object != object)
            continue;
        if (event->kind != EVENT_ACCESS)
            return;
        const unsigned own = event->thread_path->depends | event->region.offset->depends;
        depends |= own;
        writes_depend |= event->writes ? own | event->phase->depends : 0;
        survey.unit = (int64_t)wide_gcd(survey.unit, event->region.bytes->constant);
    }
    Arena scratch = {0};
    mark_writes(pass, &survey, &scratch);
    if (!check_reads(pass, &survey) && depends & SYMBOL_BLOCK) {
        survey.is_last_block = true;
        if (writes_depend & SYMBOL_BLOCK)
            mark_writes(pass, &survey, &scratch);
        check_reads(pass, &survey);
    }
    arena_release(&scratch);
}

static void after_launch(Pass *pass, const Event *event)
{
    const Launch *launch = event->launch;
    const Object *dynamic = NULL;
    bool has_exchange = false;
    for (size_t i = 0; i < launch->event_count; i++) {
        const Object *object = launch->events[i].region.object;
        // Through an unknown pointer, or by means that are not modelled, anything may have been written.
        if (launch->events[i].is_opaque ||
            (launch->events[i].writes &&
             (!object || (object->space == SPACE_UNKNOWN && object->exists->depends & SYMBOL_UNKNOWN))))
            return;
        has_exchange |= launch->events[i].kind == EVENT_EXCHANGE;
        dynamic = object && object->is_dynamic_shared ? object : dynamic;
    }
    if (!launch->is_complete || pass_has_seen(pass, launch) || !term_is_constant(launch_block_threads(pass, launch)) ||
        pass_has_reported(pass, subject_at(ABOUT_ORDER, launch->kernel->at, 0)) ||
        pass_has_reported(pass, subject_at(ABOUT_ORDER, launch->kernel->at, 1)))
        return;
    for (size_t i = 0; i < launch->shared.count; i++)
        check_object(pass, launch, launch->shared.items[i], has_exchange);
    if (dynamic)
        check_object(pass, launch, dynamic, has_exchange);
}

const Check check_shared_uninit = {
    .rule = {.id = "shared-uninit",
             .summary = "A shared element is read that no thread wrote.",
             .help = "Shared memory starts with whatever the block before left in it, which is often zeros in a test "
                     "and rarely in "
                     "production. Threads past the end of the data must still store a neutral value, and counters must "
                     "be cleared.",
             .cwe = 908},
    .after_launch = after_launch,
};
