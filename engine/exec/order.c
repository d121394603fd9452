#include "engine/exec/order.h"

#include "engine/memory/object.h"

enum { MOST_HANDLES = 1 << 16, MOST_ROUNDS = 1 << 12, MOST_LOOPS = 4 };

static Term *any_number(Machine *machine)
{
    return term_fresh(machine->terms, SYMBOL_UNKNOWN, (Interval){0, INT64_MAX}, "a stream or event");
}

// A handle is a place in one object, so that an array which a loop fills with handles has a closed form.
Value order_new_handle(Machine *machine, Term *is_non_blocking)
{
    Terms *terms = machine->terms;
    World *world = machine->world;
    Device *device = &machine->device;
    if (!device->handles) {
        device->handles = object_new(world, SPACE_UNKNOWN, NULL, (Site){0});
        device->handles->storage->is_ancient = device->handles->storage->is_const = true;
    }
    Term *round = terms->zero;
    for (size_t i = 0; i < world->iterations.count && i < MOST_LOOPS; i++)
        round = term_add(terms, term_times(terms, round, MOST_ROUNDS), world->iterations.items[i]);
    const Wide serial = STREAM_FIRST_CREATED + device->handle_count++ % MOST_HANDLES;
    Value handle = value_address(terms, device->handles);
    handle.bits =
        term_add(terms, term_times(terms, term_plus(terms, term_times(terms, round, 2 * MOST_HANDLES), serial), 2),
                 is_non_blocking);
    return handle;
}

static Term *number_of(Machine *machine, Value handle, Wide null_number)
{
    Terms *terms = machine->terms;
    Targets targets;
    pointer_targets(machine->world, handle, &targets);
    Term *number = NULL;
    for (size_t i = 0; i < targets.count; i++) {
        const Target *target = &targets.items[i];
        Term *here = !target->object
                         ? term_choice(terms, target->offset, target->offset, term_constant(terms, null_number))
                     : target->object == machine->device.handles ? target->offset
                                                                 : any_number(machine);
        number = number ? term_choice(terms, target->when, here, number) : here;
    }
    return number;
}

Term *order_mark(Machine *machine, Value handle)
{
    return number_of(machine, handle, 0);
}

Term *order_maker(Machine *machine, Value handle)
{
    return term_mod(machine->terms, order_mark(machine, handle), term_constant(machine->terms, 4 * (Wide)MOST_HANDLES));
}

Term *order_stream(Machine *machine, Value handle, const IrFunction *callee)
{
    // Where files differ, the legacy stream is the one that orders more.
    const Program *program = machine->program;
    const bool is_per_thread =
        (callee && function_is_per_thread(callee)) || (program->has_per_thread_calls && !program->has_legacy_calls);
    return number_of(machine, handle, is_per_thread ? STREAM_PER_THREAD : STREAM_LEGACY);
}

void order_emit(Machine *machine, const IrNode *node, Order order)
{
    if (!machine->thread && !machine->world->probing && machine_is_live(machine))
        machine_emit(machine, EVENT_ORDER, node)->order = arena_copy(machine->arena, &order, sizeof order);
}

void order_await_all(Machine *machine, const IrNode *node)
{
    const Event *last = machine->events.count ? &machine->events.items[machine->events.count - 1] : NULL;
    const bool is_repeat = last && last->order && last->order->kind == ORDER_AWAIT_ALL && term_is_true(last->path) &&
                           !last->iteration_count;
    if (!is_repeat)
        order_emit(machine, node, (Order){.kind = ORDER_AWAIT_ALL});
}

void order_enqueue(Machine *machine, size_t first_event, Term *stream, const IrNode *stream_node)
{
    const Order *work = arena_copy(machine->arena, &(Order){ORDER_WORK, stream, NULL, stream_node}, sizeof(Order));
    for (size_t i = first_event; i < machine->events.count; i++) {
        Event *event = &machine->events.items[i];
        if (!event->on_device && event->kind != EVENT_ERROR_CHECK && event->kind != EVENT_CALL &&
            event->kind != EVENT_ORDER)
            event->order = work;
    }
}
