// Turns what the host asks for into launches: one for each kernel that its pointer may mean.
#include "engine/exec/eval.h"
#include "engine/exec/launch.h"
#include "engine/exec/order.h"
#include "engine/memory/memory.h"
#include "engine/memory/object.h"
#include "engine/memory/reach.h"
#include "engine/memory/state.h"
#include "engine/trace/value.h"

#include <string.h>

static const char *const grid_names[] = {"gridDim.x", "gridDim.y", "gridDim.z"};
static const char *const block_names[] = {"blockDim.x", "blockDim.y", "blockDim.z"};

static Value requested_argument(Machine *machine, const LaunchRequest *request, const IrSlot *parameter, size_t index)
{
    if (request->arguments)
        return index < request->count
                   ? request->arguments[index]
                   : value_unknown(machine->world, parameter->by_address ? TYPE_POINTER : parameter->type,
                                   SYMBOL_UNKNOWN, "a missing argument");
    const Value address = memory_load(
        machine->world, value_offset(machine->terms, request->addresses, (Wide)index * TYPE_POINTER.size_bytes),
        TYPE_POINTER);
    return parameter->by_address || parameter->type.kind == IR_VOID
               ? address
               : memory_load(machine->world, address, parameter->type);
}

static Placing placing_of(Machine *machine, Routine *kernel, const Launch *launch)
{
    Terms *terms = machine->terms;
    Placing placing = machine->device.next_launch;
    for (size_t axis = 0; axis < 3 && kernel->function->cluster_blocks[axis]; axis++)
        placing.cluster[axis] = term_constant(terms, kernel->function->cluster_blocks[axis]);
    placing.processors = machine->device.processors;
    const Occupancy *asked = map_get(&machine->device.occupancies, object_of_routine(machine->world, kernel));
    if (asked && asked->shared_bytes == launch->shared_bytes.bits &&
        asked->block_threads ==
            term_mul(terms, term_mul(terms, launch->block[0].bits, launch->block[1].bits), launch->block[2].bits))
        placing.blocks_per_processor = asked->blocks;
    return placing;
}

static void launch_one(Machine *machine, const IrNode *node, const LaunchRequest *request, Routine *kernel)
{
    Launch *launch = ARENA_NEW(machine->arena, Launch);
    *launch = (Launch){.shared_bytes = request->shared_bytes,
                       .kernel_node = request->kernel_node,
                       .grid_node = request->grid_node,
                       .block_node = request->block_node,
                       .shared_node = request->shared_node};
    for (size_t axis = 0; axis < 3; axis++) {
        const Wide offset = (Wide)axis * TYPE_UNSIGNED.size_bytes;
        launch->grid[axis] =
            memory_load(machine->world, value_offset(machine->terms, request->grid, offset), TYPE_UNSIGNED);
        launch->block[axis] =
            memory_load(machine->world, value_offset(machine->terms, request->block, offset), TYPE_UNSIGNED);
    }
    launch->placing = placing_of(machine, kernel, launch);
    machine->call_depth++;
    for (size_t axis = 0; axis < 3; axis++) {
        machine_name(machine, launch->grid[axis], grid_names[axis]);
        machine_name(machine, launch->block[axis], block_names[axis]);
    }
    machine->call_depth--;
    for (size_t i = 0; i < kernel->function->parameter_count; i++) {
        const IrSlot *parameter = &kernel->function->slots[i];
        const Value value = requested_argument(machine, request, parameter, i);
        LIST_PUSH(machine->arena, launch->arguments,
                  (Argument){parameter, value, pointer_object(machine->world, value), NULL});
    }
    launch_run(machine, node, kernel, launch);
}

static void launch_unseen(Machine *machine, const IrNode *node, const LaunchRequest *request, const Object *kernel)
{
    if (!request->arguments)
        memory_forget_reachable(machine->world, request->addresses, NULL, true);
    for (size_t i = 0; request->arguments && i < request->count; i++)
        memory_forget_reachable(machine->world, request->arguments[i], NULL, false);
    // A kernel that a kernel launches gets a job of its own. So does each that an unknown pointer may mean, unless the
    // entry was given that pointer: then its callers have seen to it.
    Routine *known = kernel->storage->routine;
    const Routines candidates = known                   ? (Routines){&known, 1, 1}
                                : node->op == IR_LAUNCH ? program_candidates(machine->program, node)
                                                        : machine->program->routines;
    for (size_t i = 0; i < candidates.count && !object_is_parameter(kernel); i++) {
        Routine *candidate = candidates.items[i];
        if (candidate->function->is_kernel && (known || candidate->is_address_taken))
            LIST_PUSH(machine->arena, machine->openings,
                      (Opening){candidate,
                                known ? "a kernel launches it" : "a launch through an unknown pointer may reach it",
                                false});
    }
}

