#include "checks/check.h"
#include "engine/judge/divergence.h"
#include "engine/trace/lanes.h"

enum { MAX_CONTINUATIONS = 8, MAX_USES = 8 };

static const char *mask_text(Pass *pass, const Witness *witness, const Event *call)
{
    return pass_format(pass, "0x%" PRIx32, (uint32_t)witness_int(pass, witness, call->exchange->mask));
}

// The calls of one kernel that go wrong have one cause, nearly always.
static void report(Pass *pass, const Event *call, const Witness *witness, const char *cause, const char *text)
{
    pass_report(pass, call, witness, call->site.at, subject_at(ABOUT_LANES, call->launch->kernel->at, 0), "%s %s",
                describe_thread(pass, witness, call), text);
    explain_way(pass, call);
    pass_note(pass, call->site.at, "lane %" PRId64 " calls %s here with the mask %s",
              witness_int(pass, witness, lanes_own(pass_terms(pass), call->launch)), call->exchange->name,
              mask_text(pass, witness, call));
    pass_anchor(pass, "call", call->site.at);
    pass_fact_text(pass, "function", call->exchange->name);
    pass_fact_text(pass, "cause", cause);
    pass_fact(pass, "mask", (uint32_t)witness_int(pass, witness, call->exchange->mask));
}

static bool check_caller(Pass *pass, const Event *call)
{
    Terms *terms = pass_terms(pass);
    Term *lane = lanes_own(terms, call->launch);
    const Witness *witness =
        pass_witness(pass, call, term_not(terms, lanes_named(terms, call->exchange->mask, lane)), FAULT_IN_CODE);
    if (!witness)
        return false;
    report(pass, call, witness, "caller",
           pass_format(pass, "calls %s with the mask %s, which leaves out its own lane %" PRId64, call->exchange->name,
                       mask_text(pass, witness, call), witness_int(pass, witness, lane)));
    pass_advise(pass, "name every lane that makes the call in the mask");
    return true;
}

static bool check_width(Pass *pass, const Event *call)
{
    const Term *width = call->exchange->width;
    if (!width || !term_is_constant(width) || (width->constant > 0 && GPU_WARP_THREADS % width->constant == 0))
        return false;
    const Witness *witness = pass_witness(pass, call, pass_terms(pass)->one, FAULT_IN_CODE);
    if (!witness)
        return false;
    report(pass, call, witness, "width",
           pass_format(pass, "calls %s with a width of %d", call->exchange->name, (int)width->constant));
    pass_advise(pass, "use a width that is a power of two, and at most 32");
    return true;
}

// Lanes on the two sides of a branch meet, when each side calls the same function with the same mask.
static bool has_other_side(Pass *pass, const Event *call)
{
    const Launch *launch = call->launch;
    for (const Event *other = launch->events; other < launch->events + launch->event_count; other++)
        if (other->exchange && other->exchange->name == call->exchange->name &&
            other->exchange->mask == call->exchange->mask && other->exchange->parting != call->exchange->parting &&
            term_is_false(term_and(pass_terms(pass), other->exchange->parting, call->exchange->parting)))
            return true;
    return false;
}

// A lane that has exited holds nobody up, so only one that goes on is a fault.
static bool check_arrivals(Pass *pass, const Event *call)
{
    Terms *terms = pass_terms(pass);
    const Launch *launch = call->launch;
    if (term_is_true(call->exchange->parting) || has_other_side(pass, call))
        return false;
    Term *warp = term_div(terms, lanes_rank(terms, launch), term_constant(terms, GPU_WARP_THREADS));
    Term *lane = other_thread(pass, launch, NULL, lanes_own(terms, launch));
    Term *skips = term_all(terms,
                           (Term *[]){other_thread(pass, launch, NULL, launch->in_grid),
                                      term_eq(terms, warp, other_thread(pass, launch, NULL, warp)),
                                      lanes_named(terms, call->exchange->mask, lane),
                                      term_not(terms, other_thread(pass, launch, NULL, call->exchange->parting))},
                           4);
    if (!pass_witness(pass, call, skips, FAULT_DIVERGENCE))
        return false;
    TermList tried = {0};
    for (size_t i = 1; i <= launch->event_count; i++) {
        const Event *later = &launch->events[((size_t)(call - launch->events) + i) % launch->event_count];
        Term *fault =
            term_and(terms, skips, other_thread(pass, launch, NULL, divergence_goes_on_to(terms, call, later)));
        if (term_is_false(fault) || term_list_has(&tried, fault))
            continue;
        if (tried.count == MAX_CONTINUATIONS) {
            pass_give_up(pass, call, "the budget for following the lanes that skip a warp-wide call was spent");
            return false;
        }
        LIST_PUSH(terms->arena, tried, fault);
        const Witness *witness = pass_witness(pass, call, fault, FAULT_DIVERGENCE);
        if (!witness)
            continue;
        report(pass, call, witness, "arrival",
               pass_format(pass, "waits in %s for the lanes of %s, but lane %" PRId64 " skips the call and goes on",
                           call->exchange->name, mask_text(pass, witness, call), witness_int(pass, witness, lane)));
        pass_note(pass, later->site.at, "lane %" PRId64 " gets here without it", witness_int(pass, witness, lane));
        pass_advise(pass, "let every lane of the warp make the call, or take the mask from __ballot_sync before the "
                          "lanes part");
        return true;
    }
    return false;
}

