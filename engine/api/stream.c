#include "engine/api/stream.h"

#include "engine/exec/order.h"
#include "engine/memory/memory.h"

#include <string.h>

enum { NONE = -1, IN_CONFIGURATION = -2, CONFIGURED_STREAM_OFFSET = 32 };

// When the host waits for work that it has just enqueued.
typedef enum {
    RETURNS_AT_ONCE,
    WAITS_FOR_PAGEABLE, // a copy that ends in pageable memory, or does not involve the device
    WAITS_FOR_HOST,     // a copy or fill that involves memory which the host can address
} Blocking;

typedef struct {
    const char *start; // of the name; the first row that matches counts
    OrderKind kind;
    int stream, mark; // positions; with no stream, work goes to the default one
    Blocking blocking;
} Placement;

// clang-format off
static const Placement placements[] = {
    {"cudaMemcpyAsync",             ORDER_WORK,          4,    NONE, WAITS_FOR_PAGEABLE},
    {"cudaMemcpy2DAsync",           ORDER_WORK,          7,    NONE, WAITS_FOR_PAGEABLE},
    {"cudaMemcpyToSymbolAsync",     ORDER_WORK,          5,    NONE, WAITS_FOR_PAGEABLE},
    {"cudaMemcpyFromSymbolAsync",   ORDER_WORK,          5,    NONE, WAITS_FOR_PAGEABLE},
    {"cudaMemcpyPeerAsync",         ORDER_WORK,          5,    NONE, RETURNS_AT_ONCE},
    {"cudaMemcpyBatchAsync",        ORDER_WORK,          7,    NONE, WAITS_FOR_PAGEABLE},
    {"cudaMemcpyPeer",              ORDER_AWAIT_ALL,     NONE, NONE, RETURNS_AT_ONCE},
    {"cudaMemcpy",                  ORDER_WORK,          NONE, NONE, WAITS_FOR_HOST},
    {"cudaMemsetAsync",             ORDER_WORK,          3,    NONE, RETURNS_AT_ONCE},
    {"cudaMemset2DAsync",           ORDER_WORK,          5,    NONE, RETURNS_AT_ONCE},
    {"cudaMemset",                  ORDER_WORK,          NONE, NONE, WAITS_FOR_HOST},
    {"cudaMallocAsync",             ORDER_WORK,          2,    NONE, RETURNS_AT_ONCE},
    {"cudaMallocFromPoolAsync",     ORDER_WORK,          3,    NONE, RETURNS_AT_ONCE},
    {"cudaFreeAsync",               ORDER_WORK,          1,    NONE, RETURNS_AT_ONCE},
    {"cudaLaunchKernelExC",         ORDER_WORK,          IN_CONFIGURATION, NONE, RETURNS_AT_ONCE},
    {"cudaLaunchKernel",            ORDER_WORK,          5,    NONE, RETURNS_AT_ONCE},
    {"cudaLaunchCooperativeKernel", ORDER_WORK,          5,    NONE, RETURNS_AT_ONCE},
    {"cudaGraphLaunch",             ORDER_WORK,          1,    NONE, RETURNS_AT_ONCE},
    {"cudaMemPrefetchAsync",        ORDER_WORK,          4,    NONE, RETURNS_AT_ONCE},
    {"cudaEventRecord",             ORDER_RECORD,        1,    0,    RETURNS_AT_ONCE},
    {"cudaStreamWaitEvent",         ORDER_JOIN,          0,    1,    RETURNS_AT_ONCE},
    {"cudaEventSynchronize",        ORDER_AWAIT_MARK,    NONE, 0,    RETURNS_AT_ONCE},
    {"cudaStreamSynchronize",       ORDER_AWAIT_STREAM,  0,    NONE, RETURNS_AT_ONCE},
    // A program that asks is taken to go on only once the answer is yes, unless it drops the answer.
    {"cudaEventQuery",              ORDER_AWAIT_MARK,    NONE, 0,    RETURNS_AT_ONCE},
    {"cudaStreamQuery",             ORDER_AWAIT_STREAM,  0,    NONE, RETURNS_AT_ONCE},
    {"cudaStreamBeginCapture",      ORDER_BEGIN_CAPTURE, NONE, NONE, RETURNS_AT_ONCE},
    {"cudaStreamEndCapture",        ORDER_END_CAPTURE,   NONE, NONE, RETURNS_AT_ONCE},
    {"cudaDeviceSynchronize",       ORDER_AWAIT_ALL,     NONE, NONE, RETURNS_AT_ONCE},
    {"cudaThreadSynchronize",       ORDER_AWAIT_ALL,     NONE, NONE, RETURNS_AT_ONCE},
    {"cudaDeviceReset",             ORDER_AWAIT_ALL,     NONE, NONE, RETURNS_AT_ONCE},
    {"cudaThreadExit",              ORDER_AWAIT_ALL,     NONE, NONE, RETURNS_AT_ONCE},
    {"cudaFree",                    ORDER_AWAIT_ALL,     NONE, NONE, RETURNS_AT_ONCE},
    {"cudaHostUnregister",          ORDER_AWAIT_ALL,     NONE, NONE, RETURNS_AT_ONCE},
    {"cudaGraphics",                ORDER_AWAIT_ALL,     NONE, NONE, RETURNS_AT_ONCE},
    {"cudaWaitExternal",            ORDER_AWAIT_ALL,     NONE, NONE, RETURNS_AT_ONCE},
    {"cudaStreamUpdateCapture",     ORDER_AWAIT_ALL,     NONE, NONE, RETURNS_AT_ONCE},
};
// clang-format on

