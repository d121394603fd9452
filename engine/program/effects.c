// One function is summarised without regard to order: each local stands for all that is ever stored in it.
#include "engine/program/effects.h"

#include <string.h>

enum {
    MAX_PLACES_OF_ROOT = 48,
    MAX_PLACES = 512,     // in one list of a summary
    MAX_CANDIDATES = 128, // of one call
    MAX_ROUNDS = 8,
    MAX_SCAN_BYTES = 24 << 20,
    POINTER_BYTES = 8,
    VECTOR_BYTES = 16,
    LAUNCH_ARGUMENTS = 5
};

typedef struct {
    Program *program;
    Arena arena;
    const IrSlot *slots;
    uint32_t parameter_count;
    Effects *effects;
    Places *locals; // what each slot may hold
    uint32_t heap;  // one more slot, for all memory that the function allocates
    Places old;     // of the UPDATE around
    bool has_grown; // a local may hold more than was thought
    bool is_vast;
} Scan;

static bool same_root(const Place *a, const Place *b)
{
    return a->variable == b->variable && a->slot == b->slot && a->is_local == b->is_local;
}

static bool same_pointer(const Place *a, const Place *b)
{
    return same_root(a, b) && a->is_beyond == b->is_beyond && a->load_count == b->load_count &&
           !memcmp(a->loads, b->loads, a->load_count * sizeof *a->loads);
}

// Returns whether the list changed. With `widens`, two offsets from one pointer become any offset, so that loops end.
static bool add_place(Arena *arena, Places *places, Place place, bool widens)
{
    size_t of_root = 0;
    for (size_t i = 0; i < places->count; i++) {
        Place *known = &places->items[i];
        of_root += same_root(known, &place);
        if (!same_pointer(known, &place))
            continue;
        if (interval_within(place.bytes, known->bytes))
            return false;
        if (widens || (place.bytes.low <= known->bytes.high + 1 && known->bytes.low <= place.bytes.high + 1)) {
            known->bytes = widens ? INTERVAL_ALL : interval_hull(known->bytes, place.bytes);
            return true;
        }
    }
    const bool is_widest = !place.load_count && interval_within(INTERVAL_ALL, place.bytes);
    if (of_root >= MAX_PLACES_OF_ROOT && !is_widest)
        return add_place(arena, places,
                         (Place){place.variable, place.slot, place.is_local, .bytes = INTERVAL_ALL,
                                 .is_beyond = place.is_beyond || place.load_count},
                         widens);
    LIST_PUSH(arena, *places, place);
    return true;
}

static Places joined(Scan *scan, Places a, Places b)
{
    if (!a.count || !b.count)
        return a.count ? a : b;
    Places both = {0};
    for (size_t i = 0; i < a.count + b.count; i++)
        add_place(&scan->arena, &both, i < a.count ? a.items[i] : b.items[i - a.count], true);
    return both;
}

static Places single(Scan *scan, Place place)
{
    return (Places){arena_copy(&scan->arena, &place, sizeof place), 1, 1};
}

static Places moved(Scan *scan, Places places, Interval by)
{
    Places result = {0};
    for (size_t i = 0; i < places.count; i++) {
        Place place = places.items[i];
        place.bytes = place.is_beyond ? place.bytes : interval_add(place.bytes, by);
        LIST_PUSH(&scan->arena, result, place);
    }
    return result;
}

// All that the pointers in these places reach.
static Places beyond(Scan *scan, Places places)
{
    Places result = {0}, pending = {0};
    for (size_t i = 0; i < places.count; i++)
        LIST_PUSH(&scan->arena, pending, places.items[i]);
    for (size_t i = 0; i < pending.count; i++) {
        Place place = pending.items[i];
        for (size_t j = 0; place.is_local && j < scan->locals[place.slot].count; j++) {
            Place held = scan->locals[place.slot].items[j];
            held.bytes = held.is_beyond ? held.bytes : INTERVAL_ALL;
            if (add_place(&scan->arena, &result, held, true))
                LIST_PUSH(&scan->arena, pending, held);
        }
        place.is_beyond = true;
        if (!place.is_local)
            add_place(&scan->arena, &result, place, true);
    }
    return result;
}

// Where the pointers at these addresses point.
static Places loaded(Scan *scan, Places addresses)
{
    Places result = {0};
    for (size_t i = 0; i < addresses.count; i++) {
        Place place = addresses.items[i];
        if (place.is_local) {
            result = joined(scan, result, scan->locals[place.slot]);
            continue;
        }
        if (!place.is_beyond && interval_is_point(place.bytes) && place.load_count < PLACE_MAX_LOADS) {
            place.loads[place.load_count++] = (int64_t)place.bytes.low;
            place.bytes = (Interval){0, 0};
        } else {
            place.is_beyond = true;
        }
        result = joined(scan, result, single(scan, place));
    }
    return result;
}

