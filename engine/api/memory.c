// Calls that allocate, copy, fill and free. One function for each turns the roles of a row into events.
#include "engine/memory/memory.h"
#include "engine/api/api.h"
#include "engine/exec/access.h"
#include "engine/memory/content.h"
#include "engine/memory/object.h"
#include "engine/memory/reach.h"
#include "engine/memory/state.h"
#include "engine/trace/value.h"

#include <string.h>

enum { PITCH_ALIGNMENT = 512, ZEROED = 1, POOLED };
enum { HOST_TO_HOST, HOST_TO_DEVICE, DEVICE_TO_HOST, DEVICE_TO_DEVICE };

#define MAX_ALLOCATION_BYTES ((Wide)1 << 44)

typedef struct {
    Value values[ARG_ROLES];
    const IrNode *nodes[ARG_ROLES]; // NULL for a role that the call lacks
} Roles;

static Roles read_roles(Machine *machine, const ApiCall *call)
{
    Roles roles = {0};
    for (size_t role = 0; role < ARG_ROLES; role++)
        roles.values[role] = value_constant(machine->terms, role == ARG_ROWS);
    for (size_t i = 0; i < call->count && i < COUNT(call->model->roles); i++) {
        roles.values[call->model->roles[i]] = call->arguments[i];
        roles.nodes[call->model->roles[i]] = api_argument_node(call, i);
    }
    return roles;
}

// The variable or member that an address names.
static const char *name_at(const Machine *machine, const IrNode *node, Value address)
{
    while (node->op == IR_ERASE || node->op == IR_CONVERT)
        node = node->operands[0];
    const Object *holder = pointer_object(machine->world, address);
    return node->op == IR_FIELD                                      ? node->text
           : holder && holder->is_variable && !holder->element_bytes ? holder->name
                                                                     : NULL;
}

// Allocations are taken to succeed, so code after one runs only with a size that can.
static Term *allocatable(Machine *machine, Term *bytes)
{
    if (term_is_constant(bytes) || bytes->depends & (SYMBOL_UNKNOWN | SYMBOL_DATA))
        return bytes;
    if (bytes->kind == TERM_WRAP && bytes->range.high > INT64_MAX &&
        interval_within(bytes->operands[0]->range, type_range(TYPE_LONG)))
        bytes = bytes->operands[0];
    state_assume(machine->world, term_within(machine->terms, bytes, (Interval){0, MAX_ALLOCATION_BYTES}));
    return bytes;
}

static Value allocate(Machine *machine, const ApiCall *call)
{
    Terms *terms = machine->terms;
    const Roles roles = read_roles(machine, call);
    Term *bytes = allocatable(machine, roles.values[ARG_BYTES].bits);
    if (roles.nodes[ARG_PITCH_RESULT]) {
        bytes = term_times(
            terms, term_div(terms, term_plus(terms, bytes, PITCH_ALIGNMENT - 1), term_constant(terms, PITCH_ALIGNMENT)),
            PITCH_ALIGNMENT);
        api_put(machine, call, roles.values[ARG_PITCH_RESULT], TYPE_SIZE, value_of(machine->terms, bytes));
    }
    bytes = term_mul(terms, bytes, allocatable(machine, roles.values[ARG_ROWS].bits));
    Object *object = object_new(machine->world, machine->thread ? SPACE_HEAP : call->model->space, bytes,
                                machine_site(machine, call->node));
    object->size_argument = roles.values[ARG_BYTES];
    object->size_node = roles.nodes[ARG_BYTES];
    object->storage->freed = object_ghost(machine->world, terms->zero);
    if (!machine->thread && call->model->space != SPACE_HOST && call->model->code != POOLED)
        object->device = ghost_get(machine->world, machine->device.current);
    if (call->model->code == ZEROED)
        content_start(machine->world, object, content_zero(machine->world));
    if (machine->thread) {
        object->exists = term_fresh(terms, SYMBOL_DEVICE, (Interval){0, 1}, "whether a device allocation succeeds");
        object->exists->symbol->typical = 1;
        object->exists = term_truth(terms, object->exists);
        machine->thread->allocates = true;
    }
    const Value pointer = value_address(machine->terms, object);
    if (roles.nodes[ARG_ALLOCATED]) {
        object->name = name_at(machine, roles.nodes[ARG_ALLOCATED], roles.values[ARG_ALLOCATED]);
        object->element = roles.values[ARG_ALLOCATED].marks->element;
        object->element_bytes = object->element ? object->element->number : 0;
        api_put(machine, call, roles.values[ARG_ALLOCATED], TYPE_POINTER, pointer);
    }
    Event *event =
        access_event(machine, EVENT_ALLOCATION, call->node, &(Target){object, terms->one, terms->zero}, pointer, bytes);
    event->region.node = roles.nodes[ARG_ALLOCATED];
    event->api = call->routine->function->name;
    event->size = object->size_argument;
    event->size_node = object->size_node;
    return roles.nodes[ARG_ALLOCATED] ? api_success(machine, call) : pointer;
}

