#include "engine/judge/intent.h"

#include "engine/judge/eliminate.h"
#include "engine/judge/uses.h"
#include "engine/memory/object.h"

enum { INDICES = SYMBOL_THREAD | SYMBOL_BLOCK | SYMBOL_ITERATION, MAX_NEARBY_EVENTS = 16 };

bool access_is_global(const Event *access)
{
    const Object *object = access->region.object;
    if (!object || object->storage->stands_for_many || access->region.is_guess || object->storage->is_wild ||
        access_is_guessed(access) || access->is_atomic != access_is_atomic(access) ||
        !term_is_constant(access->region.bytes))
        return false;
    return object->space == SPACE_GLOBAL || object->space == SPACE_MANAGED || object->space == SPACE_PINNED ||
           (object->space == SPACE_UNKNOWN &&
            !(object->exists->depends & (SYMBOL_THREAD | SYMBOL_BLOCK | SYMBOL_ITERATION)));
}

static const Event *past_events(const Event *event)
{
    return event->launch->events + event->launch->event_count;
}

static bool is_volatile(const Event *event)
{
    return event->site.node->flags & IR_VOLATILE;
}

// A stale look at a value before an atomic update of it does no harm.
static bool is_peek(const Event *read)
{
    for (const Event *later = read; later < past_events(read) && later < read + MAX_NEARBY_EVENTS; later++)
        if (later->is_atomic && later->region.object == read->region.object &&
            later->region.offset == read->region.offset)
            return !read->writes;
    return false;
}

static Term *after_first_round(Terms *terms, const Symbol *sum)
{
    Bindings start = {0};
    const TermList lost = term_symbols(terms, sum->next, SYMBOL_UNKNOWN);
    for (size_t i = 0; i < lost.count; i++)
        if (lost.items[i]->symbol->is_placeholder)
            LIST_PUSH(terms->arena, start, (Binding){lost.items[i], terms->zero});
    LIST_PUSH(terms->arena, start, (Binding){sum->round, terms->zero});
    return term_substitute(terms, sum->next, start.items, start.count);
}

Term *stored_for_comparing(Terms *terms, const Event *store)
{
    if (!store->stored || store->reads || store->region.object->space == SPACE_SHARED)
        return store->stored;
    const TermList data = term_symbols(terms, store->stored, SYMBOL_DATA);
    Bindings sums = {0};
    for (size_t i = 0; i < data.count; i++)
        if (data.items[i]->symbol->next)
            LIST_PUSH(terms->arena, sums, (Binding){data.items[i], after_first_round(terms, data.items[i]->symbol)});
    return sums.count ? term_substitute(terms, store->stored, sums.items, sums.count) : store->stored;
}

// A value that a loop has worked out is a function of the thread's index, whether or not it differs between threads.
static bool is_traceable(Terms *terms, Term *stored)
{
    const TermList data = stored ? term_symbols(terms, stored, SYMBOL_DATA) : (TermList){0};
    for (size_t i = 0; i < data.count; i++)
        for (size_t j = 0; j < data.items[i]->count; j++) {
            const Term *operand = data.items[i]->operands[j];
            if (operand->kind == TERM_SYMBOL && !operand->count && operand->depends & (j ? SYMBOL_THREAD : INDICES))
                return false;
        }
    return stored;
}

// A lock, a spin on a flag or a library's barrier, before the second access or in a loop with it.
static bool may_be_ordered(const Event *second)
{
    const size_t outer = second->launch->outer_iterations;
    for (const Event *event = second->launch->events; event < past_events(second); event++)
        if (event->kind == EVENT_EXCHANGE && event->spans_blocks &&
            (event < second || (event->iteration_count > outer && second->iteration_count > outer &&
                                event->iterations[outer] == second->iterations[outer])))
            return true;
    return false;
}

// Else all blocks may work out the same from the same input.
static bool reads_by_block(const Event *store)
{
    for (const Event *event = store->launch->events; event < store; event++)
        if (event->reads && event->region.offset->depends & SYMBOL_BLOCK && access_is_global(event))
            return true;
    return false;
}

