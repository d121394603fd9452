// What libraries that are not followed do on streams. Thrust's and CUB's algorithms use the ranges that they are given.
// Of any other code that may reach the GPU, all that is known is that it may wait for everything.
#include "engine/exec/access.h"
#include "engine/exec/order.h"
#include "engine/memory/memory.h"
#include "engine/memory/reach.h"

#include <string.h>

typedef struct {
    const char *name;
    bool reads_first, writes_first; // the range that it starts with
    bool allocates;                 // and so frees, which waits for the device
} Algorithm;

static const Algorithm algorithms[] = {
    {"thrust::fill", .writes_first = true},
    {"thrust::fill_n", .writes_first = true},
    {"thrust::sequence", .writes_first = true},
    {"thrust::generate", .writes_first = true},
    {"thrust::tabulate", .writes_first = true},
    {"thrust::for_each", .reads_first = true},
    {"thrust::transform", .reads_first = true},
    {"thrust::copy", .reads_first = true, .allocates = true},
    {"thrust::copy_n", .reads_first = true, .allocates = true},
    {"thrust::reverse", .reads_first = true, .writes_first = true},
    {"thrust::sort", .reads_first = true, .writes_first = true, .allocates = true},
    {"thrust::stable_sort", .reads_first = true, .writes_first = true, .allocates = true},
    {"thrust::sort_by_key", .reads_first = true, .writes_first = true, .allocates = true},
    {"thrust::stable_sort_by_key", .reads_first = true, .writes_first = true, .allocates = true},
    {"thrust::unique", .reads_first = true, .writes_first = true, .allocates = true},
    {"thrust::inclusive_scan", .reads_first = true, .allocates = true},
    {"thrust::exclusive_scan", .reads_first = true, .allocates = true},
    {"thrust::copy_if", .reads_first = true, .allocates = true},
    {"thrust::reduce", .reads_first = true, .allocates = true},
    {"thrust::transform_reduce", .reads_first = true, .allocates = true},
    {"thrust::inner_product", .reads_first = true, .allocates = true},
    {"thrust::count", .reads_first = true, .allocates = true},
    {"thrust::count_if", .reads_first = true, .allocates = true},
    {"thrust::min_element", .reads_first = true, .allocates = true},
    {"thrust::max_element", .reads_first = true, .allocates = true},
    {"thrust::minmax_element", .reads_first = true, .allocates = true},
};

typedef struct {
    const IrNode *node;
    const IrFunction *function;
    const Value *arguments;
    size_t count;
} LibraryCall;

static bool starts_with(const char *text, const char *start)
{
    return !strncmp(text, start, strlen(start));
}

// A library's types are spelled out only in the mangled name.
static bool has_type(const LibraryCall *call, const char *part)
{
    return strstr(call->function->symbol, part);
}

static void emit_use(Machine *machine, const LibraryCall *call, Order work, Value pointer, Term *bytes, bool reads,
                     bool writes)
{
    Object *object = pointer_object(machine->world, pointer);
    if (!object || object->space == SPACE_HOST || (!reads && !writes))
        return;
    Event *event = access_event(machine, EVENT_ORDER, call->node, &(Target){object, machine->terms->one, pointer.bits},
                                pointer, bytes);
    event->reads = reads;
    event->writes = writes;
    event->api = call->function->name;
    event->order = arena_copy(machine->arena, &work, sizeof work);
}

// The pointer that an argument is, or only wraps. It has no object for anything else.
static Value iterator_of(Machine *machine, const LibraryCall *call, size_t index)
{
    const IrSlot *parameter = &call->function->slots[index];
    if (!parameter->by_address)
        return parameter->type.kind == IR_POINTER ? call->arguments[index] : value_nothing(machine->terms);
    return parameter->size_bytes == TYPE_POINTER.size_bytes && !has_type(call, "reverse_iterator")
               ? memory_load(machine->world, call->arguments[index], TYPE_POINTER)
               : value_nothing(machine->terms);
}

