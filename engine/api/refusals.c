#include "engine/api/refusals.h"

#include "engine/exec/access.h"
#include "engine/exec/havoc.h"
#include "engine/exec/operator.h"
#include "engine/exec/order.h"
#include "engine/memory/memory.h"
#include "engine/memory/state.h"

#include <string.h>

enum {
    INVALID_VALUE = 1,
    INVALID_PITCH = 12,
    INVALID_SYMBOL = 13,
    INVALID_DIRECTION = 21,
    INVALID_HANDLE = 400,
    ALREADY_REGISTERED = 712,
    NOT_REGISTERED = 713,
    NOT_SUPPORTED = 801
};
enum { HOST_TO_HOST, HOST_TO_DEVICE, DEVICE_TO_HOST };
enum { EVENT_WITHOUT_TIMING = 2, EVENT_BETWEEN_PROCESSES = 4 };

typedef struct Row Row;

typedef struct {
    Machine *machine;
    const ApiCall *call;
    const Row *row;
    Term *error;     // what the call returns
    bool is_refused; // for sure
} Checker;

struct Row {
    const char *name; // also of its Async form and of its versions
    void (*check)(Checker *checker);
    int first, second, third; // positions of arguments, or what the check says
};

// An event of the runtime, by order_maker.
typedef struct {
    Term *flags;
    Site made;
    bool may_be_recorded;
} Timer;

Term *refusals_notice(Machine *machine)
{
    if (machine->world->probing)
        return NULL;
    machine->device.has_refused = true;
    return term_variable(machine->terms, SYMBOL_DEVICE, (Interval){0, 1}, "a refused call");
}

Term *refusals_emit(Machine *machine, const IrNode *node, const char *function, Refusal refusal)
{
    Terms *terms = machine->terms;
    if (machine->world->probing || term_is_false(refusal.happens) ||
        machine_proves(machine, term_not(terms, refusal.happens)))
        return terms->zero;
    if (!(refusal.happens->depends & ~SYMBOLS_KNOWN))
        refusal.is_noticed = refusals_notice(machine);
    Event *event = machine_emit(machine, EVENT_CALL, node);
    event->api = function;
    event->refusal = arena_copy(machine->arena, &refusal, sizeof refusal);
    return refusal.is_noticed ? refusal.is_noticed : terms->zero;
}

// Otherwise a call that is missing from the trace may have been made.
static bool has_followed_all(Machine *machine)
{
    return machine->from_main && !machine->budget.cuts.count && !machine->openings.count &&
           term_is_false(ghost_get(machine->world, machine->device.attributes_unknown));
}

static Term *argument(const Checker *checker, int position)
{
    return api_argument(checker->machine, checker->call, (size_t)position).bits;
}

static void refuse(Checker *checker, int error, Refusal refusal)
{
    Machine *machine = checker->machine;
    const ApiCall *call = checker->call;
    if (checker->is_refused)
        return;
    checker->is_refused = term_is_true(state_decide(machine->world, refusal.happens));
    Term *is_noticed = refusals_emit(machine, call->node, call->routine->function->name, refusal);
    if (!term_is_false(is_noticed)) {
        checker->error = term_times(machine->terms, is_noticed, error);
        machine->events.items[machine->events.count - 1].region.node = api_argument_node(call, 0);
    }
}

// The positions of the pitch, the width and the height.
static void check_pitch_at(Checker *checker, int position, int error)
{
    Terms *terms = checker->machine->terms;
    Term *pitch = argument(checker, position), *width = argument(checker, checker->row->second);
    Term *rows = argument(checker, checker->row->second + 1), *is_narrow = term_lt(terms, pitch, width);
    Refusal refusal = {term_and(terms, is_narrow, term_lt(terms, terms->one, rows)),
                       "is given a pitch of # bytes for rows of # bytes",
                       {pitch, width},
                       .advice = "give the pitch in bytes, from the start of one row to the start of the next"};
    refuse(checker, error, refusal);
    // A fill of one row has no use for its pitch, and a copy of one may leave it zero.
    refusal.happens = term_all(terms, (Term *[]){is_narrow, term_eq(terms, rows, terms->one), pitch}, 3);
    if (error == INVALID_PITCH)
        refuse(checker, INVALID_VALUE, refusal);
}

