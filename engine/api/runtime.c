// The CUDA runtime's launches, settings and queries.
#include "engine/api/api.h"
#include "engine/api/placing.h"
#include "engine/api/refusals.h"
#include "engine/exec/havoc.h"
#include "engine/exec/launch.h"
#include "engine/memory/content.h"
#include "engine/memory/memory.h"
#include "engine/memory/object.h"
#include "engine/memory/reach.h"
#include "engine/trace/peers.h"
#include "engine/trace/value.h"

#include <string.h>

enum {
    LIMIT_MALLOC_HEAP_SIZE = 2,
    ATTRIBUTE_MAX_DYNAMIC_SHARED = 8,
    ERROR_INVALID_VALUE = 1,
    MAX_PROCESSORS = 1024,
    MAX_DEVICES = 1024
};

static const char properties_name[] = "a property of the device";

// `code` says that the launch is cooperative.
static Value launch_with_array(Machine *machine, const ApiCall *call)
{
    enum { TOO_LARGE = 720 };
    Term *is_noticed = call->model->code && machine->dropped != call->node ? refusals_notice(machine) : NULL;
    machine->device.next_launch = (Placing){.is_cooperative = call->model->code, .is_noticed = is_noticed};
    launch_request(machine, call->node,
                   &(LaunchRequest){.kernel = api_argument(machine, call, 0),
                                    .grid = api_argument(machine, call, 1),
                                    .block = api_argument(machine, call, 2),
                                    .addresses = api_argument(machine, call, 3),
                                    .shared_bytes = api_argument(machine, call, 4),
                                    .kernel_node = api_argument_node(call, 0),
                                    .grid_node = api_argument_node(call, 1),
                                    .block_node = api_argument_node(call, 2),
                                    .shared_node = api_argument_node(call, 4)});
    if (machine->dropped != call->node && machine_is_live(machine))
        machine_emit(machine, EVENT_ERROR_CHECK, call->node);
    return is_noticed ? value_of(machine->terms, term_times(machine->terms, is_noticed, TOO_LARGE))
                      : api_success(machine, call);
}

static Value launch_with_config(Machine *machine, const ApiCall *call)
{
    enum { BLOCK_OFFSET = 12, SHARED_OFFSET = 24 };
    const Value config = api_argument(machine, call, 0);
    placing_read_attributes(machine, config);
    launch_request(machine, call->node,
                   &(LaunchRequest){.kernel = api_argument(machine, call, 1),
                                    .kernel_node = api_argument_node(call, 1),
                                    .grid = config,
                                    .block = value_offset(machine->terms, config, BLOCK_OFFSET),
                                    .shared_bytes = memory_load(
                                        machine->world, value_offset(machine->terms, config, SHARED_OFFSET), TYPE_SIZE),
                                    .addresses = api_argument(machine, call, 2)});
    return api_success(machine, call);
}

static Term *is_code(Machine *machine, const ApiCall *call, size_t index, int code)
{
    return term_eq(machine->terms, api_argument(machine, call, index).bits, term_constant(machine->terms, code));
}

static Value set_limit(Machine *machine, const ApiCall *call)
{
    Terms *terms = machine->terms;
    Term *is_heap = is_code(machine, call, 0, LIMIT_MALLOC_HEAP_SIZE),
         *is_late = term_truth(terms, ghost_get(machine->world, machine->device.heap_used));
    if (term_is_false(is_heap))
        return api_success(machine, call);
    if (term_is_true(is_late)) {
        machine->device.late_heap_limit_site = machine_site(machine, call->node);
    } else {
        ghost_set(machine->world, machine->device.heap_limit,
                  term_choice(terms, is_heap, api_argument(machine, call, 1).bits,
                              ghost_get(machine->world, machine->device.heap_limit)));
        machine->device.heap_limit_site = machine_site(machine, call->node);
    }
    return api_success(machine, call);
}

static Value set_device(Machine *machine, const ApiCall *call)
{
    ghost_set(machine->world, machine->device.current, api_argument(machine, call, 0).bits);
    machine->device.current_site = machine_site(machine, call->node);
    return api_success(machine, call);
}

