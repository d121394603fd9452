#include "checks/check.h"
#include "checks/fixes/fixes.h"

enum { EDGE_BYTES = 256, SOME_SIZE = 7, MOST_ELEMENTS = 1 << 30 };

// The kernel's one parameter that holds the number of elements, or NULL.
static const Argument *count_parameter(Pass *pass, const Launch *launch, Term *size, int64_t element_bytes)
{
    const Argument *found = NULL;
    for (size_t i = 0; i < launch->arguments.count; i++) {
        const Argument *argument = &launch->arguments.items[i];
        if (!argument->parameter->name || argument->object ||
            term_times(pass_terms(pass), argument->value.bits, element_bytes) != size)
            continue;
        if (found)
            return NULL;
        found = argument;
    }
    return found;
}

// One element for each thread, and a grid that was rounded up.
static bool advise_guard(Pass *pass, const Event *event)
{
    Terms *terms = pass_terms(pass);
    const Launch *launch = event->launch;
    const IrNode *subscript = region_subscript(&event->region);
    Term *position = term_add(terms, term_mul(terms, launch->block_index[0], launch->block[0].bits), launch->thread[0]);
    if (!subscript || event->region.offset != term_times(terms, position, subscript->number))
        return false;
    const Argument *count = count_parameter(pass, launch, event->region.object->size, subscript->number);
    const char *index = pass_spelling(pass, subscript->operands[1], NULL);
    if (!index || !count || event->site.call->function != launch->kernel)
        return false;
    Term *tests = term_without(terms, event->thread_path, launch->in_grid, SYMBOL_ANY);
    pass_advise(pass,
                term_mentions(terms, tests, launch->thread[0])
                    ? "the guard lets too many threads through: test '%s < %s'"
                    : "guard the access with 'if (%s < %s)'",
                index, count->parameter->name);
    fix_with_guard(pass, event, count);
    return true;
}

// A count of elements where bytes were meant.
static bool advise_bytes(Pass *pass, const Event *event)
{
    const Object *object = event->region.object;
    if (!object->size_node || !object->element || object->element_bytes < 2 ||
        object->size_argument.marks->size_of.node || !count_parameter(pass, event->launch, object->size, 1))
        return false;
    pass_advise(pass, "the allocation counts elements, not bytes: multiply it by sizeof(%s)", object->element->text);
    pass_also_about(pass, subject_of(ABOUT_SIZE, object));
    fix_count_of_bytes(pass, object);
    return true;
}

static Term *without_wraps(Term *term)
{
    return term->kind == TERM_WRAP ? without_wraps(term->operands[0]) : term;
}

// For positive sizes.
static Term *grid_with(Terms *terms, Term *grid, Term *quotient, int blocks)
{
    const TermList sizes = term_symbols(terms, grid, SYMBOL_OPEN);
    Bindings values = {0};
    LIST_PUSH(terms->arena, values, (Binding){quotient, term_constant(terms, blocks)});
    for (size_t i = 0; i < sizes.count; i++)
        LIST_PUSH(terms->arena, values,
                  (Binding){sizes.items[i], term_constant(terms, interval_clamp(SOME_SIZE, sizes.items[i]->range))});
    return term_substitute(terms, grid, values.items, values.count);
}

// For a grid of (count + share - 1) / share blocks, or of count / share + 1; false for any other.
static bool read_rounding(Terms *terms, Term *grid, Term **count, Term **share)
{
    TermList quotients = {0};
    term_collect(terms, grid, TERM_DIV, SYMBOL_OPEN, &quotients);
    for (size_t i = quotients.count; i--;) {
        Term *quotient = quotients.items[i], *dividend = without_wraps(quotient->operands[0]);
        Term *added = grid_with(terms, grid, quotient, 0);
        *share = quotient->operands[1];
        *count = added == terms->one ? dividend : term_plus(terms, term_sub(terms, dividend, *share), 1);
        const bool is_plain =
            (*count)->kind != TERM_SUM || (!(*count)->constant && !term_mentions(terms, *count, *share));
        if ((added == terms->zero || added == terms->one) && is_plain &&
            grid_with(terms, grid, quotient, 1) == term_plus(terms, added, 1))
            return true;
    }
    return false;
}

// The index of the threads that divide a block's share among them, each starting at its own number or later.
static Term *sharing_thread(const Launch *launch, size_t axis, const Term *share)
{
    for (size_t i = 0; i < 3; i++)
        if (launch->block[(axis + i) % 3].bits == share)
            return launch->thread[(axis + i) % 3];
    const Term *threads = launch->block[axis].bits;
    const bool divides = term_is_constant(share) && term_is_constant(threads) && threads->constant > 0 &&
                         share->constant % threads->constant == 0;
    return divides ? launch->thread[axis] : NULL;
}