static Value release(Machine *machine, const ApiCall *call)
{
    Terms *terms = machine->terms;
    const Value pointer = api_argument(machine, call, 0);
    Targets targets;
    pointer_targets(machine->world, pointer, &targets);
    for (size_t i = 0; i < targets.count; i++) {
        Object *object = targets.items[i].object;
        if (!object)
            continue;
        Event *event = access_event(machine, EVENT_RELEASE, call->node, &targets.items[i], pointer, terms->zero);
        event->region.node = api_argument_node(call, 0);
        event->api = call->routine->function->name;
        event->side = machine->thread ? SIDE_ANY : call->model->space == SPACE_GLOBAL ? SIDE_DEVICE : SIDE_HOST;
        if (machine->thread && object->space == SPACE_UNKNOWN)
            machine->thread->sharing.passes_on_unknown = true;
        // A pointer that is not tracked may point to any allocation of its kind that has escaped.
        const Objects *escaped = &machine->world->escaped;
        for (size_t j = 0; j < escaped->count && object_may_alias(object) && !machine->thread; j++)
            if ((escaped->items[j]->space == SPACE_HOST) == (call->model->space == SPACE_HOST))
                memory_release(machine->world, escaped->items[j], NULL);
        if (object->storage->freed && !object->released.node)
            object->released = event->site;
        memory_release(machine->world, object, targets.items[i].when);
    }
    return api_success(machine, call);
}

// The device's variable, for the address that host code has of it.
static Value device_symbol(Machine *machine, Value address, Term *offset)
{
    const Object *shadow = pointer_object(machine->world, address);
    if (shadow && shadow->is_shadow)
        address.object = value_address(machine->terms, shadow->storage->original).object;
    else if (shadow && shadow->space == SPACE_HOST)
        address = value_unknown(machine->world, TYPE_POINTER, SYMBOL_UNKNOWN, "a symbol that is not in view");
    address.bits = term_add(machine->terms, address.bits, offset);
    return address;
}

// One end of a copy or fill.
typedef struct {
    Value pointer;
    const IrNode *node;
    Term *bytes;
    Side side;
} End;