static Value get_kernel(Machine *machine, const ApiCall *call)
{
    api_put(machine, call, api_argument(machine, call, 0), TYPE_POINTER, api_argument(machine, call, 1));
    return api_success(machine, call);
}

// Frees what was allocated while this device was current, but for what came from a pool.
static Value reset(Machine *machine, const ApiCall *call)
{
    World *world = machine->world;
    Term *current = ghost_get(world, machine->device.current);
    for (size_t i = 0; i < world->objects.count; i++) {
        Object *object = world->objects.items[i];
        if (!object || !object->device)
            continue;
        if (!object->released.node)
            object->released = machine_site(machine, call->node);
        memory_release(world, object, term_eq(machine->terms, current, object->device));
    }
    ghost_set(machine->world, machine->device.heap_limit, machine->terms->zero);
    ghost_set(machine->world, machine->device.heap_used, machine->terms->zero);
    machine->device.heap_limit_site = machine->device.late_heap_limit_site = (Site){0};
    return api_success(machine, call);
}

static Value get_limit(Machine *machine, const ApiCall *call)
{
    Terms *terms = machine->terms;
    Term *limit = ghost_get(machine->world, machine->device.heap_limit);
    Term *other = term_fresh(terms, SYMBOL_OPEN, (Interval){0, UINT32_MAX}, "a limit of the device");
    limit = term_choice(terms, limit, limit, term_constant(terms, GPU_DEFAULT_HEAP_BYTES));
    api_put(
        machine, call, api_argument(machine, call, 0), TYPE_SIZE,
        value_of(machine->terms, term_choice(terms, is_code(machine, call, 1, LIMIT_MALLOC_HEAP_SIZE), limit, other)));
    return api_success(machine, call);
}

static int64_t static_shared_bytes(Machine *machine, Routine *kernel)
{
    Arena scratch = {0};
    Routines reached = {0};
    Map counted = {0};
    int64_t bytes = 0;
    routine_reach(&scratch, kernel, ARENA_ARRAY(&scratch, bool, machine->program->routines.count), &reached);
    for (size_t i = 0; i < reached.count; i++)
        for (size_t j = 0; j < reached.items[i]->variables.count; j++) {
            Variable *variable = reached.items[i]->variables.items[j];
            if (variable->global->storage == IR_IN_SHARED && !map_get(&counted, variable))
                bytes += variable->global->size_bytes;
            map_put(&scratch, &counted, variable, variable);
        }
    arena_release(&scratch);
    return bytes;
}

// A request that the device refuses is followed both ways: to the fallback, if there is one, and to the launch that
// was meant, which is where the fault is best explained.
static Value set_attribute(Machine *machine, const ApiCall *call)
{
    Terms *terms = machine->terms;
    Term *is_shared = is_code(machine, call, 1, ATTRIBUTE_MAX_DYNAMIC_SHARED),
         *bytes = api_argument(machine, call, 2).bits;
    if (term_is_false(is_shared))
        return api_success(machine, call);
    Targets targets;
    pointer_targets(machine->world, api_argument(machine, call, 0), &targets);
    const Object *named = targets.count == 1 ? targets.items[0].object : NULL;
    const int64_t static_bytes =
        named && named->storage->routine ? static_shared_bytes(machine, named->storage->routine) : 0;
    Term *fits = term_le(terms, bytes, term_constant(terms, machine->gpu->opt_in_shared_bytes - static_bytes));
    Term *seen =
        term_is_false(fits) ? term_variable(terms, SYMBOL_DEVICE, (Interval){0, 1}, "a refused request") : terms->zero;
    for (size_t i = 0; i < targets.count; i++) {
        Object *kernel = targets.items[i].object;
        if (!kernel || !kernel->storage->routine) {
            ghost_set(machine->world, machine->device.attributes_unknown, terms->one);
            continue;
        }
        Object *grant = launch_grant(machine, kernel);
        ghost_set(machine->world, grant,
                  term_choice(terms, term_and(terms, is_shared, targets.items[i].when), bytes,
                              ghost_get(machine->world, grant)));
        const Site site = machine_site(machine, call->node);
        kernel->storage->granted_site = arena_copy(machine->arena, &site, sizeof site);
    }
    if (!term_is_constant(seen))
        LIST_PUSH(machine->arena, machine->device.refusals, seen);
    return value_of(machine->terms,
                    term_times(terms, term_not(terms, term_or(terms, fits, seen)), ERROR_INVALID_VALUE));
}

