#include "engine/judge/uses.h"

#include "engine/term/real.h"
#include "engine/term/walk.h"

#include <string.h>

enum { MAX_LATER_EVENTS = 200, MAX_CHOICES = 4 };

static bool is_in_buffer(const Event *event)
{
    const Object *object = event->region.object;
    return object && object->space != SPACE_LOCAL && object->space != SPACE_SHARED;
}

// The term with each product of a number and zero as zero.
static Term *without_zeroed(Terms *terms, Term *term)
{
    TermList operations = {0};
    Bindings zeroed = {0};
    term_collect(terms, term, TERM_REAL, SYMBOL_DATA, &operations);
    for (size_t i = 0; i < operations.count; i++) {
        Term *product = operations.items[i];
        if ((product->constant & ~REAL_SINGLE) == REAL_MUL &&
            (term_is_false(product->operands[0]) || term_is_false(product->operands[1])))
            LIST_PUSH(terms->arena, zeroed, (Binding){product, terms->zero});
    }
    return term_substitute(terms, term, zeroed.items, zeroed.count);
}

// When the term, which may be a choice, rests on the value.
static Term *rests_on(Terms *terms, Term *term, Term *value, size_t depth)
{
    if (!term_mentions(terms, term, value))
        return terms->zero;
    if (term == value || term->kind != TERM_CHOICE || depth == MAX_CHOICES ||
        term->operands[0]->depends & ~SYMBOLS_KNOWN)
        return terms->one;
    Term *then = rests_on(terms, term->operands[1], value, depth + 1);
    return term_choice(terms, term->operands[0], then, rests_on(terms, term->operands[2], value, depth + 1));
}

// Of other data than the value.
static bool has_test_of_data(Terms *terms, Term *term, Term *value)
{
    TermList choices = {0};
    if (term)
        term_collect(terms, term, TERM_CHOICE, SYMBOL_DATA, &choices);
    for (size_t i = 0; i < choices.count; i++)
        if (choices.items[i]->operands[0]->depends & SYMBOL_DATA &&
            !term_mentions(terms, choices.items[i]->operands[0], value))
            return true;
    return false;
}

static Term *matters_to(Terms *terms, const Event *later, Term *value)
{
    if (later->region.offset && term_mentions(terms, later->region.offset, value))
        return terms->one;
    const bool is_copy = later->stored == value && is_in_buffer(later) && !later->is_atomic;
    return later->stored && !is_copy && term_mentions(terms, later->stored, value)
               ? rests_on(terms, without_zeroed(terms, later->stored), value, 0)
               : terms->zero;
}

static Term *value_is_used(Terms *terms, const Event *read, Term *value, bool whatever_data)
{
    const Event *past = read->launch->events + read->launch->event_count;
    Term *used = terms->zero;
    bool is_in_sight = false;
    for (const Event *later = read + 1; later < past; later++) {
        if (later > read + MAX_LATER_EVENTS || term_mentions(terms, later->thread_path, value))
            return terms->one;
        Term *matters = matters_to(terms, later, value);
        is_in_sight |= !term_is_false(matters) || (later->stored && term_mentions(terms, later->stored, value));
        if (term_is_false(matters))
            continue;
        Term *way = term_without(terms, later->thread_path, read->thread_path,
                                 whatever_data ? SYMBOL_ANY : SYMBOLS_KNOWN | SYMBOL_OPEN);
        if (!(way->depends & SYMBOL_DATA) && !(whatever_data && has_test_of_data(terms, later->stored, value)))
            used = term_or(terms, used, term_and(terms, matters, way));
    }
    return is_in_sight ? used : terms->one;
}

Term *read_is_used(Terms *terms, const Event *read, bool whatever_data)
{
    if (read->site.node->op == IR_COPY && read->on_device)
        return read + 1 < read->launch->events + read->launch->event_count && read[1].site.node == read->site.node &&
                       is_in_buffer(&read[1])
                   ? terms->zero
                   : terms->one;
    Term *value = read->loaded;
    if (!value || term_is_constant(value) || read->is_atomic || (!read->on_device && !read->writes))
        return terms->one;
    if (read->writes)
        return !read->stored || term_mentions(terms, without_zeroed(terms, read->stored), value) ? terms->one
                                                                                                 : terms->zero;
    return value_is_used(terms, read, value, whatever_data);
}

