#include "engine/judge/conflict.h"

#include "engine/judge/eliminate.h"
#include "engine/judge/intent.h"
#include "engine/judge/rounds.h"
#include "engine/trace/footprint.h"

enum { MAX_PAIRS = 20000, MAX_EFFORT = 2000000, MAX_ACCESSES = 2000, FIRST_WITHOUT_LOCKSTEP = 70 };

// An access as some thread makes it.
typedef struct {
    const Event *event;
    Term *path, *offset, *phase, *warp_phase, *stored;
    bool is_in_step; // at the first thread's iterations
} View;

typedef struct {
    View twin;
    const Event *barrier;
    bool is_dismissed;
} Candidate;

enum { MAX_QUESTIONS = 4 };

struct Conflicts {
    Solver *solver;
    Twins *twins;
    const Gpu *gpu;
    LIST(Candidate) candidates;
    size_t distance, position; // of the next pair
    size_t pairs, effort_limit;
    Conflict questions[MAX_QUESTIONS]; // about the latest pair
    size_t question_count, asked;
    bool was_cut;
};

static Term *phase_of(const Conflicts *search, const Event *event)
{
    return search->twins->spans_grid ? event->grid_phase : event->phase;
}

// That the two are different threads of one block, or threads of different blocks.
static Term *are_apart(Conflicts *search, const Launch *launch)
{
    Terms *terms = search->solver->terms;
    Term *rank = thread_rank(terms, launch), *apart = terms->zero;
    if (!search->twins->spans_grid)
        return term_ne(terms, rank, twin_of(search->twins, launch, NULL, rank));
    for (size_t axis = 0; axis < 3; axis++)
        apart = term_or(
            terms, apart,
            term_ne(terms, launch->block_index[axis], twin_of(search->twins, launch, NULL, launch->block_index[axis])));
    return apart;
}

static View view_of(Conflicts *search, const Event *event, bool by_other, bool same_iterations)
{
    View view = {event,
                 event->thread_path,
                 event->region.offset,
                 phase_of(search, event),
                 event->warp_phase,
                 stored_for_comparing(search->solver->terms, event),
                 same_iterations};
    Term **parts[] = {&view.path, &view.offset, &view.phase, &view.warp_phase, &view.stored};
    for (size_t i = 0; by_other && i < COUNT(parts); i++)
        if (*parts[i])
            *parts[i] = twin_of(search->twins, event->launch, same_iterations ? NULL : event, *parts[i]);
    return view;
}

static Term *unordered(Conflicts *search, const View *a, const View *b)
{
    Terms *terms = search->solver->terms;
    const Launch *launch = a->event->launch;
    if (search->twins->spans_grid)
        return are_apart(search, launch);
    Term *rank = thread_rank(terms, launch), *other = twin_of(search->twins, launch, NULL, rank),
         *warp = term_constant(terms, GPU_WARP_THREADS);
    Term *apart = term_ne(terms, term_div(terms, rank, warp), term_div(terms, other, warp));
    // In lockstep, only the lanes of one instruction collide.
    if (search->gpu->capability < FIRST_WITHOUT_LOCKSTEP && a->event != b->event)
        return apart;
    Term *own = a->warp_phase, *others = b->warp_phase;
    if (launch->peer_lane) {
        own = term_replace(terms, own, launch->peer_lane, term_mod(terms, other, warp));
        others = term_replace(terms, others, launch->peer_lane, term_mod(terms, rank, warp));
    }
    return term_and(terms, term_ne(terms, rank, other), term_or(terms, apart, term_eq(terms, own, others)));
}

static Term *overlap(Terms *terms, const View *a, const View *b)
{
    Term *distance = term_sub(terms, a->offset, b->offset), *a_bytes = a->event->region.bytes,
         *b_bytes = b->event->region.bytes;
    if (a_bytes == b_bytes && term_is_false(term_mod(terms, distance, a_bytes)))
        return term_not(terms, distance);
    return term_within(terms, distance, (Interval){1 - a_bytes->constant, b_bytes->constant - 1});
}