static Term *processor_count(Machine *machine)
{
    Term *count = machine->device.processors;
    if (!count) {
        count = term_variable(machine->terms, SYMBOL_DEVICE, (Interval){1, MAX_PROCESSORS},
                              "the number of multiprocessors");
        count->symbol->typical = machine->gpu->typical_processors;
        machine->device.processors = count;
    }
    return count;
}

// By its name in cudaDeviceProp, or its cudaDeviceAttr; NULL for one that the limits table does not settle.
static Term *find_property(Machine *machine, const char *name, Wide attribute, size_t axis)
{
    enum { PROCESSORS = 16, CAPABILITY_BASE = 10, FIRST_TO_RESERVE = 80, RESERVED_BYTES = 1024 };
    const Gpu *gpu = machine->gpu;
    const struct {
        const char *name;
        int64_t attribute, value;
    } rows[] = {
        {"maxThreadsPerBlock", 1, gpu->max_block_threads},
        {"maxThreadsDim", 2 + (int64_t)axis, gpu->max_block[axis]},
        {"maxGridSize", 5 + (int64_t)axis, gpu->max_grid[axis]},
        {"sharedMemPerBlock", 8, gpu->shared_bytes},
        {"warpSize", 10, GPU_WARP_THREADS},
        {"multiProcessorCount", PROCESSORS, 0},
        {"maxThreadsPerMultiProcessor", 39, gpu->processor_threads},
        {"major", 75, gpu->capability / CAPABILITY_BASE},
        {"minor", 76, gpu->capability % CAPABILITY_BASE},
        {"sharedMemPerMultiprocessor", 81,
         gpu->opt_in_shared_bytes + (gpu->capability >= FIRST_TO_RESERVE ? RESERVED_BYTES : 0)},
        {"pageableMemoryAccess", 88, 0},
        {"sharedMemPerBlockOptin", 97, gpu->opt_in_shared_bytes},
        {"pageableMemoryAccessUsesHostPageTables", 100, 0},
    };
    for (size_t i = 0; i < COUNT(rows); i++)
        if (name ? !strcmp(name, rows[i].name) : attribute == rows[i].attribute)
            return rows[i].attribute == PROCESSORS ? processor_count(machine)
                                                   : term_constant(machine->terms, rows[i].value);
    return NULL;
}

Value device_property(Machine *machine, const IrNode *load, Value value)
{
    if (value.bits->kind != TERM_SYMBOL || value.bits->symbol->name != properties_name)
        return value;
    const IrNode *member = load->operands[0];
    int64_t axis = 0;
    if (member->op == IR_INDEX && member->operands[1]->op == IR_INT) {
        axis = member->operands[1]->number;
        member = member->operands[0];
    }
    const bool is_named = (member->op == IR_FIELD || member->op == IR_WINDOW) && member->text && axis >= 0 && axis < 3;
    Term *known = is_named ? find_property(machine, member->text, 0, (size_t)axis) : NULL;
    return known ? value_of(machine->terms, known) : value;
}

static Value get_properties(Machine *machine, const ApiCall *call)
{
    const IrFunction *function = call->routine->function;
    Term *bytes = term_constant(machine->terms, function->parameter_count ? function->slots[0].element_bytes : 0);
    Object *properties = object_new(machine->world, SPACE_HOST, bytes, machine_site(machine, NULL));
    content_start(machine->world, properties, content_named(machine->world, properties_name));
    api_note_put(machine, call, api_argument(machine, call, 0), (int64_t)bytes->constant);
    memory_copy(machine->world, api_argument(machine, call, 0), value_address(machine->terms, properties), bytes);
    return api_success(machine, call);
}

