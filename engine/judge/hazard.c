#include "engine/judge/hazard.h"

#include "engine/budget.h"
#include "engine/judge/uses.h"
#include "engine/memory/object.h"
#include "engine/trace/order.h"

// Of the same two events, in different rounds; and of one kernel's reads or writes of one buffer.
enum { MAX_REPEATS = 24, MAX_USES = 12 };

typedef struct {
    Party party;
    Interval bytes;
} Use;

typedef LIST(Use) Uses;

typedef struct {
    Terms *terms;
    Clocks *clocks;
    Map pending; // for each object, the Uses that the host has not waited for
    Map repeats; // for each later event, a Map of counts by earlier event
    size_t comparisons;
    Hazards hazards;
} Search;

// To allocate or to free is to write all of it.
static bool takes_all(const Event *event)
{
    return event->kind == EVENT_ALLOCATION || event->kind == EVENT_RELEASE;
}

static bool writes(const Event *event)
{
    return event->writes || takes_all(event);
}

static bool is_volatile(const Event *event)
{
    return event->kind == EVENT_ACCESS && event->site.node->flags & IR_VOLATILE;
}

// A copy stages pageable memory before it returns. One object may stand for many buffers, and an unknown one for any.
static bool is_watched(const Event *event)
{
    const Object *object = event->region.object;
    if (!object || object->storage->stands_for_many || event->region.is_guess || is_volatile(event) ||
        access_is_guessed(event) || !(event->reads || writes(event)))
        return false;
    if (event->kind != EVENT_ALLOCATION && event->kind != EVENT_RELEASE && !event->order && !event->on_device &&
        object->space == SPACE_GLOBAL)
        return false;
    return object->space == SPACE_HOST
               ? term_is_false(event->region.unregistered) ||
                     (object->storage->registered[0] && !term_is_true(event->region.unregistered))
               : object->space == SPACE_GLOBAL || object->space == SPACE_PINNED || object->space == SPACE_MANAGED ||
                     object->space == SPACE_CONSTANT;
}

static bool can_conflict(const Event *a, const Event *b)
{
    const bool store_one_value = a->stored && a->stored == b->stored && !a->reads && !b->reads &&
                                 !(a->stored->depends & (SYMBOL_THREAD | SYMBOL_BLOCK | SYMBOL_ITERATION));
    // A kernel pays for such an atomic so that the host may use the value meanwhile.
    if (access_is_system_atomic(a) && b->kind == EVENT_ACCESS && !b->on_device)
        return false;
    return (writes(a) || writes(b)) && !(access_is_atomic(a) && access_is_atomic(b)) && !store_one_value;
}

static void *entry_of(Search *search, Map *map, const void *key, size_t size_bytes)
{
    void *entry = map_get(map, key);
    if (!entry)
        map_put(search->terms->arena, map, key, entry = arena_alloc(search->terms->arena, size_bytes));
    return entry;
}

static void add_hazard(Search *search, Party earlier, Party later)
{
    size_t *repeats =
        entry_of(search, entry_of(search, &search->repeats, later.use, sizeof(Map)), earlier.use, sizeof(size_t));
    if (++*repeats <= MAX_REPEATS && search->hazards.all.count < budget_of(search->terms, BUDGET_HAZARDS))
        LIST_PUSH(search->terms->arena, search->hazards.all, (Hazard){earlier, later});
    else
        search->hazards.was_cut = true;
}

static Interval bytes_of(Terms *terms, const Party *party)
{
    const Region *region = &party->use->region;
    if (takes_all(party->use))
        return INTERVAL_ALL;
    const Interval offset = step_term(terms, party->step, region->offset)->range;
    return (Interval){offset.low, offset.high + step_term(terms, party->step, region->bytes)->range.high - 1};
}

static void add_use(Search *search, Party party)
{
    Uses *uses = entry_of(search, &search->pending, party.use->region.object, sizeof(Uses));
    // Each round of a loop allocates a buffer of its own.
    if (party.use->kind == EVENT_ALLOCATION)
        uses->count = 0;
    if (!uses->count && !party.moment.lane)
        return;
    const Use use = {party, bytes_of(search->terms, &party)};
    size_t kept = 0;
    for (size_t i = 0; i < uses->count; i++)
        if (!clocks_order(search->clocks, uses->items[i].party.moment, 0))
            uses->items[kept++] = uses->items[i];
    uses->count = kept;
    search->comparisons += kept;
    for (size_t i = kept; i--;) {
        const Use *earlier = &uses->items[i];
        if (earlier->party.moment.capture == party.moment.capture &&
            !clocks_order(search->clocks, earlier->party.moment, party.moment.lane) &&
            can_conflict(earlier->party.use, party.use) && earlier->bytes.low <= use.bytes.high &&
            use.bytes.low <= earlier->bytes.high)
            add_hazard(search, earlier->party, party);
    }
    if (party.moment.lane)
        LIST_PUSH(search->terms->arena, *uses, use);
}