Term *member_is_used(Terms *terms, const Event *read, Term *offset)
{
    const Event *past = read->launch->events + read->launch->event_count;
    for (const Event *later = read + 1; later < past && later <= read + MAX_LATER_EVENTS; later++) {
        TermList data = {0};
        Term *const parts[] = {later->stored, later->region.offset, later->thread_path};
        for (size_t i = 0; i < COUNT(parts); i++)
            if (parts[i])
                term_collect(terms, parts[i], TERM_SYMBOL, SYMBOL_DATA, &data);
        for (size_t i = 0; i < data.count; i++)
            if (data.items[i]->symbol->holder == read->region.object && data.items[i]->operands[0] == offset)
                return value_is_used(terms, read, data.items[i], true);
    }
    return terms->zero;
}

static bool mentions(Terms *terms, Term *term, Term *value)
{
    return term && term_mentions(terms, term, value);
}

// When no bound that is common to all threads takes the place of the thread's own index.
static Term *is_unclamped(Terms *terms, Term *offset)
{
    TermList clamps = {0};
    Term *is_own = terms->one;
    term_collect(terms, offset, TERM_MIN, SYMBOL_THREAD, &clamps);
    term_collect(terms, offset, TERM_MAX, SYMBOL_THREAD, &clamps);
    for (size_t i = 0; i < clamps.count; i++) {
        Term *const *sides = clamps.items[i]->operands;
        for (size_t side = 0; side < 2; side++)
            if (!(sides[1 - side]->depends & SYMBOL_THREAD))
                is_own = term_and(terms, is_own, term_eq(terms, clamps.items[i], sides[side]));
    }
    return is_own;
}

Term *read_is_kept(Terms *terms, const Event *read)
{
    Term *value = read->loaded, *kept = terms->zero;
    if (read->writes || !value || value->kind != TERM_SYMBOL)
        return terms->one;
    for (const Event *later = read + 1; later < read->launch->events + read->launch->event_count; later++) {
        if (mentions(terms, later->thread_path, value))
            return terms->one;
        if (later > read + MAX_LATER_EVENTS)
            return is_unclamped(terms, read->region.offset);
        const bool is_own = later->region.object && later->region.object->space == SPACE_LOCAL;
        if (!mentions(terms, later->region.offset, value) && (is_own || !mentions(terms, later->stored, value)))
            continue;
        if (later->iteration_count != read->iteration_count ||
            (read->iteration_count &&
             later->iterations[read->iteration_count - 1] != read->iterations[read->iteration_count - 1]))
            return is_unclamped(terms, read->region.offset);
        kept = term_or(terms, kept, term_without(terms, later->thread_path, read->thread_path, SYMBOLS_KNOWN));
    }
    return term_is_false(kept) ? is_unclamped(terms, read->region.offset) : kept;
}

Term *path_of_whole_loops(Terms *terms, Term *path)
{
    TermList kept = {0};
    if (!(path->depends & (SYMBOL_DATA | SYMBOL_UNKNOWN)))
        return path;
    for (size_t i = 0; i < term_conjunct_count(path); i++) {
        Term *conjunct = term_conjunct(path, i);
        const TermList hidden = term_symbols(terms, conjunct, SYMBOL_DATA | SYMBOL_UNKNOWN);
        if (hidden.count != 1 || !hidden.items[0]->symbol->is_trip_count || !term_has_bare_index(terms, conjunct))
            LIST_PUSH(terms->arena, kept, conjunct);
    }
    return term_all(terms, kept.items, kept.count);
}

bool access_is_atomic(const Event *access)
{
    const IrNode *callee =
        access->is_atomic && access->site.node->op == IR_CALL ? access->site.node->operands[0] : NULL;
    return access->is_atomic && !(callee && callee->text && !strncmp(callee->text, "__cuvet_", strlen("__cuvet_")));
}

bool access_is_system_atomic(const Event *access)
{
    return access->is_atomic && access->site.node->op == IR_CALL && access->site.node->operands[0]->text &&
           strstr(access->site.node->operands[0]->text, "_system");
}

bool access_is_guessed(const Event *access)
{
    return access->kind == EVENT_ACCESS && access->site.node->op == IR_TOUCH && access->is_atomic;
}

bool is_update_in_parts(const Event *read, const Event *write)
{
    return read->region.offset == write->region.offset && read->path == write->path;
}

bool launch_waits_unseen(const Launch *launch)
{
    for (const Event *event = launch->events; event < launch->events + launch->event_count; event++)
        if (event->kind == EVENT_EXCHANGE && event->spans_blocks)
            return true;
    return false;
}