static Value get_attribute(Machine *machine, const ApiCall *call)
{
    const Term *attribute = api_argument(machine, call, 1).bits;
    Term *value = NULL;
    for (size_t axis = 0; axis < 3 && !value && term_is_constant(attribute); axis++)
        value = find_property(machine, NULL, attribute->constant, axis);
    if (!value)
        value = term_fresh(machine->terms, SYMBOL_OPEN, (Interval){0, INT32_MAX}, "an attribute of the device");
    api_put(machine, call, api_argument(machine, call, 0), TYPE_INT, value_of(machine->terms, value));
    return api_success(machine, call);
}

// `code` is the number of results. A suggested block size comes second, and is a multiple of the warp size.
static Value occupancy(Machine *machine, const ApiCall *call)
{
    enum { MOST_PER_PROCESSOR = 32 };
    Terms *terms = machine->terms;
    Term *threads = api_argument(machine, call, 2).bits;
    const Wide most = call->model->code == 1
                          ? interval_clamp(machine->gpu->processor_threads / wide_max(threads->range.low, 1),
                                           (Interval){1, MOST_PER_PROCESSOR})
                          : MOST_PER_PROCESSOR * MAX_PROCESSORS;
    const Occupancy answer = {threads, api_argument(machine, call, 3).bits,
                              term_fresh(terms, SYMBOL_OPEN, (Interval){1, most}, "an occupancy query")};
    api_put(machine, call, api_argument(machine, call, 0), TYPE_INT, value_of(terms, answer.blocks));
    const Object *kernel = pointer_object(machine->world, api_argument(machine, call, 1));
    if (call->model->code == 1 && kernel && !machine->world->iterations.count)
        map_put(machine->arena, &machine->device.occupancies, kernel,
                arena_copy(machine->arena, &answer, sizeof answer));
    if (call->model->code == 2) {
        Term *warps = term_fresh(terms, SYMBOL_OPEN, (Interval){1, machine->gpu->max_block_threads / GPU_WARP_THREADS},
                                 "an occupancy query");
        api_put(machine, call, api_argument(machine, call, 1), TYPE_INT,
                value_of(machine->terms, term_times(terms, warps, GPU_WARP_THREADS)));
    }
    return api_success(machine, call);
}

// A program's defaults include a machine with one GPU, where no memory is on another.
static Value count_devices(Machine *machine, const ApiCall *call)
{
    machine->inputs.read_environment = true;
    if (machine->inputs.has_defaults)
        ghost_set(machine->world, machine->device.peers, peers_all(machine->terms));
    Term *count = machine->inputs.has_defaults
                      ? machine->terms->one
                      : term_fresh(machine->terms, SYMBOL_OPEN, (Interval){0, MAX_DEVICES}, "the number of devices");
    api_put(machine, call, api_argument(machine, call, 0), TYPE_INT, value_of(machine->terms, count));
    return api_success(machine, call);
}

static Value check_errors(Machine *machine, const ApiCall *call)
{
    if (machine->dropped != call->node)
        machine_emit(machine, EVENT_ERROR_CHECK, call->node);
    return api_success(machine, call);
}

static Value query(Machine *machine, const ApiCall *call)
{
    return value_unknown(machine->world, call->node->type, SYMBOL_OPEN, "the state of the device");
}

// These keep pointers or functions, and use them later.
static Value deferred_work(Machine *machine, const ApiCall *call)
{
    havoc_unseen(machine, call->node, call->routine, call->arguments, call->count);
    return api_success(machine, call);
}