void launch_request(Machine *machine, const IrNode *node, const LaunchRequest *request)
{
    Targets *targets = ARENA_NEW(machine->arena, Targets);
    pointer_targets(machine->world, request->kernel, targets);
    const State before = state_fork(machine->world);
    State joined = {0};
    for (size_t i = 0; i < targets->count && before.path; i++) {
        const Object *object = targets->items[i].object;
        Routine *kernel = object ? object->storage->routine : NULL;
        machine->world->state = before;
        state_assume(machine->world, targets->items[i].when);
        if (machine_is_live(machine) && kernel && !machine->thread)
            launch_one(machine, node, request, kernel);
        else if (machine_is_live(machine) && object)
            launch_unseen(machine, node, request, object);
        state_join(machine->world, joined);
        joined = state_fork(machine->world);
    }
    machine->world->state = joined;
    machine->device.next_launch = (Placing){0};
}

void eval_launch(Machine *machine, const IrNode *node)
{
    enum { KERNEL, GRID, BLOCK, SHARED, STREAM, ARGUMENTS };
    Value *values = ARENA_ARRAY(machine->arena, Value, node->count + 1);
    for (size_t i = 0; i < node->count; i++)
        values[i] = eval(machine, node->operands[i]);
    const size_t first_event = machine->events.count;
    launch_request(machine, node,
                   &(LaunchRequest){.kernel = values[KERNEL],
                                    .grid = values[GRID],
                                    .block = values[BLOCK],
                                    .shared_bytes = values[SHARED],
                                    .kernel_node = node->operands[KERNEL],
                                    .grid_node = node->operands[GRID],
                                    .block_node = node->operands[BLOCK],
                                    .shared_node = node->operands[SHARED],
                                    .arguments = values + ARGUMENTS,
                                    .count = node->count - ARGUMENTS});
    if (machine->thread || machine->world->probing)
        return;
    const Order work = {ORDER_WORK, order_stream(machine, values[STREAM], NULL), NULL, node->operands[STREAM]};
    if (first_event == machine->events.count)
        order_emit(machine, node, work);
    order_enqueue(machine, first_event, work.stream, work.stream_node);
}

void launch_alone(Machine *machine, Routine *kernel)
{
    static const char why[] = "a launch that is not in view";
    Terms *terms = machine->terms;
    const Gpu *gpu = machine->gpu;
    Launch *launch = ARENA_NEW(machine->arena, Launch);
    for (size_t axis = 0; axis < 3; axis++) {
        launch->grid[axis] =
            value_of(machine->terms, term_variable(terms, SYMBOL_OPEN, (Interval){1, gpu->max_grid[axis]}, why));
        launch->block[axis] =
            value_of(machine->terms, term_variable(terms, SYMBOL_OPEN, (Interval){1, gpu->max_block[axis]}, why));
    }
    launch->shared_bytes =
        value_of(machine->terms, term_variable(terms, SYMBOL_UNKNOWN, (Interval){0, gpu->opt_in_shared_bytes}, why));
    machine_name(machine, launch->shared_bytes, "the dynamic shared bytes");
    for (size_t axis = 0; axis < 3; axis++) {
        machine_name(machine, launch->grid[axis], grid_names[axis]);
        machine_name(machine, launch->block[axis], block_names[axis]);
    }
    for (size_t i = 0; i < kernel->function->parameter_count; i++) {
        const IrSlot *parameter = &kernel->function->slots[i];
        const Value value =
            value_unknown(machine->world, parameter->by_address ? TYPE_POINTER : parameter->type, SYMBOL_OPEN, why);
        LIST_PUSH(machine->arena, launch->arguments,
                  (Argument){parameter, value, pointer_object(machine->world, value), NULL});
    }
    launch_run(machine, NULL, kernel, launch);
}

void launch_again(Machine *machine, const Launch *earlier)
{
    Launch *launch = ARENA_NEW(machine->arena, Launch);
    *launch = (Launch){.shared_bytes = earlier->shared_bytes,
                       .kernel_node = earlier->kernel_node,
                       .grid_node = earlier->grid_node,
                       .block_node = earlier->block_node,
                       .shared_node = earlier->shared_node,
                       .arguments = earlier->arguments};
    memcpy(launch->grid, earlier->grid, sizeof launch->grid);
    memcpy(launch->block, earlier->block, sizeof launch->block);
    launch_run(machine, earlier->site.node, earlier->routine, launch);
}