typedef LIST(const Event *) Accesses;

// The first few that differ, of each object's reads and of its writes. A kernel that waits for other kernels orders
// itself.
static const Accesses *accesses_of(Search *search, Map *known, const Launch *launch)
{
    Accesses *accesses = map_get(known, launch);
    if (accesses)
        return accesses;
    accesses = entry_of(search, known, launch, sizeof(Accesses));
    for (const Event *event = launch->events; event < launch->events + launch->event_count; event++) {
        if (event->spans_blocks && event->is_opaque) {
            accesses->count = 0;
            break;
        }
        if (event->kind != EVENT_ACCESS || !is_watched(event))
            continue;
        size_t alike = 0;
        for (size_t i = 0; i < accesses->count && alike < MAX_USES; i++) {
            const Event *other = accesses->items[i];
            if (other->region.object == event->region.object && other->writes == event->writes)
                alike += other->region.offset == event->region.offset && other->path == event->path ? MAX_USES : 1;
        }
        if (alike < MAX_USES)
            LIST_PUSH(search->terms->arena, *accesses, event);
    }
    return accesses;
}

// Most programs give all their work to one stream, and keep the host away from the buffers.
static bool may_have_hazards(const Trace *trace)
{
    const Term *stream = NULL;
    for (const Event *event = trace->events; event < trace->events + trace->count; event++) {
        if (event->on_device)
            continue;
        const Term *own = event->order && event->order->kind == ORDER_WORK ? event->order->stream : NULL;
        if (own && ((stream && own != stream) || own->depends & SYMBOL_ITERATION))
            return true;
        stream = own ? own : stream;
        if (!event->order && event->kind != EVENT_ALLOCATION && is_watched(event))
            return true;
    }
    return false;
}

Hazards hazards_find(Terms *terms, const Trace *trace)
{
    if (!may_have_hazards(trace))
        return (Hazards){0};
    const Schedule schedule = schedule_of(terms, trace);
    Search search = {.terms = terms, .clocks = clocks_start(terms), .hazards.was_cut = schedule.was_cut};
    Map known = {0};
    for (const Step *step = schedule.steps.items; step < schedule.steps.items + schedule.steps.count; step++) {
        const Event *event = step->event;
        if (search.comparisons > budget_of(terms, BUDGET_HAZARD_COMPARISONS)) {
            search.hazards.was_cut = true;
            break;
        }
        const Moment moment = clocks_advance(search.clocks, step);
        if (step->is_middle)
            continue;
        if (is_watched(event))
            add_use(&search, (Party){step, event, moment});
        const Accesses *accesses =
            event->kind == EVENT_LAUNCH && event->order ? accesses_of(&search, &known, event->launch) : &(Accesses){0};
        for (size_t i = 0; i < accesses->count; i++)
            add_use(&search, (Party){step, accesses->items[i], moment});
    }
    return search.hazards;
}

// A party's terms, in its rounds.
typedef struct {
    Term *host_path, *path, *offset, *bytes;
} View;

static void give_own_symbol(Terms *terms, Bindings *bindings, Term *symbol)
{
    for (size_t i = 0; i < bindings->count; i++)
        if (bindings->items[i].from == symbol)
            return;
    if (!term_is_constant(symbol))
        LIST_PUSH(terms->arena, *bindings,
                  (Binding){symbol, term_variable(terms, symbol->symbol->kind, symbol->range, NULL)});
}