static bool is_on_device(const Region *region)
{
    return region->object && (region->object->space == SPACE_GLOBAL || region->object->space == SPACE_CONSTANT);
}

static bool may_be_pageable(const Region *region)
{
    return !region->object || region->object->space == SPACE_UNKNOWN || !term_is_false(region->unregistered);
}

static bool makes_host_wait(const Event *event, Blocking blocking)
{
    if (event->kind != EVENT_TRANSFER || blocking == RETURNS_AT_ONCE)
        return false;
    if (blocking == WAITS_FOR_HOST)
        return !is_on_device(&event->region);
    const bool stays_on_host = event->region.object && event->other.object &&
                               event->region.object->space <= SPACE_PINNED &&
                               event->other.object->space <= SPACE_PINNED;
    return stays_on_host || (event->writes && may_be_pageable(&event->region));
}

static Value stream_argument(Machine *machine, const ApiCall *call, int position)
{
    if (position == IN_CONFIGURATION)
        return memory_load(machine->world,
                           value_offset(machine->terms, api_argument(machine, call, 0), CONFIGURED_STREAM_OFFSET),
                           TYPE_POINTER);
    return position == NONE ? value_nothing(machine->terms) : api_argument(machine, call, (size_t)position);
}

// cudaFree does not wait for memory that came from a pool.
static bool frees_pooled(Machine *machine, const ApiCall *call)
{
    const Object *object = call->model->roles[0] == ARG_RELEASED && call->count
                               ? pointer_object(machine->world, call->arguments[0])
                               : NULL;
    return object && object->space == SPACE_GLOBAL && object->size_node && !object->device;
}

static void place(Machine *machine, const ApiCall *call, const Placement *row, size_t first_event)
{
    Order order = {.kind = row->kind};
    if (row->kind == ORDER_WORK || row->stream != NONE) {
        order.stream = order_stream(machine, stream_argument(machine, call, row->stream), call->routine->function);
        order.stream_node = row->stream >= 0 ? api_argument_node(call, (size_t)row->stream) : NULL;
    }
    if (row->mark != NONE)
        order.mark = order_mark(machine, api_argument(machine, call, (size_t)row->mark));
    const size_t past_events = machine->events.count;
    if (row->kind != ORDER_WORK || first_event == past_events)
        order_emit(machine, call->node, order);
    // What a call does itself, such as to free, comes after its wait.
    for (size_t i = first_event; row->kind == ORDER_AWAIT_ALL && i < past_events; i++)
        machine->events.items[i].order = machine->events.items[past_events].order;
    if (row->kind != ORDER_WORK)
        return;
    order_enqueue(machine, first_event, order.stream, order.stream_node);
    bool waits = false;
    for (size_t i = first_event; i < past_events; i++)
        waits |= makes_host_wait(&machine->events.items[i], row->blocking);
    order.kind = ORDER_AWAIT_STREAM;
    if (waits)
        order_emit(machine, call->node, order);
}

void stream_place_call(Machine *machine, const ApiCall *call, size_t first_event)
{
    const char *name = call->routine->function->name;
    if (machine->thread || machine->world->probing || !machine_is_live(machine) || !call->routine->library.is_cuda)
        return;
    const Placement *row = placements;
    while (row < placements + COUNT(placements) && strncmp(name, row->start, strlen(row->start)) != 0)
        row++;
    if (strstr(name, "Query") && machine->dropped == call->node)
        return;
    if (row < placements + COUNT(placements) && !(row->kind == ORDER_AWAIT_ALL && frees_pooled(machine, call)))
        place(machine, call, row, first_event);
}

// `code` is the position of the flags, when there are any.
static Value create(Machine *machine, const ApiCall *call)
{
    Terms *terms = machine->terms;
    Term *flags = call->model->code ? api_argument(machine, call, (size_t)call->model->code).bits : terms->zero;
    api_put(machine, call, api_argument(machine, call, 0), TYPE_POINTER,
            order_new_handle(machine, term_mod(terms, flags, term_constant(terms, 2))));
    return api_success(machine, call);
}

// A policy of Thrust's holds its stream, and nothing else.
static Value policy_on(Machine *machine, const ApiCall *call)
{
    api_put(machine, call, api_argument(machine, call, 0), TYPE_POINTER,
            memory_load(machine->world, api_argument(machine, call, 2), TYPE_POINTER));
    return api_argument(machine, call, 0);
}

const ApiModel api_stream[] = {
    API_ROW_WITH("cudaStreamCreate", create, 0, ONLY_INFORMS),
    API_ROW_WITH("cudaStreamCreateWith*", create, 1, ONLY_INFORMS),
    API_ROW_WITH("cudaEventCreate*", create, 0, ONLY_INFORMS),
    API_ROW_WITH("cudaLaunchHostFunc", stream_host_function, 0, FOLLOWS_POINTERS),
    API_ROW_WITH("cudaStreamAddCallback", stream_host_function, 0, FOLLOWS_POINTERS),
    API_ROW("thrust::cuda_cub::par_t::on", policy_on, 0),
    API_ROW("thrust::cuda_cub::par_nosync_t::on", policy_on, 0),
    {0},
};