// With no size in view, a grid that was rounded up still says how many elements its launcher has in mind. A caller may
// pad its buffer or pass only multiples, so the fault is latent.
static void check_surplus(Pass *pass, const Event *event)
{
    Terms *terms = pass_terms(pass);
    const Launch *launch = event->launch;
    TermList clamps = {0};
    term_collect(terms, event->region.offset, TERM_MIN, SYMBOL_BLOCK, &clamps);
    for (size_t axis = 0; axis < 3 && !clamps.count; axis++) {
        Term *count, *share, *block = launch->block_index[axis];
        if (!term_mentions(terms, event->region.offset, block) ||
            !read_rounding(terms, launch->grid[axis].bits, &count, &share))
            continue;
        Term *thread = sharing_thread(launch, axis, share);
        if (!thread || !term_mentions(terms, event->region.offset, thread))
            continue;
        Term *position = term_add(terms, term_mul(terms, block, share), thread);
        Term *is_surplus =
            term_and(terms, term_le(terms, count, position), term_within(terms, count, (Interval){1, MOST_ELEMENTS}));
        const Witness *found = pass_witness(pass, event, is_surplus, FAULT_SURPLUS_THREAD);
        if (!found)
            continue;
        pass_report(pass, event, found, event->site.at, subject_at(ABOUT_EXTENT, launch->kernel->at, 0),
                    "%s %s '%s' for element %" PRId64 " of %" PRId64
                    "; the grid was rounded up, and nothing stops the threads past the end",
                    describe_thread(pass, found, event), describe_verb(event), region_name(pass, &event->region),
                    witness_int(pass, found, position), witness_int(pass, found, count));
        explain_way(pass, event);
        explain_anchors(pass, event);
        pass_note(pass, event->site.at,
                  "this stays inside the buffer only if the caller pads it, or passes a multiple of %" PRId64,
                  witness_int(pass, found, share));
        pass_advise(pass, "guard the access, or assert that the count is a multiple of the block's size");
        return;
    }
}

// An array whose size is part of its type has no edge that a mask could mark.
static Term *leaves_declared_array(Pass *pass, const Region *region)
{
    const IrNode *window = region->marks->window;
    return window && window->op != IR_CALL ? region_leaves_part(pass, region) : pass_terms(pass)->zero;
}

static void on_access(Pass *pass, const Event *event)
{
    const Object *object = event->region.object;
    if (!event->on_device || !object || object->space == SPACE_SHARED || object->space == SPACE_LOCAL ||
        region_is_pageable(&event->region))
        return;
    if (!object->size && pass_wants_latent(pass))
        check_surplus(pass, event);
    const Witness *witness = pass_witness(pass, event, region_escapes(pass, &event->region), FAULT_BUFFER_BOUNDS);
    if (!witness && (!object->size || event->path->depends & SYMBOL_DATA))
        witness = pass_witness(pass, event, leaves_declared_array(pass, &event->region), FAULT_ARRAY_BOUNDS);
    // Data often marks the edges of a domain, so a witness may choose it only for an access far beyond any edge.
    if (!witness && object->size && event->path->depends & SYMBOL_DATA) {
        Terms *terms = pass_terms(pass);
        Term *is_far = term_le(terms, term_times(terms, object->size, 3), term_times(terms, event->region.offset, 2));
        witness = pass_witness(
            pass, event,
            term_and(terms, is_far, term_le(terms, term_plus(terms, object->size, EDGE_BYTES), event->region.offset)),
            FAULT_FAR_BOUNDS);
    }
    if (!witness)
        return;
    report_escape(pass, event, witness);
    if (witness_int(pass, witness, event->region.offset) < 0)
        pass_advise(pass, "keep the index from going below 0");
    else if (!object->size || (!advise_bytes(pass, event) && !advise_guard(pass, event)))
        advise_overrun(pass, event);
}

static void on_operand(Pass *pass, const Event *event)
{
    const Witness *witness = event->operand && event->side != SIDE_HOST
                                 ? pass_witness(pass, event, region_escapes(pass, &event->region), FAULT_BUFFER_BOUNDS)
                                 : NULL;
    if (!witness)
        return;
    report_escape(pass, event, witness);
    pass_fact_text(pass, "function", event->api);
    pass_advise(pass, "allocate all that the call's sizes and strides imply for %s, or correct them", event->operand);
}

const Check check_global_bounds = {
    .rule = {.id = "global-bounds",
             .summary = "A thread reads or writes outside a buffer in device memory.",
             .help = "The host chose the buffer's size and the launch's shape, and the kernel's index does not fit "
                     "them. A small "
                     "overrun corrupts a neighbouring buffer; a large one is an illegal memory access. Guard the "
                     "threads past the "
                     "end, correct the stride, or allocate the right number of bytes.",
             .cwe = 787},
    .on_access = on_access,
    .on_transfer = on_operand,
};