// Threads that store one same value do no harm, neither to each other nor to one of them that reads it back.
static Term *matters(Conflicts *search, const View *earlier, const View *later)
{
    Terms *terms = search->solver->terms;
    const Event *first = earlier->event, *second = later->event;
    if (first->reads || !earlier->stored)
        return terms->one;
    if (!second->reads)
        return later->stored ? term_ne(terms, earlier->stored, later->stored) : terms->one;
    const View own = view_of(search, first, true, later->is_in_step);
    if (second->writes || own.stored != earlier->stored)
        return terms->one;
    return term_not(terms, term_all(terms,
                                    (Term *[]){own.path, term_eq(terms, own.offset, later->offset),
                                               term_eq(terms, own.phase, later->phase)},
                                    3));
}

// Whether the path compares neighbours in one array, as a search for the one place where sorted data crosses a value
// does.
static bool seeks_boundary(Terms *terms, Term *path)
{
    const TermList data = term_symbols(terms, path, SYMBOL_DATA);
    for (size_t i = 0; i < data.count; i++)
        for (size_t j = 0; j < i; j++) {
            const Term *a = data.items[i], *b = data.items[j];
            if (a->symbol == b->symbol && a->count && a->operands[0]->depends & SYMBOL_THREAD &&
                term_is_constant(term_sub(terms, a->operands[0], b->operands[0])))
                return true;
        }
    return false;
}

// Indices from data may be a permutation, and conditions on data may single out one thread. A witness chooses data
// only where no such contract could help: the element that it picks is the first.
static FaultKind classify(Terms *terms, const View *a, const View *b, Term **fault)
{
    TermList data = {0};
    term_collect(terms, term_sub(terms, a->offset, term_times(terms, b->offset, -1)), TERM_SYMBOL, SYMBOL_DATA, &data);
    const bool updates = a->event->reads && a->event->writes && b->event->reads && b->event->writes;
    if (a->offset->depends & b->offset->depends & SYMBOL_DATA && !updates)
        return FAULT_SCATTER_RACE;
    for (size_t i = 0; i < data.count; i++)
        *fault = term_and(terms, *fault, term_not(terms, data.items[i]));
    const bool only_writes = !a->event->reads && !b->event->reads;
    if (data.count || only_writes || (a->event == b->event && seeks_boundary(terms, b->path))) {
        *fault = term_and(terms, *fault, eliminate_for_all(terms, b->path, SYMBOL_DATA));
        return FAULT_ELECTED_RACE;
    }
    return FAULT_RACE;
}

static Term *other_place(Conflicts *search, const Launch *launch)
{
    Terms *terms = search->solver->terms;
    return twin_of(search->twins, launch, NULL,
                   term_add(terms, term_mul(terms, launch->block_index[0], launch->block_size[0]), launch->thread[0]));
}

static Conflict *add_question(Conflicts *search, Conflict conflict, const View *a, const View *b)
{
    Terms *terms = search->solver->terms;
    conflict.second_offset = b->offset;
    conflict.fault =
        term_all(terms,
                 (Term *[]){term_eq(terms, a->phase, b->phase), overlap(terms, a, b), eliminate_counts(terms, b->path),
                            unordered(search, a, b), matters(search, a, b)},
                 5);
    conflict.kind = a->event->region.object->space == SPACE_SHARED
                        ? classify(terms, a, b, &conflict.fault)
                        : conflict_kind(terms,
                                        &(Pairing){a->event, b->event, b->path, b->offset,
                                                   other_place(search, a->event->launch), search->twins->spans_grid},
                                        &conflict.fault);
    search->questions[search->question_count] = conflict;
    return &search->questions[search->question_count++];
}

// An address that a loop builds up in a way that is lost is still known in the first round.
static void pin_lost_offset(Conflicts *search, View *view, bool is_twin)
{
    Terms *terms = search->solver->terms;
    const Event *event = view->event;
    for (size_t i = event->launch->outer_iterations; i < event->iteration_count; i++) {
        Term *iteration = event->iterations[i];
        if (is_twin && !view->is_in_step)
            iteration = twin_of(search->twins, event->launch, event, iteration);
        if (!(view->offset->depends & SYMBOL_UNKNOWN) || !term_mentions(terms, view->offset, iteration))
            continue;
        view->offset = term_replace(terms, view->offset, iteration, terms->zero);
        view->path =
            term_and(terms, term_replace(terms, view->path, iteration, terms->zero), term_not(terms, iteration));
    }
}