// `other` is the use whose symbols this one must not share; it may be NULL.
static View view_of(Terms *terms, const Party *party, const Event *other)
{
    const Event *use = party->use;
    Bindings bindings = {0};
    for (size_t i = 0; i < party->step->rounds.count; i++)
        LIST_PUSH(terms->arena, bindings, party->step->rounds.items[i]);
    for (size_t axis = 0; other && use->on_device && other->on_device && axis < 3; axis++) {
        give_own_symbol(terms, &bindings, use->launch->thread[axis]);
        give_own_symbol(terms, &bindings, use->launch->block_index[axis]);
    }
    for (size_t i = 0; other && i < use->iteration_count; i++)
        give_own_symbol(terms, &bindings, use->iterations[i]);
    View view = {use->on_device ? use->launch->accepted : use->path, use->path, use->region.offset, use->region.bytes};
    term_substitute_each(terms, (Term * *[]){&view.host_path, &view.path, &view.offset, &view.bytes}, 4, bindings.items,
                         bindings.count);
    view.host_path = term_and(terms, view.host_path, party->step->path);
    if (!use->on_device && !party->moment.lane)
        view.host_path = view.path = path_of_whole_loops(terms, view.host_path);
    if (use->region.object->space == SPACE_HOST)
        view.host_path =
            term_and(terms, view.host_path,
                     term_not(terms, term_substitute(terms, use->region.unregistered, bindings.items, bindings.count)));
    return view;
}

static bool covers_all(const Party *party, const View *view)
{
    return takes_all(party->use) || (term_is_false(view->offset) && view->bytes == party->use->region.object->size);
}

// Of a matrix or a pitched copy, only the first and the last byte are sure to be used.
static bool may_have_gaps(const Event *use)
{
    return use->kind == EVENT_TRANSFER && (use->operand || use->size.bits != use->region.bytes);
}

static Term *last_byte(Terms *terms, const View *view)
{
    return term_plus(terms, term_add(terms, view->offset, view->bytes), -1);
}

static Term *is_sure_to_use(Terms *terms, const Party *party, const View *view, Term *byte)
{
    return may_have_gaps(party->use)
               ? term_or(terms, term_eq(terms, byte, view->offset), term_eq(terms, byte, last_byte(terms, view)))
               : term_and(terms, term_le(terms, view->offset, byte), term_le(terms, byte, last_byte(terms, view)));
}

static Term *uses_meet(Terms *terms, const Hazard *hazard, const View *a, const View *b)
{
    Term *const ends[] = {term_max(terms, a->offset, b->offset),
                          term_min(terms, last_byte(terms, a), last_byte(terms, b))};
    Term *meet = terms->zero;
    if (!may_have_gaps(hazard->earlier.use) && !may_have_gaps(hazard->later.use))
        return term_and(terms, term_le(terms, a->offset, last_byte(terms, b)),
                        term_le(terms, b->offset, last_byte(terms, a)));
    for (size_t i = 0; i < COUNT(ends); i++)
        meet = term_or(terms, meet,
                       term_and(terms, is_sure_to_use(terms, &hazard->earlier, a, ends[i]),
                                is_sure_to_use(terms, &hazard->later, b, ends[i])));
    return meet;
}

HazardQuestion hazard_question(Terms *terms, const Hazard *hazard)
{
    const View a = view_of(terms, &hazard->earlier, hazard->later.use), b = view_of(terms, &hazard->later, NULL);
    const bool a_covers = covers_all(&hazard->earlier, &a), b_covers = covers_all(&hazard->later, &b);
    Term *first_byte = a_covers ? b.offset : b_covers ? a.offset : term_max(terms, a.offset, b.offset);
    Term *meet = a_covers || b_covers ? terms->one : uses_meet(terms, hazard, &a, &b);
    // A size that is not known is no reason to think that it is zero.
    Term *are_used = terms->one;
    for (size_t i = 0; i < 2; i++)
        if (!takes_all(i ? hazard->later.use : hazard->earlier.use))
            are_used = term_and(terms, are_used, term_lt(terms, terms->zero, i ? b.bytes : a.bytes));
    Term *host_path = term_all(terms, (Term *[]){a.host_path, b.host_path, are_used}, 3);
    const Event *use = hazard->later.use->on_device ? hazard->later.use : hazard->earlier.use;
    Event *asked = arena_copy(terms->arena, use, sizeof *use);
    asked->kind = EVENT_ACCESS;
    asked->site.node = NULL;
    asked->path = term_all(terms, (Term *[]){host_path, a.path, b.path}, 3);
    if (use->on_device) {
        Launch *launch = arena_copy(terms->arena, use->launch, sizeof *launch);
        launch->accepted = host_path;
        asked->launch = launch;
    }
    return (HazardQuestion){asked, meet, first_byte};
}