// The shuffle before `use` that reads a lane which takes no part.
static bool blame_shuffle(Pass *pass, const Event *use, const Witness *used)
{
    for (const Event *call = use->launch->events; call < use; call++) {
        Term *absent = call->exchange ? call->exchange->reads_absent : NULL;
        const Witness *witness =
            absent && !has_other_side(pass, call) ? pass_witness(pass, call, absent, FAULT_DIVERGENCE) : NULL;
        if (!witness)
            continue;
        const int64_t source = witness_int(pass, witness, call->exchange->source);
        const bool is_named =
            (uint32_t)witness_int(pass, witness, call->exchange->mask) >> (source % GPU_WARP_THREADS) & 1;
        Witness graded = *witness;
        graded.outcome = used->outcome < witness->outcome ? used->outcome : witness->outcome;
        report(pass, call, arena_copy(pass_terms(pass)->arena, &graded, sizeof graded), "source",
               pass_format(pass, "reads lane %" PRId64 " with %s, but that lane %s, and the result is used", source,
                           call->exchange->name, is_named ? "does not make the call" : "is not in the mask"));
        pass_note(pass, use->site.at, "%s stores a value here that rests on such a read",
                  describe_thread(pass, used, use));
        pass_advise(pass, "keep all lanes of the warp in the shuffle, and give those without work a neutral value");
        return true;
    }
    return false;
}

// Where every lane stores its value in shared memory, the ones that matter are picked later.
static bool is_use(const Event *event, const Event *latest_call)
{
    const Object *object = event->region.object;
    return event->stray && object && object->space != SPACE_LOCAL &&
           (object->space != SPACE_SHARED || event->is_atomic || event->path != latest_call->path);
}

static void check_sources(Pass *pass, const Launch *launch)
{
    const Event *latest_call = NULL;
    TermList tried = {0};
    for (const Event *event = launch->events; event < launch->events + launch->event_count; event++) {
        latest_call = event->exchange ? event : latest_call;
        if (!latest_call || !is_use(event, latest_call))
            continue;
        Term *question = term_and(pass_terms(pass), event->stray, event->thread_path);
        if (term_list_has(&tried, question))
            continue;
        if (tried.count == MAX_USES) {
            pass_give_up(pass, event, "the budget for following the results of shuffles was spent");
            return;
        }
        LIST_PUSH(pass_terms(pass)->arena, tried, question);
        const Witness *used =
            pass_witness(pass, event, lanes_in_first(pass_terms(pass), launch, event->stray), FAULT_DIVERGENCE);
        used = used ? used : pass_witness(pass, event, event->stray, FAULT_DIVERGENCE);
        if (used && blame_shuffle(pass, event, used))
            return;
    }
}

static void after_launch(Pass *pass, const Event *event)
{
    const Launch *launch = event->launch;
    const Event *checked = NULL;
    for (const Event *call = launch->events; call < launch->events + launch->event_count; call++) {
        if (!call->exchange)
            continue;
        const bool is_like_last =
            checked && checked->path == call->path && checked->exchange->mask == call->exchange->mask;
        if (check_width(pass, call) || (!is_like_last && (check_caller(pass, call) || check_arrivals(pass, call))))
            return;
        checked = call;
    }
    if (checked)
        check_sources(pass, launch);
}

const Check check_warp_mask = {
    .rule = {.id = "warp-mask",
             .summary = "The mask of a shuffle, vote or __syncwarp does not match the lanes that make the call.",
             .help =
                 "Each caller must be in the mask, and each lane of the mask that has not exited must make the same "
                 "call. A shuffle that reads a lane which takes no part gives an undefined value. Keep whole warps "
                 "in the call, with a neutral value for the lanes that have no work.",
             .cwe = 821},
    .after_launch = after_launch,
};