static End read_end(Machine *machine, const ApiCall *call, const Roles *roles, bool is_target)
{
    Terms *terms = machine->terms;
    const size_t plain = is_target ? ARG_TARGET : ARG_SOURCE,
                 symbol = is_target ? ARG_TARGET_SYMBOL : ARG_SOURCE_SYMBOL;
    const size_t pitch = is_target ? ARG_TARGET_PITCH : ARG_SOURCE_PITCH;
    End end = {roles->values[plain], roles->nodes[plain], roles->values[ARG_BYTES].bits, SIDE_ANY};
    const Term *direction = roles->values[ARG_DIRECTION].bits;
    if (roles->nodes[symbol]) {
        end.pointer = device_symbol(machine, roles->values[symbol], roles->values[ARG_SYMBOL_OFFSET].bits);
        end.node = roles->nodes[symbol];
    } else if (!roles->nodes[ARG_DIRECTION]) {
        end.side = machine->thread                      ? SIDE_ANY
                   : call->model->space == SPACE_GLOBAL ? SIDE_DEVICE
                   : call->model->space == SPACE_HOST   ? SIDE_HOST
                                                        : SIDE_ANY;
    } else if (term_is_constant(direction) && (direction->constant == DEVICE_TO_DEVICE ||
                                               direction->constant == (is_target ? HOST_TO_DEVICE : DEVICE_TO_HOST))) {
        end.side = SIDE_DEVICE;
    }
    if (roles->nodes[pitch]) {
        Term *rows = roles->values[ARG_ROWS].bits;
        end.bytes = term_choice(
            terms, rows,
            term_add(terms, term_mul(terms, term_plus(terms, rows, -1), roles->values[pitch].bits), end.bytes),
            terms->zero);
    }
    return end;
}

static void emit_transfer(Machine *machine, const ApiCall *call, const Roles *roles, const End *end, const End *other,
                          bool writes)
{
    if (machine->thread) {
        if (term_is_constant(end->bytes) && end->bytes->constant > 0 && end->bytes->constant < INT32_MAX) {
            access_emit(machine, &(Access){.node = call->node,
                                           .address = end->node,
                                           .pointer = end->pointer,
                                           .bytes = (int64_t)end->bytes->constant,
                                           .reads = !writes,
                                           .writes = writes});
            return;
        }
        Object *object = pointer_object(machine->world, end->pointer);
        if (object && object->space == SPACE_SHARED)
            object_escape(machine->world, object);
    }
    Targets targets;
    pointer_targets(machine->world, end->pointer, &targets);
    const Target far = {pointer_object(machine->world, other->pointer), machine->terms->one, other->pointer.bits};
    const Region far_region = access_region(machine, &far, other->pointer, other->bytes);
    for (size_t i = 0; i < targets.count; i++) {
        Event *event = access_event(machine, EVENT_TRANSFER, call->node, &targets.items[i], end->pointer, end->bytes);
        event->region.node = end->node;
        event->writes = writes;
        event->reads = !writes;
        event->side = end->side;
        event->api = call->routine->function->name;
        event->size = roles->values[ARG_BYTES];
        event->size_node = roles->nodes[ARG_BYTES];
        event->other = far_region;
        event->other.node = other->node;
    }
}

static Value transfer(Machine *machine, const ApiCall *call)
{
    const Roles roles = read_roles(machine, call);
    const End target = read_end(machine, call, &roles, true), source = read_end(machine, call, &roles, false);
    if (!machine->world->probing && target.node)
        emit_transfer(machine, call, &roles, &target, &source, true);
    if (!machine->world->probing && source.node)
        emit_transfer(machine, call, &roles, &source, &target, false);
    if (roles.nodes[ARG_ROWS])
        memory_overwrite(machine->world, target.pointer, target.bytes);
    else if (source.node)
        memory_copy(machine->world, target.pointer, source.pointer, target.bytes);
    else
        memory_fill(machine->world, target.pointer, roles.values[ARG_FILL].bits, target.bytes);
    Object *filled = pointer_object(machine->world, target.pointer);
    const Object *origin = source.node ? pointer_object(machine->world, source.pointer) : NULL;
    if (filled && origin && filled->space == SPACE_HOST && origin->space != SPACE_HOST &&
        origin->space <= SPACE_GLOBAL && !machine->world->probing)
        filled->storage->read_back = state_content(machine->world, filled);
    return call->model->space == SPACE_HOST ? target.pointer : api_success(machine, call);
}