// Asks about the first rounds of loops whose later ones rest on what a witness may not choose.
static void add_first_rounds(Conflicts *search, Conflict conflict, View a, View b)
{
    Terms *terms = search->solver->terms;
    const FirstRounds own = first_rounds(terms, a.path), other = first_rounds(terms, b.path);
    Term *paths = term_and(terms, a.path, b.path);
    if (own.count_is_private && other.count_is_private &&
        (own.count_is_lost || other.count_is_lost || (!a.event->reads && !b.event->reads)))
        return;
    a.path = own.path;
    b.path = other.path;
    pin_lost_offset(search, &a, false);
    pin_lost_offset(search, &b, true);
    if (term_and(terms, a.path, b.path) == paths || (a.offset->depends | b.offset->depends) & SYMBOL_UNKNOWN)
        return;
    Event *asked = arena_copy(terms->arena, a.event, sizeof *a.event);
    asked->path = term_and(terms, term_without(terms, asked->path, asked->thread_path, SYMBOL_ANY), a.path);
    conflict.asked = asked;
    Term *whole = term_all(terms, (Term *[]){add_question(search, conflict, &a, &b)->fault, a.path, paths}, 3);
    if (solver_refutes(search->solver, terms->one, whole) ||
        solver_find(search->solver, whole, &(Bindings){0}) != ANSWER_YES)
        search->question_count--;
}

static void add_questions(Conflicts *search, Conflict conflict, const View *a, const View *b)
{
    Terms *terms = search->solver->terms;
    const Launch *launch = a->event->launch;
    Term *collide = term_and(terms, term_eq(terms, a->phase, b->phase), overlap(terms, a, b));
    // Most pairs never meet, whatever their paths; that question is small, and the same for many of them.
    if (term_is_false(collide) ||
        solver_refutes_by_ranges(search->solver, term_and(terms, collide, are_apart(search, launch))))
        return;
    add_question(search, conflict, a, b);
    add_first_rounds(search, conflict, *a, *b);
}

static bool can_conflict(const Conflicts *search, const Event *first, const Event *second)
{
    const Interval a = phase_of(search, first)->range, b = phase_of(search, second)->range;
    if (first->region.object != second->region.object || (!first->writes && !second->writes) || a.low > b.high ||
        b.low > a.high)
        return false;
    if (first->region.object->space != SPACE_SHARED)
        return !conflict_is_intended(search->solver->terms, first, second, search->twins->spans_grid);
    // Looking at a value before an atomic update of it is a common shortcut, and a stale look does no harm.
    return !second->is_atomic || (first->writes && !first->is_atomic);
}

static bool is_repeat(const Conflicts *search, const Event *event)
{
    enum { RECENT = 64 };
    for (size_t i = search->candidates.count; i-- && search->candidates.count - i < RECENT;) {
        const Event *seen = search->candidates.items[i].twin.event;
        if (seen->region.object == event->region.object && seen->region.offset == event->region.offset &&
            seen->path == event->path && seen->phase == event->phase && seen->warp_phase == event->warp_phase &&
            seen->region.bytes == event->region.bytes && !seen->writes && !event->writes)
            return true;
    }
    return false;
}

typedef struct {
    const Event *first; // of the object's accesses
    Bindings owner;
    bool is_contested;
} Ownership;

// Whether the same thread is the only one to touch each byte by both accesses.
static bool keeps_owner(Solver *solver, Ownership *ownership, const Event *access, Term *byte)
{
    Terms *terms = solver->terms;
    if (ownership->first && access->region.offset == ownership->first->region.offset &&
        access->region.bytes == ownership->first->region.bytes && access->path == ownership->first->path)
        return true;
    const Footprint footprint = footprint_of(solver, access, access->launch->outer_iterations, byte);
    Bindings owner = {0};
    for (size_t i = 0; i < footprint.owner.count; i++)
        if (footprint.owner.items[i].from->depends != SYMBOL_ITERATION)
            LIST_PUSH(terms->arena, owner, footprint.owner.items[i]);
    if (!ownership->first)
        *ownership = (Ownership){access, owner, false};
    bool is_same = footprint.is_unique && owner.count == ownership->owner.count;
    for (size_t i = 0; is_same && i < owner.count; i++)
        is_same =
            owner.items[i].from == ownership->owner.items[i].from && owner.items[i].to == ownership->owner.items[i].to;
    return is_same;
}