// The positions of a pitch, of the width, which the height follows, and of a second pitch or 0.
static void check_pitch(Checker *checker)
{
    const int error = strstr(checker->row->name, "Memset") ? INVALID_VALUE : INVALID_PITCH;
    check_pitch_at(checker, checker->row->first, error);
    if (checker->row->third)
        check_pitch_at(checker, checker->row->third, error);
}

static Value member(const Checker *checker, int offset, IrType type)
{
    Machine *machine = checker->machine;
    return memory_load(machine->world, value_offset(machine->terms, api_argument(machine, checker->call, 0), offset),
                       type);
}

// Of a cudaMemcpy3DParms. Its width counts bytes, or an array's elements, which are no smaller.
static void check_volume(Checker *checker)
{
    enum { SOURCE = 0, TARGET = 64, PITCH = 40, WIDTH = 128, HEIGHT = 136 };
    Machine *machine = checker->machine;
    Terms *terms = machine->terms;
    Term *width = member(checker, WIDTH, TYPE_SIZE).bits;
    Term *has_rows = term_lt(terms, terms->one, member(checker, HEIGHT, TYPE_SIZE).bits);
    for (int end = SOURCE; end <= TARGET; end += TARGET) {
        Term *pitch = member(checker, end + PITCH, TYPE_SIZE).bits;
        Term *is_pointer = term_not(terms, operator_truth(machine, member(checker, end, TYPE_POINTER)));
        refuse(checker, INVALID_PITCH,
               (Refusal){term_all(terms, (Term *[]){is_pointer, has_rows, term_lt(terms, pitch, width)}, 3),
                         "is given a pitch of # bytes for an extent that is # wide",
                         {pitch, width},
                         .advice = "give the pitch in bytes, from the start of one row to the start of the next"});
    }
}

// Calls `check` for each object that the argument is known to point to.
static void each_target(Checker *checker, int position, void (*check)(Checker *checker, const Target *target))
{
    Targets targets;
    pointer_targets(checker->machine->world, api_argument(checker->machine, checker->call, (size_t)position), &targets);
    for (size_t i = 0; i < targets.count; i++)
        if (targets.items[i].object &&
            (targets.items[i].object->space != SPACE_UNKNOWN || targets.items[i].object->storage->text))
            check(checker, &targets.items[i]);
}

static void check_is_symbol(Checker *checker, const Target *target)
{
    const Object *object = target->object;
    if (object->is_shadow || (object->is_variable && object->space != SPACE_HOST)) {
        refuse(checker, INVALID_SYMBOL,
               (Refusal){term_and(checker->machine->terms, target->when, target->offset),
                         "is given a part of a variable, # bytes from its start",
                         {target->offset},
                         .advice = "pass the whole variable, and the part's place as the offset",
                         .object = object});
        return;
    }
    refuse(checker, INVALID_SYMBOL,
           (Refusal){target->when,
                     object->is_variable && !object->name
                         ? "is given an address where it needs a __device__ or __constant__ variable itself"
                         : "is given something that is not a __device__ or __constant__ variable",
                     .advice = "pass the variable's name with no '&' and no cast; use cudaMemcpy for allocated memory",
                     .object = object->name ? object : NULL});
}

// The positions of the symbol and of the direction or 0, and the one direction from or to the host that is right.
static void check_symbol(Checker *checker)
{
    Terms *terms = checker->machine->terms;
    each_target(checker, checker->row->first, check_is_symbol);
    if (!checker->row->second)
        return;
    Term *direction = argument(checker, checker->row->second);
    refuse(checker, INVALID_DIRECTION,
           (Refusal){term_and(terms, term_le(terms, direction, term_constant(terms, DEVICE_TO_HOST)),
                              term_ne(terms, direction, term_constant(terms, checker->row->third))),
                     "is given a direction in which the symbol would be on the host",
                     .advice = "leave the direction out, or use cudaMemcpyDefault"});
}

