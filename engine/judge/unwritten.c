#include "engine/judge/unwritten.h"

#include "engine/budget.h"
#include "engine/judge/eliminate.h"
#include "engine/judge/uses.h"
#include "engine/trace/footprint.h"

enum { WORD_BYTES = 4, MAX_WORDS = 16, MAX_COPIES = 4 };

typedef struct {
    const Event *allocation;    // NULL when it is not in the trace
    LIST(const Event *) writes; // an update is none: what it leaves is as good as what it found
} History;

struct Histories {
    Solver *solver;
    Map by_object;
    Map footprints;          // `may`, by event
    Term *byte;              // that those are about
    const Event *wild_write; // the first through a pointer that is not known
};

static History *history_of(Histories *histories, const Object *object)
{
    Arena *arena = histories->solver->terms->arena;
    History *history = map_get(&histories->by_object, object);
    if (!history)
        map_put(arena, &histories->by_object, object, history = ARENA_NEW(arena, History));
    return history;
}

// A pointer that the entry is given points to nothing that the entry allocates.
static bool may_write_anywhere(const Event *event)
{
    const Object *object = event->region.object;
    return event->writes && object && object->space == SPACE_UNKNOWN && object->exists->depends & ~SYMBOL_OPEN;
}

Histories *histories_of(Solver *solver, const Trace *trace)
{
    Terms *terms = solver->terms;
    Histories *histories = ARENA_NEW(terms->arena, Histories);
    *histories =
        (Histories){.solver = solver, .byte = term_variable(terms, SYMBOL_OPEN, (Interval){0, INT64_MAX}, NULL)};
    for (const Event *event = trace->events; event < trace->events + trace->count; event++) {
        const Object *object = event->region.object;
        if (!histories->wild_write && may_write_anywhere(event))
            histories->wild_write = event;
        if (!object || object->space > SPACE_GLOBAL)
            continue;
        if (event->kind == EVENT_ALLOCATION && object->space != SPACE_HOST)
            history_of(histories, object)->allocation = event;
        else if (event->writes && !event->reads)
            LIST_PUSH(terms->arena, history_of(histories, object)->writes, event);
    }
    return histories;
}

static Term *may_write(Histories *histories, const Event *write, Term *byte)
{
    Terms *terms = histories->solver->terms;
    Term *may = map_get(&histories->footprints, write);
    if (!may) {
        may = footprint_of(histories->solver, write, 0, histories->byte).may;
        map_put(terms->arena, &histories->footprints, write, may);
    }
    return term_replace(terms, may, histories->byte, byte);
}

static size_t common_loops(const Event *a, const Event *b)
{
    size_t count = 0;
    while (count < a->iteration_count && count < b->iteration_count && a->iterations[count] == b->iterations[count] &&
           !term_is_constant(a->iterations[count]))
        count++;
    return count;
}

static bool is_plain_copy(const Event *write, const Event *read)
{
    return write->kind == EVENT_TRANSFER && write->other.object && write->size.bits == write->region.bytes &&
           write->other.bytes == write->region.bytes && common_loops(write, read) == write->iteration_count;
}

typedef struct {
    Histories *histories;
    Unwritten *result;
    size_t writes_left;
    bool follows_copies, has_other_bytes; // the read may find bytes that no copy brought, too
    bool allows_filter, has_any_write, rests_on_filter, was_cut;
} Search;

static Term *in_first_rounds(Terms *terms, const Event *read, size_t loops)
{
    Term *condition = terms->one;
    for (size_t i = 0; i < loops; i++)
        condition = term_and(terms, condition, term_not(terms, read->iterations[i]));
    return condition;
}

// Writes further down a loop come before the read in all rounds but the first. A kernel whose threads wait for one
// another may run its parts in any order.
static Term *before_later_writes(Search *search, const History *history, const Event *read, const Object *object,
                                 Term *byte)
{
    Terms *terms = search->histories->solver->terms;
    Term *condition = terms->one;
    size_t loops = object->has_unseen_writes ? read->iteration_count : 0;
    const Event *wild = search->histories->wild_write;
    if (wild && common_loops(wild, read) > loops)
        loops = common_loops(wild, read);
    for (size_t i = history->writes.count; i-- && history->writes.items[i] > read;) {
        const Event *write = history->writes.items[i];
        const bool is_same_launch = read->on_device && write->launch == read->launch;
        search->has_any_write |= is_same_launch && !is_update_in_parts(read, write);
        const bool is_unordered = is_same_launch && launch_waits_unseen(read->launch);
        if (!is_unordered && !common_loops(write, read))
            continue;
        condition = term_and(
            terms, condition,
            term_or(terms, is_unordered ? terms->zero : in_first_rounds(terms, read, common_loops(write, read)),
                    term_not(terms, may_write(search->histories, write, byte))));
    }
    return term_and(terms, condition, in_first_rounds(terms, read, loops));
}