static void record(Scan *scan, Places *list, Places places)
{
    for (size_t i = 0; i < places.count && list->count <= MAX_PLACES; i++)
        if (!places.items[i].is_local)
            add_place(&scan->program->arena, list, places.items[i], false);
    scan->is_vast |= list->count > MAX_PLACES;
}

static void write_bytes(Scan *scan, Places addresses, Wide bytes)
{
    record(scan, &scan->effects->written, moved(scan, addresses, (Interval){0, bytes - 1}));
}

static Places heap_of(Scan *scan)
{
    return single(scan, (Place){.slot = scan->heap, .is_local = true});
}

// What allocated memory holds is kept once that memory's address gets out.
static void let_out(Scan *scan, Places *list, Places value)
{
    record(scan, list, value);
    for (size_t i = 0; i < value.count; i++)
        if (value.items[i].is_local && value.items[i].slot == scan->heap)
            record(scan, &scan->effects->kept, scan->locals[scan->heap]);
}

static void store(Scan *scan, Places addresses, Places value)
{
    bool gets_out = false;
    for (size_t i = 0; i < addresses.count && value.count; i++) {
        const Place *place = &addresses.items[i];
        for (size_t j = 0; place->is_local && j < value.count; j++)
            scan->has_grown |= add_place(&scan->arena, &scan->locals[place->slot], value.items[j], true);
        gets_out |= !place->is_local;
    }
    if (gets_out)
        let_out(scan, &scan->effects->kept, value);
}

// The callee's places as the caller sees them.
static Places translated(Scan *scan, Places places, const Places *arguments, size_t count)
{
    Places result = {0};
    for (size_t i = 0; i < places.count; i++) {
        const Place *place = &places.items[i];
        if (place->variable) {
            LIST_PUSH(&scan->arena, result, *place);
            continue;
        }
        Places found = place->slot < count ? arguments[place->slot] : (Places){0};
        for (size_t j = 0; j < place->load_count; j++)
            found = loaded(scan, moved(scan, found, (Interval){place->loads[j], place->loads[j]}));
        found = moved(scan, found, place->bytes);
        found = place->is_beyond ? beyond(scan, found) : found;
        for (size_t j = 0; j < found.count; j++)
            LIST_PUSH(&scan->arena, result, found.items[j]);
    }
    return result;
}

static Places call_known(Scan *scan, Routine *callee, const Places *arguments, size_t count)
{
    const Effects *effects = routine_effects(scan->program, callee);
    scan->is_vast |= effects->is_vast;
    scan->effects->is_provisional |= effects->is_unfinished || effects->is_provisional;
    const Places written = translated(scan, effects->written, arguments, count);
    record(scan, &scan->effects->written, written);
    record(scan, &scan->effects->released, translated(scan, effects->released, arguments, count));
    store(scan, written, translated(scan, effects->kept, arguments, count));
    scan->effects->calls_unseen |= effects->calls_unseen;
    scan->effects->sets_device |= effects->sets_device;
    scan->effects->resets_device |= effects->resets_device;
    return joined(scan, translated(scan, effects->returned, arguments, count),
                  callee->allocates ? heap_of(scan) : (Places){0});
}

Wide argument_reach_bytes(const IrNode *argument, const IrSlot *parameter)
{
    while (argument->op == IR_CALLABLE || (argument->op == IR_SEQUENCE && argument->count))
        argument = argument->operands[argument->op == IR_SEQUENCE ? argument->count - 1 : 0];
    if (argument->op == IR_TOUCH || argument->op == IR_WINDOW)
        return argument->number;
    if (argument->op == IR_ERASE && argument->operands[0]->op == IR_WINDOW)
        return argument->operands[0]->number;
    const int64_t bytes = argument->op == IR_ERASE ? argument->number : parameter ? parameter->element_bytes : 0;
    // The address of a member gives a callee that member, not what lies around it.
    return (argument->op == IR_ERASE ? argument->operands[0] : argument)->op == IR_FIELD && bytes > 0 ? bytes
                                                                                                      : WIDE_INFINITY;
}

bool library_stays_inside(const IrFunction *function, const IrSlot *parameter)
{
    if (!function || !parameter || strncmp(function->name, "std::", strlen("std::")) != 0)
        return false;
    const bool is_method = function->slots[0].name ? !strcmp(function->slots[0].name, "this")
                                                   : function->parameter_count > 1 && function->slots[1].name &&
                                                         !strcmp(function->slots[1].name, "this");
    return parameter->read_only || (is_method && !parameter->by_address && !strstr(function->name, "iterator") &&
                                    !strstr(function->name, "ranges"));
}

