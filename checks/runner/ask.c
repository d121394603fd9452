// The questions that rules ask.
#include "checks/runner/pass.h"

Terms *pass_terms(const Pass *pass)
{
    return pass->solver->terms;
}

const Gpu *pass_gpu(const Pass *pass)
{
    return pass->gpu;
}

const Trace *pass_trace(const Pass *pass)
{
    return pass->trace;
}

bool pass_wants_latent(const Pass *pass)
{
    return pass->seeks_latent;
}

// The copies of one access, in an unrolled loop or a helper, are one place to a caller: one that gets to the first has
// got there.
static Term *earlier_path(Pass *pass, const Event *event)
{
    const Event *first = event->on_device && event->site.node ? map_get(&pass->first_at_place, event->site.node) : NULL;
    return first && first->path != event->path ? first->path : NULL;
}

static TermList shape_of(Terms *terms, const Launch *launch)
{
    TermList shape = {0};
    for (size_t axis = 0; axis < 3; axis++) {
        LIST_PUSH(terms->arena, shape, launch->grid[axis].bits);
        LIST_PUSH(terms->arena, shape, launch->block[axis].bits);
    }
    return shape;
}

// Two negative sides make a positive area, and a reader would rather see a witness without them.
static Witness with_natural_arguments(Pass *pass, const Launch *launch, Query query, Witness witness)
{
    Terms *terms = pass_terms(pass);
    Term *natural = terms->one;
    for (size_t i = 0; i < launch->arguments.count; i++) {
        Term *value = launch->arguments.items[i].value.bits;
        if (launch->arguments.items[i].parameter->type.kind == IR_SIGNED && value->depends &&
            !(value->depends & ~(SYMBOL_INPUT | SYMBOL_OPEN)) && witness_value(terms, &witness, value) < 0)
            natural = term_and(terms, natural, term_lt(terms, terms->zero, value));
    }
    if (term_is_true(natural))
        return witness;
    query.path = term_and(terms, query.path, natural);
    query.host_path = term_and(terms, query.host_path, natural);
    const Witness better = judge_ask(pass->solver, &query);
    return better.outcome == witness.outcome ? better : witness;
}

static Query query_for(Pass *pass, const Event *event, Term *fault, FaultKind kind)
{
    Terms *terms = pass_terms(pass);
    const Region *region = &event->region;
    const bool is_hosts_copy = event->kind == EVENT_TRANSFER && !event->on_device;
    Term *given = is_hosts_copy ? term_truth(terms, region->bytes) : terms->one;
    Query query = {
        .kind = kind,
        .fault = fault,
        .path = term_and(terms, event->path, given),
        .host_path = term_and(terms, event->on_device ? event->launch->accepted : event->path, given),
        .earlier_path = pass->check->after_launch || pass->check->after_trace ? NULL : earlier_path(pass, event),
        .size = region->object ? region->object->size : NULL,
        .amount = is_hosts_copy ? region->bytes : NULL,
        .argument_count = pass->trace->argument_count,
        .is_guess = region->is_guess,
        .seeks_latent = pass->seeks_latent,
        .is_repeat = pass_has_reported(pass, subject_at(ABOUT_CODE, event->site.at, (int64_t)pass->check_index))};
    if (event->on_device && event->launch->site.node)
        query.block_threads = launch_block_threads(pass, event->launch);
    else if (event->on_device)
        query.unseen_shape = shape_of(terms, event->launch);
    return query;
}

static Witness ask(Pass *pass, const Event *event, Query query)
{
    return pass_has_tensors(pass) ? tensors_ask(pass, event, query) : judge_ask(pass->solver, &query);
}

bool pass_reaches(Pass *pass, const Event *launch)
{
    Query query = query_for(pass, launch, pass_terms(pass)->one, FAULT_IN_CODE);
    query.seeks_latent = false;
    query.is_repeat = true;
    return ask(pass, launch, query).outcome >= OUTCOME_LATENT;
}

const Witness *pass_witness(Pass *pass, const Event *event, Term *fault, FaultKind kind)
{
    if (term_is_false(fault))
        return NULL;
    const Query query = query_for(pass, event, fault, kind);
    Witness witness = ask(pass, event, query);
    if (witness.outcome < OUTCOME_LATENT)
        return NULL;
    if (event->on_device && !query.is_repeat && !pass_has_tensors(pass))
        witness = with_natural_arguments(pass, event->launch, query, witness);
    pass->fault = fault;
    pass->fault_kind = kind;
    return arena_copy(pass_terms(pass)->arena, &witness, sizeof witness);
}

const Witness *pass_unless_excluded(Pass *pass, const Event *event)
{
    Terms *terms = pass_terms(pass);
    Witness witness = {.outcome = OUTCOME_POSSIBLE};
    if (pass->seeks_latent || solver_refutes_hard(pass->solver, terms->one, event->path) ||
        solver_find(pass->solver, event->launch->in_grid, &witness.values) == ANSWER_NO)
        return NULL;
    pass->fault = terms->one;
    return arena_copy(terms->arena, &witness, sizeof witness);
}

bool pass_excludes(Pass *pass, const Event *event, Term *condition)
{
    return solver_refutes(pass->solver, event->path, condition);
}

int64_t witness_int(Pass *pass, const Witness *witness, Term *term)
{
    return (int64_t)wide_max(wide_min(witness_value(pass_terms(pass), witness, term), INT64_MAX), INT64_MIN);
}

static Term *leaves(Terms *terms, const Region *region, Term *start, Term *size)
{
    Term *offset = term_sub(terms, region->offset, start);
    return term_or(terms, term_lt(terms, offset, terms->zero),
                   term_lt(terms, size, term_add(terms, offset, region->bytes)));
}

Term *region_leaves_part(Pass *pass, const Region *region)
{
    Terms *terms = pass_terms(pass);
    const Window window = region_window(region);
    return window.size ? term_and(terms, leaves(terms, region, window.start, window.size), region->bytes) : terms->zero;
}

Term *region_escapes(Pass *pass, const Region *region)
{
    Terms *terms = pass_terms(pass);
    const Object *object = region->object;
    if (!object || !object->size)
        return terms->zero;
    Term *escapes = leaves(terms, region, terms->zero, object->size);
    const Window window = region_window(region);
    if (window.size)
        escapes = term_or(terms, escapes, leaves(terms, region, window.start, window.size));
    return term_and(terms, escapes, region->bytes);
}

bool region_is_pageable(const Region *region)
{
    return region->object && term_is_true(region->unmapped);
}