// False when the policy is not one of the GPU's.
static bool run_algorithm(Machine *machine, const LibraryCall *call, const Algorithm *algorithm, size_t first)
{
    Terms *terms = machine->terms;
    const bool has_policy = has_type(call, "execution_policy_base");
    const bool has_stream =
        has_policy && has_type(call, "execute_on_stream") && !has_type(call, "execute_with_allocator");
    if (has_policy ? !has_stream && !has_type(call, "5par_t") && !has_type(call, "par_nosync_t")
                   : !call->function->slots[first].by_address || !has_type(call, "device_ptr"))
        return false;
    const Value handle =
        has_stream ? memory_load(machine->world, call->arguments[first], TYPE_POINTER) : value_nothing(terms);
    const Order work = {ORDER_WORK, order_stream(machine, handle, NULL), NULL, NULL};
    first += has_policy;
    if (first + 1 >= call->count)
        return false;
    const Value begin = iterator_of(machine, call, first), end = iterator_of(machine, call, first + 1);
    // Of a range whose end is not in view, the first byte is sure to be used.
    emit_use(machine, call, work, begin,
             begin.object == end.object ? term_sub(terms, end.bits, begin.bits) : terms->one, algorithm->reads_first,
             algorithm->writes_first);
    for (size_t i = first + 2; i < call->count; i++) {
        const char *name = call->function->slots[i].name;
        if (name && (!strcmp(name, "result") || !strcmp(name, "values_first")))
            emit_use(machine, call, work, iterator_of(machine, call, i), terms->one, false, true);
    }
    if (algorithm->allocates)
        order_await_all(machine, call->node);
    else if (!has_type(call, "nosync"))
        order_emit(machine, call->node, (Order){ORDER_AWAIT_STREAM, work.stream, NULL, NULL});
    return true;
}

// CUB's device-wide calls only enqueue, and name their parameters alike. Without scratch memory they do nothing.
static bool run_primitive(Machine *machine, const LibraryCall *call)
{
    Order work = {.kind = ORDER_WORK};
    for (size_t i = 0; i < call->count; i++)
        if (call->function->slots[i].name && !strcmp(call->function->slots[i].name, "stream"))
            work = (Order){ORDER_WORK, order_stream(machine, call->arguments[i], NULL), NULL,
                           call->node->operands[call->node->count - call->count + i]};
    if (!work.stream)
        return false;
    if (!pointer_object(machine->world, call->arguments[0]))
        return term_is_false(call->arguments[0].object);
    order_emit(machine, call->node, work);
    for (size_t i = 1; i < call->count; i++) {
        const char *name = call->function->slots[i].name, *role = name ? strrchr(name, '_') : NULL;
        if (role && starts_with(name, "d_"))
            emit_use(machine, call, work, iterator_of(machine, call, i), machine->terms->one, !strcmp(role, "_in"),
                     !strcmp(role, "_out"));
    }
    return true;
}

static bool is_gpus(const Machine *machine, const Object *object)
{
    return object && object->space != SPACE_HOST && !object->storage->is_const && object != machine->device.handles;
}

static bool reaches_gpu(Machine *machine, const LibraryCall *call)
{
    for (size_t i = 0; i < call->count; i++) {
        const Value pointer = call->arguments[i];
        if (!term_is_constant(pointer.object) || is_gpus(machine, pointer_object(machine->world, pointer)) ||
            has_type(call, "execution_policy_base"))
            return true;
        const Objects beyond = memory_beyond(machine->world, pointer, NULL, SIZE_MAX);
        for (size_t j = 0; j < beyond.count; j++)
            if (is_gpus(machine, beyond.items[j]))
                return true;
    }
    return false;
}

// A C++ library may be built on CUDA, and the C libraries that are have these prefixes. Another thread of the host may
// have waited before it lets this one go on.
static bool may_wait(const IrFunction *function)
{
    static const char *const prefixes[] = {"cu",
                                           "npp",
                                           "nccl",
                                           "nv",
                                           "MPI_",
                                           "magma",
                                           "pthread_",
                                           "sem_",
                                           "std::thread",
                                           "std::future",
                                           "std::__basic_future",
                                           "std::condition_variable",
                                           "std::atomic",
                                           "std::__atomic"};
    for (size_t i = 0; i < COUNT(prefixes); i++)
        if (starts_with(function->name, prefixes[i]))
            return true;
    return !function->is_system || (strstr(function->name, "::") && !starts_with(function->name, "std::") &&
                                    !starts_with(function->name, "__gnu_cxx::"));
}

void order_library_call(Machine *machine, const IrNode *node, const IrFunction *function, const Value *arguments,
                        size_t count)
{
    if (machine->thread || machine->world->probing || (function && !may_wait(function)))
        return;
    const LibraryCall call = {node, function, arguments, count};
    if (function && count && count == function->parameter_count) {
        const size_t first = !function->slots[0].name && function->slots[0].by_address;
        for (size_t i = 0; i < COUNT(algorithms) && first < count; i++)
            if (!strcmp(function->name, algorithms[i].name) && run_algorithm(machine, &call, &algorithms[i], first))
                return;
        if (starts_with(function->name, "cub::Device") && run_primitive(machine, &call))
            return;
    }
    if (!function || !starts_with(function->name, "thrust::") ||
        (!starts_with(function->name, "thrust::make_") && reaches_gpu(machine, &call)))
        order_await_all(machine, node);
}