// The arrays of targets, sources and sizes describe one copy each.
static Value copy_batch(Machine *machine, const ApiCall *call)
{
    enum { COUNT_POSITION = 3, MOST_COPIES = 64 };
    const Term *count = api_argument(machine, call, COUNT_POSITION).bits;
    if (!term_is_constant(count) || count->constant > MOST_COPIES) {
        memory_forget_reachable(machine->world, api_argument(machine, call, 0), NULL, true);
        return api_success(machine, call);
    }
    const ApiModel one = {.roles = {ARG_TARGET, ARG_SOURCE, ARG_BYTES}, .space = SPACE_UNKNOWN};
    for (Wide i = 0; i < count->constant; i++) {
        Value arguments[COUNT_POSITION];
        for (size_t j = 0; j < COUNT(arguments); j++)
            arguments[j] =
                memory_load(machine->world, value_offset(machine->terms, call->arguments[j], i * TYPE_SIZE.size_bytes),
                            one.roles[j] == ARG_BYTES ? TYPE_SIZE : TYPE_POINTER);
        transfer(machine, &(ApiCall){call->node, call->routine, &one, arguments, COUNT(arguments)});
    }
    return api_success(machine, call);
}

static Value reallocate(Machine *machine, const ApiCall *call)
{
    const Value pointer = allocate(machine, call), old = api_argument(machine, call, 0);
    const Object *before = pointer_object(machine->world, old);
    if (before && before->size)
        memory_copy(machine->world, pointer, old,
                    term_min(machine->terms, before->size, api_argument(machine, call, 1).bits));
    else
        memory_forget_at(machine->world, old, NULL);
    release(machine, call);
    return pointer;
}

static Value symbol_address(Machine *machine, const ApiCall *call)
{
    const Value address = device_symbol(machine, api_argument(machine, call, 1), machine->terms->zero);
    api_put(machine, call, api_argument(machine, call, 0), TYPE_POINTER, address);
    return api_success(machine, call);
}

// The forms with more parameters are placement new, which allocates nothing, and the nothrow and aligned ones.
static Value operator_new(Machine *machine, const ApiCall *call)
{
    const IrFunction *function = call->routine->function;
    const bool is_placement = call->count == 2 && function->parameter_count == 2 &&
                              function->slots[1].type.kind == IR_POINTER && !function->slots[1].read_only;
    if (is_placement)
        return call->arguments[1];
    const Value pointer = allocate(machine, call);
    Object *object = pointer_object(machine->world, pointer);
    // What its constructor leaves out of one object is not set.
    if (object && !machine->thread && call->node->at.file && !strchr(function->name, '['))
        state_set(machine->world, object, content_unset(machine->world, object));
    return pointer;
}

