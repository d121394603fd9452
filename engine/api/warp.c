#include "engine/api/warp.h"

#include "engine/memory/state.h"
#include "engine/trace/lanes.h"

#include <string.h>

enum { MAX_STRAY_DEPTH = 96 };
enum { MASK, VALUE, SOURCE, WIDTH };

static bool is_alike_in_warp(Machine *machine, Term *condition)
{
    Terms *terms = machine->terms;
    Thread *thread = machine->thread;
    Term *answer = map_get(&thread->alike_in_warp, condition);
    if (answer)
        return term_is_true(answer);
    Term *rank = lanes_rank(terms, thread->launch);
    Term *warp = term_variable(terms, SYMBOL_THREAD, (Interval){0, rank->range.high / GPU_WARP_THREADS}, NULL);
    Term *lane = term_variable(terms, SYMBOL_THREAD, (Interval){0, GPU_WARP_THREADS - 1}, NULL);
    Term *any = lanes_place(terms, thread->launch, condition, warp, lane),
         *first = lanes_place(terms, thread->launch, condition, warp, terms->zero);
    const bool is_alike = any == first || (solver_refutes_at_a_glance(machine->solver, any, term_not(terms, first)) &&
                                           solver_refutes_at_a_glance(machine->solver, first, term_not(terms, any)));
    map_put(machine->arena, &thread->alike_in_warp, condition, is_alike ? terms->one : terms->zero);
    return is_alike;
}

static Term *parting_conditions(Machine *machine)
{
    Term *path = state_condition(machine->world), *parting = machine->terms->one;
    for (size_t i = 0; i < term_conjunct_count(path); i++) {
        Term *condition = term_conjunct(path, i);
        if (condition->depends & SYMBOL_THREAD && !term_has_conjunct(machine->thread->launch->in_grid, condition) &&
            (condition->depends & SYMBOL_UNKNOWN || !is_alike_in_warp(machine, condition)))
            parting = term_and(machine->terms, parting, condition);
    }
    return parting;
}

static Exchange *describe(Machine *machine, const ApiCall *call)
{
    const char *name = call->routine->function->name;
    const size_t first = api_returns_aggregate(call);
    if (!machine->thread || machine->world->probing || !strstr(name, "sync") ||
        !lanes_rank(machine->terms, machine->thread->launch))
        return NULL;
    Term *mask = first < call->count ? call->arguments[first + MASK].bits : term_constant(machine->terms, UINT32_MAX);
    if (mask->depends & ~SYMBOLS_KNOWN)
        return NULL;
    Exchange *exchange = ARENA_NEW(machine->arena, Exchange);
    *exchange = (Exchange){.name = name, .mask = mask, .parting = parting_conditions(machine)};
    machine->events.items[machine->events.count - 1].exchange = exchange;
    return exchange;
}

void warp_describe(Machine *machine, const ApiCall *call)
{
    describe(machine, call);
}

// How many lanes further on the source is, when `moves` holds. Otherwise a lane reads its own value.
typedef struct {
    Term *distance, *moves;
} Route;

static Route route_by_xor(Terms *terms, Term *lane, Term *bits, Term *width)
{
    const bool is_one_bit = term_is_constant(bits) && bits->constant > 0 && !(bits->constant & (bits->constant - 1));
    Term *distance = is_one_bit ? term_sub(terms, bits, term_times(terms, term_bitwise(terms, '&', lane, bits), 2))
                                : term_sub(terms, term_bitwise(terms, '^', lane, bits), lane);
    return (Route){distance, bits->range.high < width->constant
                                 ? terms->one
                                 : term_lt(terms, term_add(terms, term_mod(terms, lane, width), distance), width)};
}

static Route route_of(Terms *terms, const char *name, Term *lane, Term *source, Term *width)
{
    Term *in_part = term_mod(terms, lane, width);
    Term *low = term_mod(terms, source, term_constant(terms, GPU_WARP_THREADS));
    if (strstr(name, "_down_"))
        return (Route){low, term_lt(terms, term_add(terms, in_part, low), width)};
    if (strstr(name, "_up_"))
        return (Route){term_times(terms, low, -1), term_le(terms, low, in_part)};
    if (strstr(name, "_xor_"))
        return route_by_xor(terms, lane, low, width);
    return (Route){term_sub(terms, term_mod(terms, source, width), in_part), terms->one};
}

