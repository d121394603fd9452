// Host functions that a stream runs. What they do to buffers is work of that stream.
#include "engine/api/stream.h"
#include "engine/exec/call.h"
#include "engine/exec/havoc.h"
#include "engine/exec/order.h"
#include "engine/memory/object.h"
#include "engine/memory/state.h"

// It runs later, in a state that is not followed, so of a run in the present one only the uses of memory are kept.
static void find_uses(Machine *machine, const ApiCall *call, Routine *function, Order work)
{
    const State before = state_fork(machine->world);
    const size_t first_event = machine->events.count;
    const bool has_run = machine->has_run[function->index];
    const Value data = api_argument(machine, call, 2),
                arguments[] = {api_argument(machine, call, 0), value_nothing(machine->terms), data};
    if (function->function->parameter_count == COUNT(arguments))
        call_routine(machine, call->node, function, arguments, COUNT(arguments));
    else
        call_routine(machine, call->node, function, &data, 1);
    machine->world->state = before;
    machine->has_run[function->index] = has_run;
    const Order *order = arena_copy(machine->arena, &work, sizeof work);
    size_t kept = first_event;
    for (size_t i = first_event; i < machine->events.count; i++) {
        Event event = machine->events.items[i];
        if ((event.kind != EVENT_ACCESS && event.kind != EVENT_TRANSFER) || event.site.node->flags & IR_VOLATILE)
            continue;
        event.kind = EVENT_ORDER;
        event.order = order;
        event.api = "the host function";
        machine->events.items[kept++] = event;
    }
    machine->events.count = kept;
}

Value stream_host_function(Machine *machine, const ApiCall *call)
{
    const Object *object = pointer_object(machine->world, api_argument(machine, call, 1));
    Routine *function = object ? object->storage->routine : NULL;
    const bool is_followed = function && function->function->body && !function->uses_cuda && !machine->thread &&
                             !machine->world->probing && !machine_is_hurried(machine);
    if (is_followed) {
        const Order work = {ORDER_WORK, order_stream(machine, call->arguments[0], call->routine->function), NULL,
                            api_argument_node(call, 0)};
        order_emit(machine, call->node, work);
        find_uses(machine, call, function, work);
    }
    const size_t past_events = machine->events.count;
    havoc_unseen(machine, call->node, call->routine, call->arguments, call->count);
    // The call itself waits for nothing.
    if (is_followed)
        machine->events.count = past_events;
    return api_success(machine, call);
}