// A kernel that marks or keeps only the elements which pass a test is there because some do not, and one that raises a
// flag because it may stay down.
static bool is_filter(Search *search, const Event *write)
{
    Histories *histories = search->histories;
    Terms *terms = histories->solver->terms;
    if (!write->on_device || write->is_atomic || !write->stored || !(write->thread_path->depends & SYMBOL_DATA) ||
        write->iteration_count > write->launch->outer_iterations + 1 ||
        (write->launch->outer_iterations && !term_is_constant(write->iterations[0])))
        return false;
    Term *test =
        term_without(terms, write->thread_path,
                     term_without(terms, write->thread_path, terms->one, SYMBOL_ANY & ~SYMBOL_DATA), SYMBOL_ANY);
    const bool is_mark = term_is_constant(write->stored);
    if (!(is_mark || (write->stored->kind == TERM_SYMBOL && term_mentions(terms, test, write->stored))) ||
        !(test->depends & SYMBOL_THREAD) || !term_is_false(eliminate_for_all(terms, test, SYMBOL_DATA)))
        return false;
    return write->region.offset->depends & SYMBOL_THREAD
               ? footprint_of(histories->solver, write, 0, histories->byte).is_unique
               : is_mark && term_is_constant(write->region.offset);
}

static Term *is_unwritten(Search *search, const Event *read, const Region *region, Term *byte, size_t copies);

static Term *through_copy(Search *search, const Event *copy, Term *byte, size_t copies)
{
    Terms *terms = search->histories->solver->terms;
    Term *distance = term_sub(terms, byte, copy->region.offset);
    Term *source = is_unwritten(search, copy, &copy->other, term_add(terms, copy->other.offset, distance), copies + 1);
    if (!term_is_false(source))
        search->result->copy = copy;
    return term_all(
        terms, (Term *[]){source, term_le(terms, terms->zero, distance), term_lt(terms, distance, copy->region.bytes)},
        3);
}

static Term *is_unwritten(Search *search, const Event *read, const Region *region, Term *byte, size_t copies)
{
    Histories *histories = search->histories;
    Terms *terms = histories->solver->terms;
    const Object *object = region->object;
    const History *history = map_get(&histories->by_object, object);
    const bool is_read_back = read->kind == EVENT_READ_BACK;
    if (!history || (histories->wild_write && histories->wild_write < read) ||
        (!is_read_back && (!history->allocation || region->has_unseen_writes || object->has_escaped)))
        return terms->zero;
    Term *untouched = is_read_back ? terms->one : before_later_writes(search, history, read, object, byte),
         *copied = terms->zero;
    const Event *latest = NULL;
    for (size_t i = history->writes.count; i-- && !term_is_false(untouched);) {
        const Event *write = history->writes.items[i];
        if (write >= read)
            continue;
        if (!search->writes_left--) {
            search->writes_left = 0;
            search->was_cut = true;
            return copied;
        }
        if (search->follows_copies && copies < MAX_COPIES && is_plain_copy(write, read) && term_is_false(copied))
            copied = term_all(terms,
                              (Term *[]){untouched, through_copy(search, write, byte, copies),
                                         term_without(terms, write->path, read->path, SYMBOL_ANY)},
                              3);
        if (is_read_back)
            return copied;
        const bool may_skip = history->writes.count == 1 && search->allows_filter && is_filter(search, write);
        search->rests_on_filter |= may_skip;
        Term *may = may_skip ? terms->zero : may_write(histories, write, byte);
        search->has_any_write |= term_is_false(copied);
        latest = latest ? latest : write;
        untouched = term_and(terms, untouched, term_not(terms, may));
    }
    search->has_other_bytes |= !copies && !term_is_false(copied) && !term_is_false(untouched);
    if (!term_is_false(copied))
        return copied;
    untouched = term_and(terms, untouched,
                         term_and(terms, term_le(terms, terms->zero, byte), term_lt(terms, byte, object->size)));
    if (!term_is_false(untouched))
        *search->result = (Unwritten){.origin = object, .write = latest, .byte = byte};
    return untouched;
}

// A table of counters is there for every value that its index can take.
static bool is_counted_by_data(const Event *read)
{
    const Region *region = &read->region;
    return read->writes && region->offset->depends & SYMBOL_DATA && region->object->size &&
           interval_within(region->offset->range, (Interval){0, region->object->size->range.low - 1});
}