static Term *threads_of(Terms *terms, const Launch *launch)
{
    return term_mul(terms, term_mul(terms, launch->block_size[0], launch->block_size[1]), launch->block_size[2]);
}

static bool may_end_in_part_warp(Terms *terms, const Launch *launch)
{
    Term *threads = threads_of(terms, launch);
    return !(threads->depends & ~SYMBOLS_KNOWN) &&
           !term_is_false(term_mod(terms, threads, term_constant(terms, GPU_WARP_THREADS)));
}

// Conditions that are lost, or that unseen code decides, are taken to let whole warps come.
static Term *takes_part(Machine *machine, const Exchange *exchange, Term *distance)
{
    Terms *terms = machine->terms;
    const Launch *launch = machine->thread->launch;
    Term *exists = may_end_in_part_warp(terms, launch)
                       ? term_lt(terms, term_add(terms, lanes_rank(terms, launch), distance), threads_of(terms, launch))
                       : terms->one;
    Term *comes = term_without(terms, exchange->parting, terms->one, SYMBOLS_KNOWN | SYMBOL_DATA);
    return term_all(terms,
                    (Term *[]){exists, lanes_move(terms, launch, comes, distance),
                               lanes_named(terms, exchange->mask, exchange->source)},
                    3);
}

// Whether some lane of a warp may be missing here.
static bool is_in_part(Machine *machine, const ApiCall *call)
{
    const Launch *launch = machine->thread->launch;
    const Term *mask = api_argument(machine, call, MASK).bits;
    if (!lanes_rank(machine->terms, launch) || mask->depends & ~SYMBOLS_KNOWN)
        return false;
    return !term_is_constant(mask) || mask->constant != UINT32_MAX || may_end_in_part_warp(machine->terms, launch) ||
           !term_is_true(term_without(machine->terms, parting_conditions(machine), machine->terms->one, SYMBOLS_KNOWN));
}

Value warp_describe_shuffle(Machine *machine, const ApiCall *call, Value result)
{
    Terms *terms = machine->terms;
    const size_t first = api_returns_aggregate(call);
    Exchange *exchange = describe(machine, call);
    Term *stray = terms->zero;
    if (machine->thread && machine->world->probing)
        machine->loops.part_shuffles += is_in_part(machine, call);
    if (exchange && call->count == first + WIDTH + 1)
        exchange->width = call->arguments[first + WIDTH].bits;
    if (machine->thread && exchange && exchange->width && !first && term_is_constant(exchange->width) &&
        exchange->width->constant > 0 && GPU_WARP_THREADS % exchange->width->constant == 0 &&
        !(call->arguments[SOURCE].bits->depends & ~SYMBOLS_KNOWN)) {
        const Launch *launch = machine->thread->launch;
        Term *lane = lanes_own(terms, launch), *earlier = call->arguments[VALUE].marks->stray;
        const Route route = route_of(terms, exchange->name, lane, call->arguments[SOURCE].bits, exchange->width);
        exchange->source = term_add(terms, lane, route.distance);
        Term *absent = term_and(terms, route.moves, term_not(terms, takes_part(machine, exchange, route.distance)));
        stray = exchange->reads_absent = machine_proves(machine, term_not(terms, absent)) ? terms->zero : absent;
        if (earlier && earlier->depth < MAX_STRAY_DEPTH)
            stray =
                term_or(terms, stray,
                        term_choice(terms, route.moves, lanes_move(terms, launch, earlier, route.distance), earlier));
    }
    if (!term_is_false(stray) && result.bits->kind == TERM_SYMBOL && result.bits != call->arguments[VALUE].bits)
        result.bits->symbol->may_be_stray = true;
    machine->loops.part_shuffles += machine->thread && !term_is_false(stray);
    if (result.marks->stray || !term_is_false(stray))
        value_mark(terms, &result)->stray = term_is_false(stray) ? NULL : stray;
    return result;
}