// `callee` is NULL when it is not known.
static Places call_unseen(Scan *scan, const Routine *callee, const IrNode *const *nodes, const Places *arguments,
                          size_t count)
{
    const IrFunction *function = callee ? callee->function : NULL;
    const Modelled library = callee ? callee->library : (Modelled){0};
    Places given = {0}, holders = {0}, outer = {0};
    for (size_t i = 0; i < count; i++) {
        const IrSlot *parameter = function && i < function->parameter_count ? &function->slots[i] : NULL;
        const Wide bytes = library.is_cuda && parameter && parameter->element_bytes > 0
                               ? parameter->element_bytes
                               : argument_reach_bytes(nodes[i], parameter);
        const Places here = moved(scan, arguments[i], (Interval){0, bytes - 1}), further = beyond(scan, here);
        const bool is_written =
            !library.writes_nothing && !(parameter && (parameter->read_only || parameter->by_address));
        if (is_written || (i == 0 && strstr(function ? function->name : "", "ToSymbol")))
            record(scan, &scan->effects->written, here);
        if (library.model ? library.follows_pointers : !library_stays_inside(function, parameter))
            record(scan, &scan->effects->written, further);
        if ((i == 0 && library.releases) || (function && !function->is_system && is_written))
            record(scan, &scan->effects->released, arguments[i]);
        if (library.releases_all || (function && !function->is_system))
            record(scan, &scan->effects->released, further);
        given = joined(scan, given, joined(scan, here, further));
        // Text and numbers hold no address.
        const bool has_room = !parameter || parameter->by_address || !parameter->element_bytes ||
                              parameter->element_bytes >= POINTER_BYTES;
        if (is_written ? has_room && !library.is_cuda : i == 0 && callee && routine_returns_aggregate(callee))
            holders = joined(scan, holders, arguments[i]);
    }
    for (size_t i = 0; i < given.count; i++)
        if (!given.items[i].is_local)
            LIST_PUSH(&scan->arena, outer, given.items[i]);
    for (size_t i = 0; i < holders.count; i++)
        if (holders.items[i].is_local)
            store(scan, single(scan, holders.items[i]), outer);
    scan->effects->calls_unseen |= function && !function->is_system;
    scan->effects->sets_device |= library.sets_device;
    scan->effects->resets_device |= library.resets_device;
    return library.allocates ? heap_of(scan) : given;
}

static Places scan_call(Scan *scan, const IrNode *node, const Places *operands)
{
    const size_t first = node->op == IR_LAUNCH ? LAUNCH_ARGUMENTS : 1, count = node->count - first;
    Routine *named = program_routine(scan->program, node->operands[0]);
    const Routines callees = named ? (Routines){&named, 1, 1} : program_candidates(scan->program, node);
    Places result = {0};
    scan->is_vast |= node->op == IR_CALL && callees.count > MAX_CANDIDATES;
    for (size_t i = 0; i < callees.count && !scan->is_vast; i++) {
        Routine *callee = callees.items[i];
        // A launch through a pointer is common in wrappers, and each kernel's own variables come with its name.
        if (callee->function->body && !callee->library.model && (named || node->op == IR_CALL))
            result = joined(scan, result, call_known(scan, callee, operands + first, count));
        else if (named || node->op == IR_CALL)
            result = joined(scan, result, call_unseen(scan, callee, node->operands + first, operands + first, count));
    }
    if (!callees.count || (!named && node->op == IR_LAUNCH))
        result = call_unseen(scan, NULL, node->operands + first, operands + first, count);
    if (node->type.kind == IR_POINTER && callees.count && count && routine_returns_aggregate(callees.items[0]))
        return operands[first];
    return node->type.size_bytes == POINTER_BYTES && node->type.kind != IR_FLOAT ? result : (Places){0};
}

// A function that is handed to other code may be called with anything that it is handed along with.
static void scan_callback(Scan *scan, const IrNode *function, Places closure)
{
    Routine *callback = program_routine(scan->program, function);
    if (callback && callback->function->body && !callback->library.model)
        call_known(scan, callback, (Places[]){closure, closure}, 1 + routine_returns_aggregate(callback));
}