// Of a struct, the members that are set may be the only ones that are used.
static Term *value_is_unwritten(Search *search, const Event *read)
{
    Terms *terms = search->histories->solver->terms;
    const Region *region = &read->region;
    if (!term_is_constant(region->bytes) || region->bytes->constant > (Wide)WORD_BYTES * MAX_WORDS)
        return terms->zero;
    const bool is_scalar = read->site.node->op == IR_LOAD || read->site.node->op == IR_UPDATE;
    Term *fault = terms->one;
    for (Wide at = is_scalar ? 0 : (region->bytes->constant - 1) / WORD_BYTES * WORD_BYTES;
         at >= 0 && !term_is_false(fault); at -= WORD_BYTES)
        fault = term_and(terms, fault, is_unwritten(search, read, region, term_plus(terms, region->offset, at), 0));
    return fault;
}

// A matrix may have gaps, but it starts and ends with an element.
static Term *operand_is_unwritten(Search *search, const Event *read)
{
    Terms *terms = search->histories->solver->terms;
    const Region *region = &read->region;
    Term *last = term_plus(terms, term_add(terms, region->offset, region->bytes), -1);
    Term *first_is = read->side == SIDE_DEVICE ? is_unwritten(search, read, region, region->offset, 0) : terms->zero;
    return read->side != SIDE_DEVICE || term_is_true(first_is) ? first_is : is_unwritten(search, read, region, last, 0);
}

static Search start_search(Histories *histories, const Event *read, Unwritten *result, bool follows_copies)
{
    Terms *terms = histories->solver->terms;
    const Term *path = read->on_device ? read->thread_path : path_of_whole_loops(terms, read->path);
    return (Search){histories, result, budget_of(terms, BUDGET_WRITES_SEARCHED), follows_copies,
                    .allows_filter = !(path->depends & SYMBOL_DATA) &&
                                     !(read->region.offset->depends & (SYMBOL_DATA | SYMBOL_UNKNOWN))};
}

static void add_question(const Search *search, const Event *read, Term *fault, UnwrittenList *list)
{
    Unwritten *result = search->result;
    list->was_cut |= search->was_cut;
    result->fault = fault;
    result->rests_on_filter = search->rests_on_filter;
    result->kind = search->rests_on_filter ? FAULT_FILTERED_OUT
                   : !search->has_any_write || (is_counted_by_data(read) && !(read->path->depends & SYMBOL_DATA))
                       ? FAULT_NEVER_WRITTEN
                       : FAULT_UNWRITTEN;
    if (!term_is_false(fault))
        LIST_PUSH(search->histories->solver->terms->arena, list->questions, *result);
}

// Returns whether it is worth asking again without the copies.
static bool add_whole(Histories *histories, const Event *read, bool follows_copies, UnwrittenList *list)
{
    Terms *terms = histories->solver->terms;
    Unwritten result = {0};
    Search search = start_search(histories, read, &result, follows_copies);
    Term *fault = read->operand ? operand_is_unwritten(&search, read) : value_is_unwritten(&search, read);
    if (!term_is_false(fault))
        fault = term_and(terms, fault, read_is_used(terms, read, search.rests_on_filter));
    add_question(&search, read, fault, list);
    return search.has_other_bytes;
}

// The size of the narrowest write, when a kernel copies a struct that is written member by member; else 0.
static Wide member_bytes(Histories *histories, const Event *read)
{
    const History *history = map_get(&histories->by_object, read->region.object);
    const Wide whole = read->region.bytes->range.high;
    if (!history || !read->on_device || read->site.node->op != IR_COPY)
        return 0;
    Wide narrowest = whole;
    for (size_t i = 0; i < history->writes.count; i++)
        narrowest = wide_min(narrowest, history->writes.items[i]->region.bytes->range.high);
    return narrowest < whole && whole <= narrowest * MAX_WORDS ? narrowest : 0;
}

static void add_members(Histories *histories, const Event *read, UnwrittenList *list)
{
    Terms *terms = histories->solver->terms;
    const Wide step = member_bytes(histories, read);
    for (Wide at = 0; step && at < read->region.bytes->range.low; at += step) {
        Unwritten result = {0};
        Search search = start_search(histories, read, &result, false);
        Term *offset = term_plus(terms, read->region.offset, at);
        search.allows_filter = false;
        Term *fault = is_unwritten(&search, read, &read->region, offset, 0);
        result.is_member = true;
        if (!term_is_false(fault) && !solver_refutes_at_a_glance(histories->solver, read->path, fault))
            add_question(&search, read, term_and(terms, fault, member_is_used(terms, read, offset)), list);
    }
}

UnwrittenList unwritten_at(Histories *histories, const Event *read)
{
    UnwrittenList list = {0};
    if (!read->region.object || read->region.object->space > SPACE_GLOBAL)
        return list;
    if (add_whole(histories, read, true, &list))
        add_whole(histories, read, false, &list);
    add_members(histories, read, &list);
    return list;
}
