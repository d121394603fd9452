// Graphs that are captured from a stream. Their work is followed where it is captured, and again at each replay.
#include "engine/api/api.h"
#include "engine/exec/access.h"
#include "engine/exec/havoc.h"
#include "engine/exec/launch.h"
#include "engine/memory/memory.h"
#include "engine/memory/state.h"

#include <string.h>

// The host's events between the start and the end of a capture.
typedef struct Graph {
    LIST(Event) events;
} Graph;

static Value begin_capture(Machine *machine, const ApiCall *call)
{
    machine->device.capture_start = machine->events.count;
    machine->device.is_capturing = true;
    return api_success(machine, call);
}

static Value new_handle(Machine *machine, const ApiCall *call, size_t position, const Graph *graph)
{
    Object *handle = object_new(machine->world, SPACE_UNKNOWN, NULL, machine_site(machine, call->node));
    handle->storage->graph = graph;
    api_put(machine, call, api_argument(machine, call, position), TYPE_POINTER, value_address(machine->terms, handle));
    return api_success(machine, call);
}

static bool is_memory_node(const Event *event)
{
    const Object *object = event->region.object;
    return (event->kind == EVENT_ALLOCATION || event->kind == EVENT_RELEASE) && object && object->storage->freed &&
           object->space == SPACE_GLOBAL && strstr(event->api, "Async");
}

static Value end_capture(Machine *machine, const ApiCall *call)
{
    Graph *graph = ARENA_NEW(machine->arena, Graph);
    machine->device.is_capturing = false;
    for (size_t i = machine->device.capture_start; i < machine->events.count; i++) {
        const Event *event = &machine->events.items[i];
        if (!event->on_device &&
            (event->kind == EVENT_LAUNCH || event->kind == EVENT_TRANSFER || is_memory_node(event)))
            LIST_PUSH(machine->arena, graph->events, *event);
    }
    LIST_PUSH(machine->arena, machine->device.graphs, graph);
    return new_handle(machine, call, 1, graph);
}

static const Graph *graph_of(Machine *machine, const ApiCall *call, size_t position)
{
    const Object *handle = pointer_object(machine->world, api_argument(machine, call, position));
    return handle ? handle->storage->graph : NULL;
}

static Value instantiate(Machine *machine, const ApiCall *call)
{
    return new_handle(machine, call, 0, graph_of(machine, call, 1));
}

// The graph is no longer the one that was captured.
static Value change(Machine *machine, const ApiCall *call)
{
    Object *handle = pointer_object(machine->world, api_argument(machine, call, 0));
    if (handle)
        handle->storage->graph = NULL;
    havoc_unseen(machine, call->node, call->routine, call->arguments, call->count);
    return api_success(machine, call);
}

static void forget_writes(Machine *machine, const Event *event)
{
    if (event->kind == EVENT_TRANSFER && event->writes && event->region.object)
        memory_forget(machine->world, (Object *)event->region.object, INTERVAL_ALL);
    if (event->kind == EVENT_LAUNCH)
        launch_forget_effects(machine, event->launch);
}

// The event is made again where the conditions of its capture held.
static void repeat(Machine *machine, const Event *event)
{
    const State before = state_fork(machine->world);
    state_assume(machine->world, event->path);
    const Region *old = &event->region;
    if (machine_is_live(machine) && event->kind == EVENT_LAUNCH) {
        launch_again(machine, event->launch);
    } else if (machine_is_live(machine) && old->object) {
        const Region now = access_region(machine, &(Target){(Object *)old->object, machine->terms->one, old->offset},
                                         value_nothing(machine->terms), old->bytes);
        Event *again = machine_emit(machine, EVENT_TRANSFER, event->site.node);
        Term *path = again->path;
        *again = *event;
        again->path = path;
        again->region.freed = now.freed;
    }
    machine->world->state = before;
}

// Each run of a graph allocates and frees again, at the same addresses.
static void renew(Machine *machine, const Event *event)
{
    Object *freed = event->region.object->storage->freed;
    Term *when = state_decide(machine->world, event->path);
    ghost_set(machine->world, freed,
              term_choice(machine->terms, when, term_constant(machine->terms, event->kind == EVENT_RELEASE),
                          ghost_get(machine->world, freed)));
}

static Value replay(Machine *machine, const ApiCall *call)
{
    const Graph *graph = graph_of(machine, call, 0);
    for (size_t i = 0; graph && i < graph->events.count; i++) {
        if (is_memory_node(&graph->events.items[i]))
            renew(machine, &graph->events.items[i]);
        else if (!machine->world->probing)
            repeat(machine, &graph->events.items[i]);
        forget_writes(machine, &graph->events.items[i]);
    }
    // Any graph may be meant, and one that was built node by node has been lent its buffers.
    for (size_t g = 0; !graph && g < machine->device.graphs.count; g++)
        for (size_t i = 0; i < machine->device.graphs.items[g]->events.count; i++) {
            const Event *event = &machine->device.graphs.items[g]->events.items[i];
            forget_writes(machine, event);
            if (event->kind == EVENT_LAUNCH)
                machine_open(machine, event->launch->routine, "a graph that is not followed may launch it");
        }
    havoc_loans(machine, "C");
    return api_success(machine, call);
}

const ApiModel api_graph[] = {
    API_ROW("cudaStreamBeginCapture", begin_capture, 0),
    API_ROW("cudaStreamEndCapture", end_capture, 0),
    API_ROW("cudaGraphInstantiate*", instantiate, 0),
    API_ROW("cudaGraphClone", instantiate, 0),
    API_ROW("cudaGraphLaunch", replay, 0),
    API_ROW("cudaGraphDestroy", api_success, 0),
    API_ROW("cudaGraphExecDestroy", api_success, 0),
    API_ROW("cudaGraphUpload", api_success, 0),
    API_ROW_WITH("cudaGraph*", change, 0, FOLLOWS_POINTERS),
    {0},
};