static Places scan_vector(Scan *scan, const IrNode *node, const Places *operands)
{
    const Places data = loaded(scan, operands[0]);
    if (node->op == IR_VECTOR_DATA || node->op == IR_VECTOR_SIZE)
        return node->op == IR_VECTOR_DATA ? data : (Places){0};
    write_bytes(scan, operands[0], VECTOR_BYTES);
    write_bytes(scan, data, WIDE_INFINITY);
    record(scan, &scan->effects->released, data);
    if (node->count > 2)
        store(scan, operands[0], beyond(scan, moved(scan, operands[2], (Interval){0, WIDE_INFINITY})));
    return (Places){0};
}

static Places scan_operation(Scan *scan, const IrNode *node, const Places *operands)
{
    switch (node->op) {
    case IR_FIELD:
        return moved(scan, operands[0], (Interval){node->number, node->number});
    case IR_INDEX:
        if (node->operands[1]->op == IR_INT)
            return moved(scan, operands[0],
                         interval_mul((Interval){node->number, node->number},
                                      (Interval){node->operands[1]->number, node->operands[1]->number}));
        return moved(scan, operands[0],
                     node->operands[0]->op == IR_WINDOW
                         ? (Interval){0, wide_max(node->operands[0]->number - node->number, 0)}
                         : INTERVAL_ALL);
    case IR_TOUCH:
        if (node->flags & IR_WRITES)
            write_bytes(scan, operands[0], node->number);
        return operands[0];
    case IR_LOAD:
        return node->type.kind == IR_POINTER ? loaded(scan, operands[0]) : (Places){0};
    case IR_STORE:
    case IR_UPDATE:
        write_bytes(scan, operands[0], node->type.size_bytes);
        store(scan, operands[0], operands[1]);
        return operands[1];
    case IR_COPY:
        store(scan, operands[0],
              node->number >= POINTER_BYTES ? beyond(scan, moved(scan, operands[1], (Interval){0, node->number - 1}))
                                            : (Places){0});
        // fall through
    case IR_ZERO:
        write_bytes(scan, operands[0], node->number);
        return operands[0];
    case IR_CONVERT:
        // An address that becomes a number may be written through from anywhere.
        if (node->type.kind != IR_BOOL && node->type.kind != IR_POINTER)
            write_bytes(scan, moved(scan, operands[0], INTERVAL_ALL), 1);
        return node->type.kind == IR_POINTER ? operands[0] : (Places){0};
    case IR_CALLABLE:
        for (size_t i = 1; i < node->count; i++)
            scan_callback(scan, node->operands[i], operands[0]);
        // fall through
    case IR_WINDOW:
    case IR_ERASE:
    case IR_CLEANUP:
        return operands[0];
    case IR_IF:
        return node->count > 2 ? joined(scan, operands[1], operands[2]) : (Places){0};
    case IR_SEQUENCE:
        return node->count ? operands[node->count - 1] : (Places){0};
    case IR_RETURN:
        let_out(scan, &scan->effects->returned, node->count ? operands[0] : (Places){0});
        return (Places){0};
    case IR_CALL:
    case IR_LAUNCH:
        return scan_call(scan, node, operands);
    case IR_OPAQUE:
        return call_unseen(scan, NULL, node->operands, operands, node->count);
    default:
        return node->op >= IR_VECTOR_DATA ? scan_vector(scan, node, operands) : (Places){0};
    }
}

// Where the node's value may point.
static Places scan_node(Scan *scan, const IrNode *node)
{
    if (scan->is_vast || scan->arena.total_bytes > MAX_SCAN_BYTES)
        return (Places){0};
    if (node->op == IR_GLOBAL) {
        Variable *variable = program_variable(scan->program, node);
        return variable && !variable->global->is_const && variable->global->storage < IR_IN_SHARED
                   ? single(scan, (Place){.variable = variable})
                   : (Places){0};
    }
    if (node->op == IR_LOCAL)
        return single(
            scan, (Place){.slot = (uint32_t)node->number,
                          .is_local = node->number >= scan->parameter_count || !scan->slots[node->number].by_address});
    if (node->op == IR_FUNCTION)
        scan_callback(scan, node, (Places){0});
    if (node->op == IR_OLD || !node->count)
        return node->op == IR_OLD ? scan->old : (Places){0};
    Places few[4], *operands = node->count <= COUNT(few) ? few : ARENA_ARRAY(&scan->arena, Places, node->count);
    const Places outer = scan->old;
    for (size_t i = 0; i < node->count; i++) {
        const bool is_callee =
            i == 0 && (node->op == IR_CALL || node->op == IR_LAUNCH) && node->operands[0]->op == IR_FUNCTION;
        operands[i] = is_callee ? (Places){0} : scan_node(scan, node->operands[i]);
        if (node->op == IR_UPDATE && i == 0)
            scan->old = node->type.kind == IR_POINTER ? loaded(scan, operands[0]) : (Places){0};
    }
    scan->old = outer;
    return scan_operation(scan, node, operands);
}