// Only some members of a struct that is copied may be used.
static bool copies_more(const Event *read, const Event *write)
{
    return !read->writes && read->site.node->op == IR_COPY &&
           write->region.bytes->constant < read->region.bytes->constant;
}

bool is_unfenced_handover(const Event *first, const Event *second)
{
    if (first->launch->may_fence || !first->launch->is_complete || first->reads || first->is_atomic || second->writes ||
        (first->thread_path->depends | first->region.offset->depends | second->region.offset->depends) &
            (SYMBOL_DATA | SYMBOL_UNKNOWN))
        return false;
    for (const Event *signal = first + 1; signal < second; signal++)
        if (signal->writes && signal->region.object != first->region.object && access_is_global(signal) &&
            (signal->is_atomic || is_volatile(signal)) && (signal->loaded || may_be_ordered(second)))
            return true;
    return false;
}

// What only a signal's value decides is neither a thread's own datum nor known.
Term *path_once_signalled(Terms *terms, Term *path)
{
    TermList kept = {0};
    for (size_t i = 0; i < term_conjunct_count(path); i++) {
        Term *conjunct = term_conjunct(path, i);
        if (!(conjunct->depends & SYMBOL_UNKNOWN) &&
            (!(conjunct->depends & SYMBOL_DATA) || conjunct->depends & SYMBOL_THREAD))
            LIST_PUSH(terms->arena, kept, conjunct);
    }
    return term_all(terms, kept.items, kept.count);
}

// Threads that take their index from a counter without an atomic have their race at the counter.
static bool follows_plain_counter(Terms *terms, const Event *access)
{
    const TermList data = term_symbols(terms, access->region.offset, SYMBOL_DATA);
    for (size_t i = 0; i < data.count; i++)
        for (const Event *event = access->launch->events;
             event < past_events(access) && !(data.items[i]->depends & INDICES); event++)
            if (event->writes && event->region.object == data.items[i]->symbol->holder && access_is_global(event))
                return true;
    return false;
}

bool conflict_is_intended(Terms *terms, const Event *first, const Event *second, bool across_blocks)
{
    if (across_blocks && is_unfenced_handover(first, second))
        return false;
    if (may_be_ordered(second) || follows_plain_counter(terms, second))
        return true;
    if (first->is_atomic && second->is_atomic)
        return !across_blocks || !(first->is_of_block || second->is_of_block);
    const bool is_update = first == second && first->reads;
    if (!is_update && (is_volatile(first) || first->is_atomic) && (is_volatile(second) || second->is_atomic))
        return true;
    if (!first->reads && !second->reads)
        return (across_blocks && !reads_by_block(first) && first->stored && first->stored->depends & SYMBOL_DATA) ||
               !is_traceable(terms, stored_for_comparing(terms, first)) ||
               !is_traceable(terms, stored_for_comparing(terms, second));
    return (first->is_atomic && is_peek(second)) || (second->is_atomic && is_peek(first)) ||
           copies_more(first, second) || copies_more(second, first);
}

// An atomic's result may have reached the test of data through shared memory.
static bool may_follow_election(const Event *second)
{
    for (const Event *event = second->launch->events; event < second; event++)
        if (event->is_atomic && event->loaded)
            return true;
    return false;
}

// The condition that a thread reads its index from further along a table than the buffer has elements. Then two
// indices are equal, whatever they are. False when the address is not one datum.
static Term *outnumbers_elements(Terms *terms, const Event *access, Term *offset, Term **datum)
{
    const TermList data = term_symbols(terms, offset, SYMBOL_DATA);
    const Object *object = access->region.object;
    if (data.count != 1 || !data.items[0]->count || !object->size || term_has_bare_index(terms, offset))
        return terms->zero;
    *datum = data.items[0];
    Term *place = (*datum)->operands[0];
    Wide step = place->kind != TERM_SUM;
    for (size_t i = 0; place->kind == TERM_SUM && i < place->count; i++)
        step = wide_gcd(step, place->coefficients[i]);
    Term *position = term_div(terms, term_plus(terms, place, place->kind == TERM_SUM ? -place->constant : 0),
                              term_constant(terms, step));
    Term *elements = term_min(
        terms, term_div(terms, object->size, access->region.bytes),
        term_plus(terms,
                  term_div(terms, term_constant(terms, offset->range.high - offset->range.low), access->region.bytes),
                  1));
    return term_le(terms, elements, position);
}