Events conflicts_sift(Solver *solver, Events accesses)
{
    Terms *terms = solver->terms;
    Term *byte = term_variable(terms, SYMBOL_OPEN, (Interval){0, INT64_MAX}, NULL);
    Map owners = {0};
    for (size_t i = 0; i < accesses.count; i++) {
        const Event *access = accesses.items[i];
        Ownership *ownership = map_get(&owners, access->region.object);
        if (!ownership)
            map_put(terms->arena, &owners, access->region.object, ownership = ARENA_NEW(terms->arena, Ownership));
        if (!ownership->is_contested)
            ownership->is_contested = !keeps_owner(solver, ownership, access, byte);
    }
    Events contested = {0};
    for (size_t i = 0; i < accesses.count; i++)
        if (((Ownership *)map_get(&owners, accesses.items[i]->region.object))->is_contested)
            LIST_PUSH(terms->arena, contested, accesses.items[i]);
    return contested;
}

Conflicts *conflicts_start(Solver *solver, Twins *twins, const Gpu *gpu, Events accesses)
{
    Arena *arena = solver->terms->arena;
    Conflicts *search = ARENA_ARRAY(arena, Conflicts, 1);
    *search = (Conflicts){.solver = solver, .twins = twins, .gpu = gpu};
    const Event *barrier = NULL, *passed = accesses.count ? accesses.items[0]->launch->events : NULL;
    for (size_t i = 0; i < accesses.count && !search->was_cut; i++) {
        for (; passed < accesses.items[i]; passed++)
            barrier = passed->kind == EVENT_BARRIER ? passed : barrier;
        if (is_repeat(search, passed))
            continue;
        search->was_cut = search->candidates.count == MAX_ACCESSES;
        if (!search->was_cut)
            LIST_PUSH(arena, search->candidates, (Candidate){view_of(search, passed, true, false), barrier, false});
    }
    search->effort_limit = solver_effort(solver) + MAX_EFFORT;
    return search;
}

static void examine(Conflicts *search, const Candidate *earlier, const Candidate *later)
{
    const Event *first = earlier->twin.event, *second = later->twin.event;
    if (earlier->is_dismissed || !can_conflict(search, first, second))
        return;
    const size_t effort = solver_effort(search->solver);
    // Copies of one access, from unrolling or a helper, may not use up the budget of the others.
    if (first->site.node == second->site.node && effort > search->effort_limit - MAX_EFFORT * 3 / 4) {
        search->was_cut = true;
        return;
    }
    if (++search->pairs > MAX_PAIRS || effort > search->effort_limit) {
        search->was_cut = true;
        search->distance = search->candidates.count;
        return;
    }
    const Conflict conflict = {first, second, {earlier->barrier, later->barrier}, .asked = first};
    const View own = view_of(search, first, false, false), in_step = view_of(search, second, true, true);
    View other = later->twin;
    if (search->twins->spans_grid && is_unfenced_handover(first, second))
        other.path = path_once_signalled(search->solver->terms, other.path);
    add_questions(search, conflict, &own, &other);
    // Counts of barriers that are not known still cancel out within one round.
    if (own.phase->depends & SYMBOL_UNKNOWN && in_step.phase != later->twin.phase)
        add_questions(search, conflict, &own, &in_step);
}

bool conflicts_next(Conflicts *search, Conflict *conflict)
{
    while (search->asked == search->question_count) {
        if (search->distance >= search->candidates.count)
            return false;
        const Candidate *earlier = &search->candidates.items[search->position], *later = earlier + search->distance;
        if (++search->position + search->distance == search->candidates.count) {
            search->position = 0;
            search->distance++;
        }
        search->asked = search->question_count = 0;
        examine(search, earlier, later);
    }
    *conflict = search->questions[search->asked++];
    return true;
}

static bool is_same_barrier(const Event *a, const Event *b)
{
    return a && b ? a->site.node == b->site.node : a == b;
}

void conflicts_dismiss(Conflicts *search, const Conflict *conflict)
{
    search->asked = search->question_count;
    for (size_t i = 0; i < search->candidates.count; i++) {
        Candidate *candidate = &search->candidates.items[i];
        candidate->is_dismissed |= candidate->twin.event->region.object == conflict->first->region.object &&
                                   (is_same_barrier(candidate->barrier, conflict->barriers[0]) ||
                                    is_same_barrier(candidate->barrier, conflict->barriers[1]));
    }
}

bool conflicts_were_cut(const Conflicts *search)
{
    return search->was_cut;
}
