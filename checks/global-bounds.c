#include "checks/check.h"

enum { EDGE_BYTES = 256 };

static bool has_barrier(const Launch *launch)
{
    for (size_t i = 0; i < launch->event_count; i++)
        if (launch->events[i].kind == EVENT_BARRIER || launch->events[i].kind == EVENT_EXCHANGE)
            return true;
    return false;
}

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
static bool propose_guard(Pass *pass, const Event *event)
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
    pass_advise(pass, "guard the access with 'if (%s < %s)'", index, count->parameter->name);
    const IrNode *statement = statement_at(launch->kernel->body, event->site.at);
    if (pass_is_new(pass) && !has_barrier(launch) && !statement_parent(launch->kernel->body, statement))
        edit_insert_before(pass, statement, "if (%s >= %s) return;", index, count->parameter->name);
    return true;
}

// A count of elements where bytes were meant.
static bool propose_bytes(Pass *pass, const Event *event)
{
    const Object *object = event->region.object;
    const char *size = edit_source(pass, node_range(object->size_node));
    if (!size || !object->element || object->element_bytes < 2 || object->size_argument.marks->size_of.node ||
        !count_parameter(pass, event->launch, object->size, 1))
        return false;
    pass_advise(pass, "the allocation counts elements, not bytes: multiply it by sizeof(%s)", object->element->text);
    if (pass_is_new(pass))
        edit_replace(pass, object->size_node->at, "%s * sizeof(%s)", edit_operand(pass, size), object->element->text);
    return true;
}

static void on_access(Pass *pass, const Event *event)
{
    const Object *object = event->region.object;
    if (!event->on_device || !object || object->space == SPACE_SHARED || object->space == SPACE_LOCAL ||
        object_is_pageable(object))
        return;
    const Witness *witness = pass_witness(pass, event, region_escapes(pass, &event->region), ASK_PLAIN);
    // Data often marks the edges of a domain, so a witness may choose it only for an access far beyond any edge.
    if (!witness && object->size && event->path->depends & SYMBOL_DATA) {
        Terms *terms = pass_terms(pass);
        Term *is_far = term_le(terms, term_times(terms, object->size, 3), term_times(terms, event->region.offset, 2));
        witness = pass_witness(
            pass, event,
            term_and(terms, is_far, term_le(terms, term_plus(terms, object->size, EDGE_BYTES), event->region.offset)),
            ASK_DATA_PATH);
    }
    if (!witness)
        return;
    report_escape(pass, event, witness);
    if (witness_int(pass, witness, event->region.offset) < 0)
        pass_advise(pass, "keep the index from going below 0");
    else if (!propose_bytes(pass, event) && !propose_guard(pass, event))
        pass_advise(pass, "guard the access, or allocate what the kernel's indices reach");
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
};
