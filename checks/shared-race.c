#include "checks/check.h"

#include <string.h>

enum { MAX_PAIRS = 20000, MAX_EFFORT = 2000000, MAX_ACCESSES = 2000, FIRST_WITHOUT_LOCKSTEP = 70 };

static const char spent[] = "the budget for finding races in one launch was spent";

// An access as some thread makes it.
typedef struct {
    const Event *event;
    Term *path, *offset, *phase, *warp_phase, *stored;
    bool is_in_step; // at the first thread's iterations
} View;

static View view_of(Pass *pass, const Event *event, bool by_other, bool same_iterations)
{
    View view = {event,         event->thread_path, event->region.offset, event->phase, event->warp_phase,
                 event->stored, same_iterations};
    Term **parts[] = {&view.path, &view.offset, &view.phase, &view.warp_phase, &view.stored};
    for (size_t i = 0; by_other && i < COUNT(parts); i++)
        if (*parts[i])
            *parts[i] = other_thread(pass, event->launch, same_iterations ? NULL : event, *parts[i]);
    return view;
}

static Term *unordered(Pass *pass, const View *a, const View *b)
{
    Terms *terms = pass_terms(pass);
    const Launch *launch = a->event->launch;
    Term *rank = thread_rank(pass, launch), *other = other_thread(pass, launch, NULL, rank),
         *warp = term_constant(terms, GPU_WARP_THREADS);
    Term *apart = term_ne(terms, term_div(terms, rank, warp), term_div(terms, other, warp));
    // In lockstep, only the lanes of one instruction collide.
    if (pass_gpu(pass)->capability < FIRST_WITHOUT_LOCKSTEP && a->event != b->event)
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
static Term *matters(Pass *pass, const View *earlier, const View *later)
{
    Terms *terms = pass_terms(pass);
    const Event *first = earlier->event, *second = later->event;
    if (first->reads || !earlier->stored)
        return terms->one;
    if (!second->reads)
        return later->stored ? term_ne(terms, earlier->stored, later->stored) : terms->one;
    const View own = view_of(pass, first, true, later->is_in_step);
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
static unsigned allow_data(Terms *terms, const View *a, const View *b, Term **fault)
{
    TermList data = {0};
    term_collect(terms, term_sub(terms, a->offset, term_times(terms, b->offset, -1)), TERM_SYMBOL, SYMBOL_DATA, &data);
    const bool updates = a->event->reads && a->event->writes && b->event->reads && b->event->writes;
    if (a->offset->depends & b->offset->depends & SYMBOL_DATA && !updates)
        return ASK_PLAIN;
    for (size_t i = 0; i < data.count; i++)
        *fault = term_and(terms, *fault, term_not(terms, data.items[i]));
    const bool only_writes = !a->event->reads && !b->event->reads;
    if (data.count || only_writes || (a->event == b->event && seeks_boundary(terms, b->path))) {
        *fault = term_and(terms, *fault, query_whatever(terms, b->path, SYMBOL_DATA));
        return ASK_DATA_FAULT;
    }
    return ASK_DATA_PATH | ASK_DATA_FAULT;
}

// Where `call`, or what it calls, runs the event; nowhere when it does not.
static Range place_in(const Call *call, const Event *event)
{
    Range at = event->site.at;
    for (const Call *inner = event->site.call; inner; inner = inner->caller) {
        if (inner == call)
            return at;
        at = inner->at;
    }
    return (Range){0};
}

static bool is_inside(const IrNode *body, const IrNode *statement, const IrNode *outer)
{
    while (statement && statement != outer)
        statement = statement_parent(body, statement);
    return statement == outer;
}

// The statement that a barrier must go before, so that it comes between the two accesses.
static const IrNode *barrier_place(const Event *first, const Event *second)
{
    const Call *call = second->site.call;
    while (call && (call->function->is_system || !place_in(call, first).file))
        call = call->caller;
    if (!call)
        return NULL;
    const IrNode *body = call->function->body;
    const IrNode *earlier = statement_at(body, place_in(call, first)),
                 *later = statement_at(body, place_in(call, second));
    while (later && !is_inside(body, earlier, statement_parent(body, later)))
        later = statement_parent(body, later);
    return later && earlier && !is_inside(body, earlier, later) ? later : NULL;
}

static void advise(Pass *pass, const Event *first, const Event *second, bool across_rounds)
{
    const IrNode *place = across_rounds ? barrier_place(second, first) : barrier_place(first, second);
    const char *target = pass_spelling(pass, second->site.node, NULL);
    if (first == second && first->reads) {
        pass_advise(pass, "update it with an atomic function, such as atomicAdd");
        const IrNode *statement = statement_at(second->site.call->function->body, second->site.at);
        const char *text = edit_source(pass, node_range(statement));
        const size_t length = target ? strlen(target) : 0;
        if (!text || !target || strncmp(text, target, length) != 0)
            return;
        if (!strcmp(text + length, "++;"))
            edit_replace(pass, statement->at, "atomicAdd(&%s, 1);", target);
        else if (!strncmp(text + length, " += ", strlen(" += ")))
            edit_replace(pass, statement->at, "atomicAdd(&%s, %.*s);", target,
                         (int)(strlen(text) - length - strlen(" += ;")), text + length + strlen(" += "));
    } else if (first == second && !across_rounds) {
        pass_advise(pass, "let one thread write it, or give each thread an element of its own");
    } else if (place) {
        pass_advise(pass, "put __syncthreads() before line %u", place->at.line);
        edit_insert_before(pass, place, "__syncthreads();");
    } else {
        pass_advise(pass, across_rounds ? "put __syncthreads() at the end of the loop's body"
                                        : "read into a variable, call __syncthreads(), and then write");
    }
}

static bool is_in_later_round(Pass *pass, const Witness *witness, const Event *first, const Event *second)
{
    for (size_t i = first->launch->outer_iterations;
         i < first->iteration_count && i < second->iteration_count && first->iterations[i] == second->iterations[i];
         i++) {
        const int64_t lead =
            witness_int(pass, witness, first->iterations[i]) -
            witness_int(pass, witness, other_thread(pass, first->launch, second, second->iterations[i]));
        if (lead)
            return lead > 0;
    }
    return false;
}

static const char *other_place(Pass *pass, Range first, Range second)
{
    if (first.file && second.file && strcmp(first.file, second.file) != 0)
        return pass_format(pass, " at %s:%u", basename(second.file), second.line);
    return first.line == second.line ? "" : pass_format(pass, " at line %u", second.line);
}

static void report(Pass *pass, const View *a, const View *b, const Witness *witness)
{
    static const char *const names[] = {"otherThreadX", "otherThreadY", "otherThreadZ"};
    const Event *first = a->event, *second = b->event;
    const Launch *launch = first->launch;
    Term *other[3];
    for (size_t axis = 0; axis < COUNT(other); axis++)
        other[axis] = other_thread(pass, launch, NULL, launch->thread[axis]);
    const int64_t offset = witness_int(pass, witness, a->offset), other_offset = witness_int(pass, witness, b->offset);
    const char *element = describe_element(pass, &first->region, offset > other_offset ? offset : other_offset);
    const char *one = pass_format(pass, "thread %s %s %s", describe_index(pass, witness, launch->thread),
                                  describe_verb(first), element);
    const char *two =
        pass_format(pass, "thread %s %s %s", describe_index(pass, witness, other), describe_verb(second), element);
    pass_report(pass, first, witness, first->site.at, subject_of(ABOUT_ORDER, first->region.object),
                "%s while thread %s %s it%s, with no barrier between", one, describe_index(pass, witness, other),
                describe_verb(second), other_place(pass, first->site.at, second->site.at));
    explain_object(pass, first->region.object);
    explain_way(pass, first);
    explain_anchors(pass, first);
    pass_note(pass, first->site.at, "in block %s, %s here", describe_index(pass, witness, launch->block_index), one);
    pass_note(pass, second->site.at, "%s here, before or after", two);
    pass_anchor(pass, "other-access", second->site.at);
    pass_fact_text(pass, "object", region_name(pass, &first->region));
    pass_fact(pass, "offsetBytes", offset);
    for (size_t axis = 0; axis < COUNT(other); axis++)
        pass_fact(pass, names[axis], witness_int(pass, witness, other[axis]));
    pass_picture(pass, PICTURE_RACE, region_name(pass, &first->region),
                 first->region.object->size ? witness_int(pass, witness, first->region.object->size) : 0);
    pass_span(pass, one, offset, offset + (int64_t)first->region.bytes->constant);
    pass_span(pass, two, other_offset, other_offset + (int64_t)second->region.bytes->constant);
    if (pass_is_new(pass))
        advise(pass, first, second, is_in_later_round(pass, witness, first, second));
}

static bool check_pair(Pass *pass, const View *a, const View *b)
{
    Terms *terms = pass_terms(pass);
    Term *collide = term_and(terms, term_eq(terms, a->phase, b->phase), overlap(terms, a, b));
    // Most pairs never meet, whatever their paths; that question is small, and the same for many of them.
    Term *rank = thread_rank(pass, a->event->launch);
    if (term_is_false(collide) ||
        pass_is_impossible(
            pass, term_and(terms, collide, term_ne(terms, rank, other_thread(pass, a->event->launch, NULL, rank)))))
        return false;
    Term *fault = term_all(
        terms, (Term *[]){collide, query_whatever_bounds(terms, b->path), unordered(pass, a, b), matters(pass, a, b)},
        4);
    const unsigned flags = allow_data(terms, a, b, &fault);
    const Witness *witness =
        pass_witness(pass, a->event, fault, flags | (a->event->launch->site.node ? ASK_WHOLE_WARP : 0));
    if (witness)
        report(pass, a, b, witness);
    return witness && witness->outcome != OUTCOME_LATENT;
}

static bool can_conflict(const Event *first, const Event *second)
{
    // Looking at a value before an atomic update of it is a common shortcut, and a stale look does no harm.
    if (first->region.object != second->region.object || (!first->writes && (!second->writes || second->is_atomic)) ||
        (first->is_atomic && second->is_atomic))
        return false;
    return first->phase->range.low <= second->phase->range.high && second->phase->range.low <= first->phase->range.high;
}

static bool is_repeat(const View *views, size_t count, const Event *event)
{
    enum { RECENT = 64 };
    for (size_t i = count; i-- && count - i < RECENT;) {
        const Event *seen = views[i].event;
        if (seen->region.object == event->region.object && seen->region.offset == event->region.offset &&
            seen->path == event->path && seen->phase == event->phase && seen->warp_phase == event->warp_phase &&
            seen->region.bytes == event->region.bytes && !seen->writes && !event->writes)
            return true;
    }
    return false;
}

static void after_launch(Pass *pass, const Event *event)
{
    const Launch *launch = event->launch;
    LIST(View) views = {0};
    // Barriers that do not pair up order nothing, and that is the fault to mend.
    if (pass_has_reported(pass, subject_at(ABOUT_ORDER, launch->kernel->at, 0)) || pass_has_seen(pass, launch))
        return;
    for (size_t i = 0; i < launch->event_count && views.count < MAX_ACCESSES; i++) {
        const Event *access = &launch->events[i];
        if (access->kind == EVENT_ACCESS && access->phase && !is_repeat(views.items, views.count, access) &&
            !pass_has_reported(pass, subject_of(ABOUT_EXTENT, access->region.object)))
            LIST_PUSH(pass_terms(pass)->arena, views, view_of(pass, access, true, false));
    }
    const size_t effort_limit = pass_effort(pass) + MAX_EFFORT;
    if (views.count == MAX_ACCESSES)
        pass_give_up(pass, event, spent);
    size_t pairs = 0;
    // Neighbours first: a missing barrier is between them, and the budget may not last.
    for (size_t distance = 0; distance < views.count; distance++)
        for (size_t i = 0, j = distance; j < views.count; i++, j++) {
            const Event *first = views.items[i].event, *second = views.items[j].event;
            if (!can_conflict(first, second))
                continue;
            // Copies of one access, from unrolling or a helper, may not use up the budget of the others.
            if (first->site.node == second->site.node && pass_effort(pass) > effort_limit - MAX_EFFORT * 3 / 4) {
                pass_give_up(pass, event, spent);
                continue;
            }
            if (++pairs > MAX_PAIRS || pass_effort(pass) > effort_limit) {
                pass_give_up(pass, event, spent);
                return;
            }
            const View own = view_of(pass, first, false, false), in_step = view_of(pass, second, true, true);
            // Counts of barriers that are not known still cancel out within one round.
            const bool is_vague = first->phase->depends & SYMBOL_UNKNOWN && in_step.phase != views.items[j].phase;
            if (check_pair(pass, &own, &views.items[j]) || (is_vague && check_pair(pass, &own, &in_step))) {
                pass_also_about(pass, subject_at(ABOUT_ORDER, launch->kernel->at, 1));
                return;
            }
        }
}

const Check check_shared_race = {
    .rule = {.id = "shared-race",
             .summary = "Two threads touch one shared address, one of them writing, with no barrier between.",
             .help = "Threads of a block run in any order between barriers, and from sm_70 on so do the lanes of a "
                     "warp. The result "
                     "then depends on timing, and is wrong once in many runs. Put __syncthreads() between the write "
                     "and the other "
                     "access, also from the end of one loop iteration to the start of the next, or use an atomic.",
             .cwe = 366},
    .after_launch = after_launch,
};