// clang-format off
const ApiModel api_memory[] = {
    {"cudaMalloc",               allocate, {ARG_ALLOCATED, ARG_BYTES}, SPACE_GLOBAL, 0, 0},
    {"cudaMallocAsync",          allocate, {ARG_ALLOCATED, ARG_BYTES}, SPACE_GLOBAL, POOLED, 0},
    {"cudaMallocFromPoolAsync",  allocate, {ARG_ALLOCATED, ARG_BYTES}, SPACE_GLOBAL, POOLED, 0},
    {"cudaMallocManaged",        allocate, {ARG_ALLOCATED, ARG_BYTES}, SPACE_MANAGED, 0, 0},
    {"cudaMallocHost",           allocate, {ARG_ALLOCATED, ARG_BYTES}, SPACE_PINNED, 0, 0},
    {"cudaHostAlloc",            allocate, {ARG_ALLOCATED, ARG_BYTES}, SPACE_PINNED, 0, 0},
    {"cudaMallocPitch",          allocate, {ARG_ALLOCATED, ARG_PITCH_RESULT, ARG_BYTES, ARG_ROWS}, SPACE_GLOBAL, 0, 0},
    {"malloc",                   allocate, {ARG_BYTES}, SPACE_HOST, 0, 0},
    {"calloc",                   allocate, {ARG_ROWS, ARG_BYTES}, SPACE_HOST, ZEROED, 0},
    {"aligned_alloc",            allocate, {ARG_NONE, ARG_BYTES}, SPACE_HOST, 0, 0},
    {"posix_memalign",           allocate, {ARG_ALLOCATED, ARG_NONE, ARG_BYTES}, SPACE_HOST, 0, 0},
    {"realloc",                  reallocate, {ARG_NONE, ARG_BYTES}, SPACE_HOST, 0, RELEASES},
    {"operator new*",            operator_new, {ARG_BYTES}, SPACE_HOST, 0, 0},
    {"cudaFree",                 release,  {ARG_RELEASED}, SPACE_GLOBAL, 0, 0},
    {"cudaFreeAsync",            release,  {ARG_RELEASED}, SPACE_GLOBAL, 0, 0},
    {"cudaFreeHost",             release,  {ARG_RELEASED}, SPACE_PINNED, 0, 0},
    {"free",                     release,  {ARG_RELEASED}, SPACE_HOST, 0, 0},
    {"operator delete*",         release,  {ARG_RELEASED}, SPACE_HOST, 0, 0},
    {"cudaMemcpy",               transfer, {ARG_TARGET, ARG_SOURCE, ARG_BYTES, ARG_DIRECTION}, SPACE_UNKNOWN, 0, 0},
    {"cudaMemcpyAsync",          transfer, {ARG_TARGET, ARG_SOURCE, ARG_BYTES, ARG_DIRECTION}, SPACE_UNKNOWN, 0, 0},
    {"cudaMemcpyBatchAsync",     copy_batch, {0}, SPACE_UNKNOWN, 0, FOLLOWS_POINTERS},
    {"cudaMemcpyPeer*",          transfer, {ARG_TARGET, ARG_NONE, ARG_SOURCE, ARG_NONE, ARG_BYTES}, SPACE_UNKNOWN, 0, 0},
    {"cudaMemcpyToSymbol*",      transfer, {ARG_TARGET_SYMBOL, ARG_SOURCE, ARG_BYTES, ARG_SYMBOL_OFFSET}, SPACE_UNKNOWN, 0, 0},
    {"cudaMemcpyFromSymbol*",    transfer, {ARG_TARGET, ARG_SOURCE_SYMBOL, ARG_BYTES, ARG_SYMBOL_OFFSET}, SPACE_UNKNOWN, 0, 0},
    {"cudaMemcpy2D",             transfer, {ARG_TARGET, ARG_TARGET_PITCH, ARG_SOURCE, ARG_SOURCE_PITCH, ARG_BYTES, ARG_ROWS, ARG_DIRECTION}, SPACE_UNKNOWN, 0, 0},
    {"cudaMemcpy2DAsync",        transfer, {ARG_TARGET, ARG_TARGET_PITCH, ARG_SOURCE, ARG_SOURCE_PITCH, ARG_BYTES, ARG_ROWS, ARG_DIRECTION}, SPACE_UNKNOWN, 0, 0},
    {"cudaMemset",               transfer, {ARG_TARGET, ARG_FILL, ARG_BYTES}, SPACE_GLOBAL, 0, 0},
    {"cudaMemsetAsync",          transfer, {ARG_TARGET, ARG_FILL, ARG_BYTES}, SPACE_GLOBAL, 0, 0},
    {"cudaMemset2D*",            transfer, {ARG_TARGET, ARG_TARGET_PITCH, ARG_FILL, ARG_BYTES, ARG_ROWS}, SPACE_GLOBAL, 0, 0},
    {"memcpy",                   transfer, {ARG_TARGET, ARG_SOURCE, ARG_BYTES}, SPACE_HOST, 0, 0},
    {"memmove",                  transfer, {ARG_TARGET, ARG_SOURCE, ARG_BYTES}, SPACE_HOST, 0, 0},
    {"memset",                   transfer, {ARG_TARGET, ARG_FILL, ARG_BYTES}, SPACE_HOST, 0, 0},
    {"cudaGetSymbolAddress",     symbol_address, {0}, SPACE_UNKNOWN, 0, 0},
    {0},
};
// clang-format on
