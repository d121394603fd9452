// The questions that rules ask.
#include "checks/runner/pass.h"

enum { MAX_OPEN_TRIES = 3, MAX_OBJECT_TRIES = 100, MAX_REPEATS = 8 };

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
    return pass->options->latent;
}

// Whether an access fails for every caller is a costly question, and its answer rarely differs from one launch or
// unrolled round to the next, nor among the many accesses to one buffer.
typedef struct {
    uint8_t in_vain, repeats;
} Tries;

static Tries *tries_at(Pass *pass, Map *map, const void *key)
{
    Arena *arena = map == &pass->tries_by_place ? &pass->arena : pass_terms(pass)->arena;
    Tries *tries = map_get(map, key);
    if (!tries) {
        tries = ARENA_ARRAY(arena, Tries, checks_rule_count());
        map_put(arena, map, key, tries);
    }
    return &tries[pass->check_index];
}

static Witness ask(Pass *pass, const Event *event, Term *fault, unsigned flags, bool is_repeat)
{
    Terms *terms = pass_terms(pass);
    const Region *region = &event->region;
    const bool is_hosts_copy = event->kind == EVENT_TRANSFER && !event->on_device;
    Term *given = is_hosts_copy ? term_truth(terms, region->bytes) : terms->one;
    if (flags & ASK_WHOLE_WARP && launch_block_threads(pass, event->launch)->depends & SYMBOL_OPEN)
        given = term_le(terms, term_constant(terms, GPU_WARP_THREADS), launch_block_threads(pass, event->launch));
    const Query query = {.path = term_and(terms, event->path, given),
                         .host_path = term_and(terms, event->on_device ? event->launch->accepted : event->path, given),
                         .fault = fault,
                         .size = region->object ? region->object->size : NULL,
                         .amount = is_hosts_copy ? region->bytes : NULL,
                         .flags = flags,
                         .wants_latent = pass->options->latent,
                         .is_repeat = is_repeat,
                         .argument_count = pass->trace->argument_count};
    return query_ask(pass->solver, &query);
}

static Witness ask_within_tries(Pass *pass, const Event *event, Term *fault, unsigned flags, bool is_repeat)
{
    const Object *object = event->region.object;
    Tries *here = tries_at(pass, &pass->tries_by_place, event->site.node);
    Tries *of_object = object && object->size ? tries_at(pass, &pass->tries_by_object, object) : &(Tries){0};
    const bool is_open = fault->depends & SYMBOL_OPEN;
    const bool is_tired = here->in_vain == MAX_OPEN_TRIES || of_object->in_vain == MAX_OBJECT_TRIES;
    if ((is_tired && is_open) || here->repeats == MAX_REPEATS)
        return (Witness){.outcome = OUTCOME_UNDECIDED};
    const Witness witness = ask(pass, event, fault, flags | (is_tired ? ASK_NO_SAMPLES : 0), is_repeat);
    if (witness.outcome == OUTCOME_UNDECIDED && (is_open || witness.was_sampled)) {
        here->in_vain++;
        of_object->in_vain++;
    }
    here->repeats += is_repeat && witness.outcome > OUTCOME_LATENT;
    return witness;
}

const Witness *pass_witness(Pass *pass, const Event *event, Term *fault, unsigned flags)
{
    if (term_is_false(fault))
        return NULL;
    const bool is_repeat = pass_has_reported(pass, subject_at(ABOUT_CODE, event->site.at, (int64_t)pass->check_index));
    const bool is_counted =
        (event->kind == EVENT_ACCESS || event->kind == EVENT_TRANSFER) && !pass->check->after_launch;
    const Witness witness = (is_counted ? ask_within_tries : ask)(pass, event, fault, flags, is_repeat);
    if (witness.outcome < OUTCOME_LATENT)
        return NULL;
    pass->fault = fault;
    return arena_copy(pass_terms(pass)->arena, &witness, sizeof witness);
}

const Witness *pass_unless_excluded(Pass *pass, const Event *event)
{
    Terms *terms = pass_terms(pass);
    Witness witness = {.outcome = OUTCOME_POSSIBLE};
    if (solver_refutes_hard(pass->solver, terms->one, event->path) ||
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

Term *region_escapes(Pass *pass, const Region *region)
{
    Terms *terms = pass_terms(pass);
    const Object *object = region->object;
    if (!object || !object->size)
        return terms->zero;
    Term *escapes = leaves(terms, region, terms->zero, object->size);
    // A struct in shared or local memory is how people lay out several arrays, so each of those is an object too.
    const IrNode *window = region->marks->window;
    if (window && (object->space == SPACE_SHARED || object->space == SPACE_LOCAL) &&
        region->bytes->range.high <= window->number)
        escapes = term_or(terms, escapes,
                          leaves(terms, region, region->marks->window_start, term_constant(terms, window->number)));
    return term_and(terms, escapes, region->bytes);
}

bool object_is_pageable(const Object *object)
{
    return object && object->space == SPACE_HOST && !object->is_registered;
}