// Any other call succeeds, and sets what its pointers point to.
static Value sets_results(Machine *machine, const ApiCall *call)
{
    const IrFunction *function = call->routine->function;
    for (size_t i = 0; i < call->count && i < function->parameter_count; i++) {
        const IrSlot *parameter = &function->slots[i];
        if (parameter->type.kind == IR_POINTER && !parameter->read_only)
            memory_forget_at(machine->world, call->arguments[i],
                             parameter->element_bytes > 0 ? term_constant(machine->terms, parameter->element_bytes)
                                                          : NULL);
    }
    return api_success(machine, call);
}

const ApiModel api_runtime[] = {
    API_ROW_WITH("cudaLaunchKernel", launch_with_array, 0, FOLLOWS_POINTERS),
    API_ROW_WITH("cudaLaunchCooperativeKernel", launch_with_array, 1, FOLLOWS_POINTERS),
    API_ROW_WITH("cudaLaunchKernelExC", launch_with_config, 0, FOLLOWS_POINTERS),
    API_ROW_WITH("cudaDeviceSetLimit", set_limit, 0, SETS_DEVICE),
    API_ROW_WITH("cudaThreadSetLimit", set_limit, 0, SETS_DEVICE),
    API_ROW_WITH("cuCtxSetLimit", set_limit, 0, SETS_DEVICE),
    API_ROW_WITH("cudaDeviceReset", reset, 0, SETS_DEVICE | RESETS_DEVICE),
    API_ROW("cudaDeviceGetLimit", get_limit, 0),
    API_ROW_WITH("cudaThreadExit", reset, 0, SETS_DEVICE | RESETS_DEVICE),
    API_ROW_WITH("cudaSetDevice", set_device, 0, ONLY_INFORMS | SETS_DEVICE),
    API_ROW_WITH("cudaFuncSetAttribute", set_attribute, 0, SETS_DEVICE),
    API_ROW_WITH("cudaKernelSetAttributeForDevice", set_attribute, 0, SETS_DEVICE),
    API_ROW_WITH("cuFuncSetAttribute", set_attribute, 0, SETS_DEVICE),
    API_ROW_WITH("cudaGetKernel", get_kernel, 0, FOLLOWS_POINTERS),
    API_ROW_WITH("cudaGetFuncBySymbol", get_kernel, 0, FOLLOWS_POINTERS),
    API_ROW_WITH("cudaGetDeviceProperties*", get_properties, 0, ONLY_INFORMS),
    API_ROW_WITH("cudaGetDeviceCount", count_devices, 0, ONLY_INFORMS),
    API_ROW_WITH("cudaDeviceGetAttribute", get_attribute, 0, ONLY_INFORMS),
    API_ROW("cudaOccupancyMaxActiveBlocksPerMultiprocessor*", occupancy, 1),
    API_ROW("cudaOccupancyMaxPotentialBlockSize*", occupancy, 2),
    API_ROW("cudaGetLastError", check_errors, 0),
    API_ROW("cudaPeekAtLastError", check_errors, 0),
    API_ROW("cudaDeviceSynchronize", api_success, 0),
    API_ROW("cudaStreamSynchronize", api_success, 0),
    API_ROW("cudaEventSynchronize", api_success, 0),
    API_ROW_WITH("cudaMemPrefetchAsync*", api_success, 0, WRITES_NOTHING),
    API_ROW_WITH("cudaMemAdvise*", api_success, 0, WRITES_NOTHING),
    API_ROW_WITH("cudaStreamAttachMemAsync", api_success, 0, WRITES_NOTHING),
    API_ROW("cudaStreamQuery", query, 0),
    API_ROW("cudaEventQuery", query, 0),
    API_ROW_WITH("cudaLaunch*", deferred_work, 0, FOLLOWS_POINTERS),
    API_ROW_WITH("cudaMemcpy*", deferred_work, 0, FOLLOWS_POINTERS),
    API_ROW_WITH("cudaMemset*", deferred_work, 0, FOLLOWS_POINTERS),
    API_ROW_WITH("cudaUserObjectCreate", deferred_work, 0, FOLLOWS_POINTERS),
    API_ROW_WITH("cuda*", sets_results, 0, ONLY_INFORMS),
    {0},
};