static const char *way_to_free(const Object *object)
{
    return object->is_variable             ? "do not free it"
           : object->space == SPACE_PINNED ? "free it with cudaFreeHost"
           : object->space == SPACE_HOST   ? "free it with the function that goes with its allocation"
                                           : "free it with cudaFree";
}

// What the host frees of device memory, and the runtime of pageable memory with cudaFree, is a matter of memory spaces.
static void check_freed(Checker *checker, const Target *target)
{
    static const char *const kinds[] = {
        [SPACE_HOST] = "is given memory that the runtime did not allocate",
        [SPACE_PINNED] = "is given pinned host memory",
        [SPACE_MANAGED] = "is given managed memory",
    };
    Terms *terms = checker->machine->terms;
    const Object *object = target->object;
    const Space own = (Space)checker->row->first, space = object->space;
    // Which side a tensor's or a container's memory is on may be open.
    const bool is_called_for = object->size_node || object->is_variable || space == SPACE_HOST;
    if (!is_called_for || space == SPACE_UNKNOWN ||
        (own == SPACE_GLOBAL ? space == SPACE_HOST : space > SPACE_MANAGED) ||
        (own == SPACE_HOST && space == SPACE_HOST))
        return;
    if (object->is_variable && space != SPACE_HOST)
        refuse(checker, INVALID_VALUE,
               (Refusal){target->when, "is given a variable, not an allocation", .advice = way_to_free(object),
                         .object = object});
    else if (space != own && !(own == SPACE_GLOBAL && space == SPACE_MANAGED))
        refuse(checker, INVALID_VALUE,
               (Refusal){target->when, kinds[space], .advice = way_to_free(object), .object = object});
    else if (space == SPACE_MANAGED && strstr(checker->call->routine->function->name, "Async"))
        refuse(checker, NOT_SUPPORTED,
               (Refusal){target->when, kinds[space], .advice = way_to_free(object), .object = object});
    else
        refuse(checker, INVALID_VALUE,
               (Refusal){term_and(terms, target->when, target->offset),
                         "is given a pointer # bytes from the start of an allocation",
                         {target->offset},
                         .advice = "free the pointer that the allocation gave, once",
                         .object = object});
}

// The space that it frees.
static void check_free(Checker *checker)
{
    each_target(checker, 0, check_freed);
}

static void check_is_managed(Checker *checker, const Target *target)
{
    if (target->object->space == SPACE_GLOBAL && target->object->size_node)
        refuse(checker, INVALID_VALUE,
               (Refusal){target->when, "is given device memory, not managed memory",
                         .advice = "allocate it with cudaMallocManaged, or leave the call out",
                         .object = target->object});
}

static void check_managed(Checker *checker)
{
    each_target(checker, 0, check_is_managed);
}

static Region first_byte(const Checker *checker, const Target *target)
{
    return access_region(checker->machine, target, value_nothing(checker->machine->terms),
                         checker->machine->terms->one);
}

static bool is_runtimes(const Object *object)
{
    return object->size_node && (object->space == SPACE_PINNED || object->space == SPACE_GLOBAL);
}

static void check_is_pageable(Checker *checker, const Target *target)
{
    Terms *terms = checker->machine->terms;
    const Object *object = target->object;
    const bool registers = checker->row->first;
    if (is_runtimes(object))
        refuse(checker, INVALID_VALUE,
               (Refusal){target->when, "is given memory that the runtime allocated",
                         .advice = "register and unregister only the host's own memory", .object = object});
    // Several ranges of one object are not told apart.
    else if (registers && object->space == SPACE_HOST && object->storage->registrations == 1)
        refuse(checker, ALREADY_REGISTERED,
               (Refusal){term_and(terms, target->when, term_not(terms, first_byte(checker, target).unregistered)),
                         "is given memory that is already registered", .advice = "register it once", .object = object});
    else if (!registers && object->space == SPACE_HOST && has_followed_all(checker->machine))
        refuse(checker, NOT_REGISTERED,
               (Refusal){term_and(terms, target->when, first_byte(checker, target).unmapped),
                         "is given memory that is not registered",
                         .advice = "unregister it once, and only after cudaHostRegister", .object = object});
}