// Whether a thread's guards only keep its indices below something, so that all the threads before it pass them too.
static bool admits_earlier_threads(Term *path)
{
    for (size_t i = 0; i < term_conjunct_count(path); i++) {
        const Term *test = term_conjunct(path, i);
        if (!(test->depends & (SYMBOL_THREAD | SYMBOL_BLOCK)))
            continue;
        const Term *sum = test->kind == TERM_AT_MOST_ZERO ? test->operands[0] : NULL;
        if (!sum || sum->kind != TERM_SUM || test->depends & (SYMBOL_DATA | SYMBOL_UNKNOWN))
            return false;
        for (size_t j = 0; j < sum->count; j++)
            if (sum->operands[j]->depends & (SYMBOL_THREAD | SYMBOL_BLOCK) &&
                (sum->operands[j]->kind != TERM_SYMBOL || sum->coefficients[j] < 0))
                return false;
    }
    return true;
}

// More threads than elements meet, however each works out its index. The witness has them pick the first.
static bool add_crowding(Terms *terms, const Pairing *pairing, Term **fault)
{
    const Event *second = pairing->second;
    Term *size = second->region.object->size;
    if (!size || pairing->first->path != second->path || !admits_earlier_threads(second->thread_path))
        return false;
    const TermList hidden = term_symbols(terms, term_add(terms, pairing->first->region.offset, pairing->other_offset),
                                         SYMBOL_DATA | SYMBOL_UNKNOWN);
    Bindings zeros = {0};
    for (size_t i = 0; i < hidden.count; i++) {
        if (hidden.items[i]->symbol->table || hidden.items[i]->symbol->cursor || hidden.items[i]->range.low > 0)
            return false;
        LIST_PUSH(terms->arena, zeros, (Binding){hidden.items[i], terms->zero});
    }
    *fault = term_and(terms, term_substitute(terms, *fault, zeros.items, zeros.count),
                      term_le(terms, term_div(terms, size, second->region.bytes), pairing->other_place));
    return true;
}

FaultKind conflict_kind(Terms *terms, const Pairing *pairing, Term **fault)
{
    const Event *first = pairing->first, *second = pairing->second, *write = first->writes ? first : second;
    const bool updates =
        (first->reads || second->reads) && !(write->stored && term_is_constant(write->stored) && !write->reads);
    const unsigned apart = term_sub(terms, first->region.offset, pairing->other_offset)->depends;
    const bool has_data = apart & SYMBOL_DATA, is_one_update = updates && first->region.offset == second->region.offset;
    Term *whatever_data = eliminate_for_all(terms, pairing->other_path, SYMBOL_DATA);
    if (apart & SYMBOL_UNKNOWN && is_one_update && add_crowding(terms, pairing, fault))
        return FAULT_SCATTER_RACE;
    if (has_data) {
        Term *datum = NULL;
        Term *must_repeat =
            is_one_update ? outnumbers_elements(terms, second, pairing->other_offset, &datum) : terms->zero;
        if (term_is_false(must_repeat)) {
            if (is_one_update)
                add_crowding(terms, pairing, fault);
            return FAULT_SCATTER_RACE;
        }
        *fault = term_all(terms, (Term *[]){*fault, must_repeat, whatever_data, term_not(terms, datum)}, 4);
        return FAULT_ELECTED_RACE;
    }
    const unsigned scope = pairing->across_blocks ? SYMBOL_BLOCK : SYMBOL_THREAD;
    const bool is_unguarded = (first->reads || second->reads) && !(write->thread_path->depends & SYMBOL_DATA);
    const bool is_update = first->reads && second->writes && is_update_in_parts(first, second) && updates;
    if ((updates || is_unguarded) && first->region.offset == second->region.offset &&
        (is_update || !(first->region.offset->depends & scope)) && !may_follow_election(second))
        return FAULT_RACE;
    *fault = term_and(terms, *fault, whatever_data);
    return FAULT_ELECTED_RACE;
}