static size_t size_of(const Effects *effects)
{
    return effects->written.count + effects->released.count + effects->kept.count + effects->returned.count +
           effects->calls_unseen + effects->sets_device + effects->resets_device;
}

static void add_everything(Scan *scan, Place root)
{
    root.bytes = INTERVAL_ALL;
    const Places whole = single(scan, root);
    root.is_beyond = true;
    Places *const lists[] = {&scan->effects->written, &scan->effects->released, &scan->effects->kept};
    for (size_t i = 0; i < COUNT(lists); i++) {
        record(scan, lists[i], whole);
        record(scan, lists[i], single(scan, root));
    }
}

// For a function that is too tangled to follow: it may do anything to all that it can name.
static void give_up(Scan *scan, Routine *routine)
{
    Routines reached = {0};
    routine_reach(&scan->arena, routine, ARENA_ARRAY(&scan->arena, bool, scan->program->routines.count), &reached);
    for (uint32_t i = 0; i < scan->parameter_count; i++)
        add_everything(scan, (Place){.slot = i});
    for (size_t i = 0; i < reached.count && !scan->is_vast; i++) {
        const Routine *callee = reached.items[i];
        for (size_t j = 0; j < callee->variables.count; j++)
            if (callee->variables.items[j]->global->storage < IR_IN_SHARED)
                add_everything(scan, (Place){.variable = callee->variables.items[j]});
        scan->effects->calls_unseen |= !callee->function->body && !callee->function->is_system;
        scan->effects->sets_device |= callee->library.sets_device;
        scan->effects->resets_device |= callee->library.resets_device;
    }
    scan->effects->is_everything = true;
}

// In a large program, a few calls through pointers reach nearly every variable, and listing them for each function
// would take time and memory that grow with the square of its size.
static void make_vast(Scan *scan)
{
    Effects *effects = scan->effects;
    *effects = (Effects){.calls_unseen = true,
                         .is_everything = true,
                         .is_vast = true,
                         .sets_device = true,
                         .resets_device = scan->program->resets_device,
                         .is_provisional = effects->is_provisional};
    for (uint32_t i = 0; i < scan->parameter_count; i++)
        add_everything(scan, (Place){.slot = i});
}

// Returns whether its effects grew.
static bool summarise(Program *program, Routine *routine)
{
    const IrFunction *function = routine->function;
    const size_t before = size_of(routine->effects);
    Scan scan = {.program = program,
                 .slots = function->slots,
                 .parameter_count = function->parameter_count,
                 .effects = routine->effects,
                 .heap = function->slot_count,
                 .has_grown = function->body && !routine->effects->is_everything};
    scan.locals = ARENA_ARRAY(&scan.arena, Places, function->slot_count + 1);
    for (uint32_t i = 0; i < function->parameter_count; i++)
        if (function->slots[i].type.kind == IR_POINTER)
            LIST_PUSH(&scan.arena, scan.locals[i], (Place){.slot = i});
    routine->effects->is_unfinished = true;
    for (size_t round = 0; scan.has_grown && round < MAX_ROUNDS; round++) {
        scan.has_grown = false;
        scan_node(&scan, function->body);
    }
    if (!scan.is_vast && (scan.has_grown || scan.arena.total_bytes > MAX_SCAN_BYTES))
        give_up(&scan, routine);
    if (scan.is_vast)
        make_vast(&scan);
    routine->effects->is_unfinished = false;
    arena_release(&scan.arena);
    return scan.is_vast || size_of(routine->effects) != before;
}

// A recursive call sees the summary so far, so what rests on one is summarised again until nothing grows.
const Effects *routine_effects(Program *program, Routine *routine)
{
    if (routine->effects)
        return routine->effects;
    const bool is_outermost = !program->summarising++;
    routine->effects = ARENA_NEW(&program->arena, Effects);
    summarise(program, routine);
    if (routine->effects->is_provisional)
        LIST_PUSH(&program->arena, program->provisional, routine);
    Routines *provisional = &program->provisional;
    for (size_t round = 0, has_grown = is_outermost; has_grown && round < MAX_ROUNDS; round++) {
        has_grown = false;
        for (size_t i = 0; i < provisional->count; i++)
            has_grown |= summarise(program, provisional->items[i]);
    }
    while (is_outermost && provisional->count)
        provisional->items[--provisional->count]->effects->is_provisional = false;
    program->summarising--;
    return routine->effects;
}