// Whether it registers.
static void check_registration(Checker *checker)
{
    each_target(checker, 0, check_is_pageable);
}

static void check_is_mapped(Checker *checker, const Target *target)
{
    if (target->object->space == SPACE_HOST && has_followed_all(checker->machine))
        refuse(checker, INVALID_VALUE,
               (Refusal){term_and(checker->machine->terms, target->when, first_byte(checker, target).unmapped),
                         "is given pageable memory", .advice = "allocate it with cudaHostAlloc, or register it first",
                         .object = target->object});
}

static void check_mapping(Checker *checker)
{
    each_target(checker, 1, check_is_mapped);
}

// The position of the flags, and all that there are.
static void check_flags(Checker *checker)
{
    Terms *terms = checker->machine->terms;
    Term *flags = argument(checker, checker->row->first);
    refuse(checker, INVALID_VALUE,
           (Refusal){term_lt(terms, term_constant(terms, checker->row->second), flags),
                     "is given the flags #, which it does not have",
                     {flags},
                     .advice = "pass only the flags that this call's manual lists"});
}

static Term *has_flag(Terms *terms, Term *flags, int flag)
{
    return term_truth(terms, term_bitwise(terms, '&', flags, term_constant(terms, flag)));
}

static Term *event_flags(const Checker *checker)
{
    return checker->call->count > 1 ? argument(checker, 1) : checker->machine->terms->zero;
}

static void check_event_flags(Checker *checker)
{
    Terms *terms = checker->machine->terms;
    Term *flags = event_flags(checker);
    refuse(checker, INVALID_VALUE,
           (Refusal){term_and(terms, has_flag(terms, flags, EVENT_BETWEEN_PROCESSES),
                              term_not(terms, has_flag(terms, flags, EVENT_WITHOUT_TIMING))),
                     "is given cudaEventInterprocess without cudaEventDisableTiming", .advice = "pass both flags"});
}

static void remember_event(const Checker *checker)
{
    Machine *machine = checker->machine;
    const Term *handle =
        order_maker(machine, memory_load(machine->world, api_argument(machine, checker->call, 0), TYPE_POINTER));
    const Timer timer = {event_flags(checker), machine_site(machine, checker->call->node),
                         machine->world->iterations.count > 0};
    if (term_is_constant(handle) && !(timer.flags->depends & SYMBOL_ITERATION))
        map_put(machine->arena, &machine->device.timers, handle, arena_copy(machine->arena, &timer, sizeof timer));
}

static Timer *timer_at(const Checker *checker, int position)
{
    Machine *machine = checker->machine;
    return map_get(&machine->device.timers,
                   order_maker(machine, api_argument(machine, checker->call, (size_t)position)));
}

// The position of the event. One that is not known may be any.
static void note_record(Checker *checker)
{
    Timer *timer = timer_at(checker, checker->row->first);
    *(timer ? &timer->may_be_recorded : &checker->machine->device.records_any_event) = true;
}

// An event that a loop picks from an array is known in the first round.
static const Timer *first_timer_at(const Checker *checker, int position, Term **is_first)
{
    Machine *machine = checker->machine;
    Terms *terms = machine->terms;
    Term *maker = order_maker(machine, api_argument(machine, checker->call, (size_t)position));
    const TermList rounds = term_symbols(terms, maker, SYMBOL_ITERATION);
    for (size_t i = 0; i < rounds.count; i++) {
        maker = term_replace(terms, maker, rounds.items[i], terms->zero);
        *is_first = term_and(terms, *is_first, term_not(terms, rounds.items[i]));
    }
    return map_get(&machine->device.timers, maker);
}

static void check_timing(Checker *checker)
{
    Terms *terms = checker->machine->terms;
    for (int position = 1; position <= 2; position++) {
        Term *is_first = terms->one;
        const Timer *timer = first_timer_at(checker, position, &is_first);
        if (!timer)
            continue;
        refuse(checker, INVALID_HANDLE,
               (Refusal){term_and(terms, is_first, has_flag(terms, timer->flags, EVENT_WITHOUT_TIMING)),
                         "is given an event that was created with cudaEventDisableTiming",
                         .advice = "create the events that are timed without that flag", .cause = timer->made,
                         .cause_text = "the event is created here"});
        if (!timer->may_be_recorded && !checker->machine->device.records_any_event &&
            has_followed_all(checker->machine))
            refuse(checker, INVALID_HANDLE,
                   (Refusal){is_first, "is given an event that has never been recorded",
                             .advice = "call cudaEventRecord on both events first", .cause = timer->made,
                             .cause_text = "the event is created here"});
    }
}

// A call whose result is dropped only clears the error.
static void note_clearing(Checker *checker)
{
    Machine *machine = checker->machine;
    if (machine->device.has_refused && machine->dropped == checker->call->node)
        machine_emit(machine, EVENT_CALL, checker->call->node);
}

static const Row rows[] = {
    {"cudaMemcpy2D", check_pitch, 1, 4, 3},
    {"cudaMemcpy2DToArray", check_pitch, 4, 5, 0},
    {"cudaMemcpy2DFromArray", check_pitch, 1, 5, 0},
    {"cudaMemcpy3D", check_volume, 0, 0, 0},
    {"cudaMemset2D", check_pitch, 1, 3, 0},
    {"cudaMemcpyToSymbol", check_symbol, 0, 4, HOST_TO_DEVICE},
    {"cudaMemcpyFromSymbol", check_symbol, 1, 4, DEVICE_TO_HOST},
    {"cudaGetSymbolAddress", check_symbol, 1, 0, 0},
    {"cudaGetSymbolSize", check_symbol, 1, 0, 0},
    {"cudaFree", check_free, SPACE_GLOBAL, 0, 0},
    {"cudaFreeHost", check_free, SPACE_PINNED, 0, 0},
    {"free", check_free, SPACE_HOST, 0, 0},
    {"operator delete", check_free, SPACE_HOST, 0, 0},
    {"cudaMemPrefetch", check_managed, 0, 0, 0},
    {"cudaMemAdvise", check_managed, 0, 0, 0},
    {"cudaHostRegister", check_registration, true, 0, 0},
    {"cudaHostGetDevicePointer", check_mapping, 0, 0, 0},
    {"cudaStreamCreateWithFlags", check_flags, 1, 1, 0},
    {"cudaStreamCreateWithPriority", check_flags, 1, 1, 0},
    {"cudaStreamWaitEvent", check_flags, 2, 1, 0},
    {"cudaHostUnregister", check_registration, 0, 0, 0},
    {"cudaEventCreate", check_event_flags, 0, 0, 0},
    {"cudaEventCreateWithFlags", check_event_flags, 0, 0, 0},
    {"cudaEventRecord", note_record, 0, 0, 0},
    {"cudaEventRecordWithFlags", note_record, 0, 0, 0},
    {"cudaGraphAddEventRecordNode", note_record, 4, 0, 0},
    {"cudaEventElapsedTime", check_timing, 0, 0, 0},
    {"cudaGetLastError", note_clearing, 0, 0, 0},
};

static const Row *find_row(const char *name)
{
    for (size_t i = 0; i < COUNT(rows); i++) {
        const size_t length = *name == *rows[i].name ? strlen(rows[i].name) : 0;
        if (length && !strncmp(name, rows[i].name, length) &&
            (!name[length] || name[length] == '_' || !strncmp(name + length, "Async", strlen("Async"))))
            return &rows[i];
    }
    return NULL;
}

Value refusals_run(Machine *machine, const ApiCall *call)
{
    const Row *row = machine->thread ? NULL : find_row(call->routine->function->name);
    if (!row)
        return call->model->run(machine, call);
    Checker checker = {machine, call, row, machine->terms->zero, false};
    row->check(&checker);
    // What a refused call was meant to write is not held against the code after it.
    const Value result = checker.is_refused
                             ? havoc_unseen(machine, call->node, call->routine, call->arguments, call->count)
                             : call->model->run(machine, call);
    if (row->check == check_event_flags)
        remember_event(&checker);
    const bool has_error = checker.is_refused || !term_is_false(checker.error);
    return has_error && type_is_integer(call->node->type) ? value_of(machine->terms, checker.error) : result;
}
