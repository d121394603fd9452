// The device library: barriers, warp operations, atomics, cache-controlled accesses and arithmetic.
#include "engine/api/api.h"
#include "engine/api/warp.h"
#include "engine/exec/access.h"
#include "engine/exec/havoc.h"
#include "engine/exec/operator.h"
#include "engine/memory/memory.h"
#include "engine/memory/object.h"
#include "engine/memory/state.h"
#include "engine/term/real.h"
#include "engine/trace/placement.h"
#include "engine/trace/value.h"

#include <string.h>

enum { VOTE_COUNT = 1, OVERWRITES = 1, ADDS = 2, COUNTS = 3, MAX_BLOCK_THREADS = 1024 };

static Value unmodelled(Machine *machine, const ApiCall *call)
{
    if (!api_returns_aggregate(call))
        return value_unknown(machine->world, call->node->type, SYMBOL_UNKNOWN, "a library function's result");
    memory_forget_at(machine->world, call->arguments[0],
                     term_constant(machine->terms, call->routine->function->slots[0].size_bytes));
    return call->arguments[0];
}

// The result of a barrier that votes is the same in every thread of the block.
static Value barrier(Machine *machine, const ApiCall *call)
{
    sync_block(machine, call->node);
    if (call->node->type.kind == IR_VOID)
        return value_nothing(machine->terms);
    Symbol *vote =
        symbol_new(machine->terms, SYMBOL_DATA, (Interval){0, call->model->code == VOTE_COUNT ? MAX_BLOCK_THREADS : 1},
                   "a vote of the block");
    const TermList block = world_block_context(machine->world);
    return value_of(machine->terms, term_apply(machine->terms, vote, block.items, block.count));
}

// A cluster is taken to be the whole grid, which errs towards no race.
static Value grid_barrier(Machine *machine, const ApiCall *call)
{
    sync_grid(machine, call->node);
    return value_nothing(machine->terms);
}

static Value fence(Machine *machine, const ApiCall *call)
{
    (void)call;
    if (machine->thread)
        machine->thread->launch->may_fence = true;
    return value_nothing(machine->terms);
}

// Barrier 0 is __syncthreads; the others are named barriers.
static Value numbered_barrier(Machine *machine, const ApiCall *call)
{
    if (call->count == 1 && term_is_false(call->arguments[0].bits))
        sync_block(machine, call->node);
    else
        sync_opaque(machine, call->node, true);
    return value_nothing(machine->terms);
}

static Value warp_barrier(Machine *machine, const ApiCall *call)
{
    sync_warp(machine, call->node, call->count ? call->arguments[0].bits : term_constant(machine->terms, UINT32_MAX));
    warp_describe(machine, call);
    return value_nothing(machine->terms);
}

static Value warp_operation(Machine *machine, const ApiCall *call)
{
    sync_warp(machine, call->node, machine->terms->zero);
    warp_describe(machine, call);
    if (call->model->code)
        return value_of(machine->terms,
                        term_fresh(machine->terms, SYMBOL_UNKNOWN, (Interval){0, 1}, "a vote of the warp"));
    return value_unknown(machine->world, call->node->type, SYMBOL_UNKNOWN, "a value from other threads of the warp");
}

// `code` is the position of the value. Another lane's value lies in the same range as this one's.
static Value shuffle(Machine *machine, const ApiCall *call)
{
    const Value value = api_argument(machine, call, (size_t)call->model->code);
    sync_warp(machine, call->node, machine->terms->zero);
    Value result = value;
    if (call->node->type.kind == IR_POINTER || !term_is_false(value.object))
        result = unmodelled(machine, call);
    else if (value.bits->depends & SYMBOL_THREAD)
        result = value_of(machine->terms, term_fresh(machine->terms, SYMBOL_UNKNOWN, value.bits->range,
                                                     "a value from other threads of the warp"));
    return warp_describe_shuffle(machine, call, result);
}

// One instruction moves it whole.
static uint32_t alignment_of(int64_t bytes)
{
    return (uint32_t)wide_min(bytes & -bytes, PLACEMENT_WIDEST_ACCESS);
}

static int64_t element_bytes(const ApiCall *call)
{
    const IrFunction *function = call->routine->function;
    return function->parameter_count && function->slots[0].element_bytes > 0 ? function->slots[0].element_bytes
                                                                             : call->node->type.size_bytes;
}

// NULL unless the operation is an addition. atomicInc is one when its limit is out of reach.
static Term *amount_added(Machine *machine, const ApiCall *call)
{
    Term *operand = call->count > 1 ? call->arguments[1].bits : NULL;
    if (call->model->code == COUNTS)
        return operand && operand->range.low >= INT32_MAX ? machine->terms->one : NULL;
    return call->model->code == ADDS ? operand : NULL;
}

static Value atomic(Machine *machine, const ApiCall *call)
{
    const size_t first = api_returns_aggregate(call);
    const Value pointer = api_argument(machine, call, first);
    const IrFunction *function = call->routine->function;
    const int64_t bytes = first < function->parameter_count && function->slots[first].element_bytes > 0
                              ? function->slots[first].element_bytes
                              : 1;
    const size_t first_event = machine->events.count;
    access_emit(machine, &(Access){call->node, api_argument_node(call, first), pointer, bytes,
                                   .reads = call->model->code != OVERWRITES, .writes = true, .is_atomic = true,
                                   .stray = call->count ? call->arguments[call->count - 1].marks->stray : NULL,
                                   .alignment_bytes = alignment_of(bytes)});
    const char *scope = strrchr(function->name, '_');
    for (size_t i = first_event; i < machine->events.count; i++) {
        machine->events.items[i].is_of_block = scope && !strcmp(scope, "_block");
        machine->events.items[i].stored = first ? NULL : amount_added(machine, call);
    }
    memory_overwrite(machine->world, pointer, term_constant(machine->terms, bytes));
    for (size_t i = first + 1; i < call->count; i++)
        object_escape(machine->world, pointer_object(machine->world, call->arguments[i]));
    machine->loops.volatile_loads++;
    const Value result =
        first ? unmodelled(machine, call)
              : value_unknown(machine->world, call->node->type, SYMBOL_UNKNOWN, "the result of an atomic operation");
    if (machine->dropped != call->node)
        access_note_loaded(machine, call->node, first_event, result.bits);
    return result;
}

static Value cached_load(Machine *machine, const ApiCall *call)
{
    const bool is_aggregate = api_returns_aggregate(call);
    const IrFunction *function = call->routine->function;
    const Value pointer = api_argument(machine, call, is_aggregate);
    const int64_t bytes =
        is_aggregate && function->parameter_count > 1 ? function->slots[1].element_bytes : element_bytes(call);
    access_emit(machine, &(Access){call->node, api_argument_node(call, is_aggregate), pointer, bytes, .reads = true,
                                   .alignment_bytes = alignment_of(bytes)});
    if (!is_aggregate)
        return memory_load(machine->world, pointer, call->node->type);
    memory_copy(machine->world, api_argument(machine, call, 0), pointer, term_constant(machine->terms, bytes));
    return api_argument(machine, call, 0);
}

static Value cached_store(Machine *machine, const ApiCall *call)
{
    const Value pointer = api_argument(machine, call, 0);
    access_emit(machine, &(Access){call->node, api_argument_node(call, 0), pointer, element_bytes(call), .writes = true,
                                   .alignment_bytes = alignment_of(element_bytes(call))});
    memory_overwrite(machine->world, pointer, term_constant(machine->terms, element_bytes(call)));
    return value_nothing(machine->terms);
}

// The argument in the type of the result, as overloads for mixed types convert it.
static Value operand(Machine *machine, const ApiCall *call, size_t index)
{
    const IrNode *node = api_argument_node(call, index);
    const Value value = api_argument(machine, call, index);
    return node ? operator_convert(machine, node, node->type, call->node->type, value) : value;
}

static bool is_scalar(const ApiCall *call)
{
    return call->node->type.kind != IR_VOID && call->node->type.kind != IR_POINTER && call->node->type.size_bytes <= 8;
}

static Value extreme(Machine *machine, const ApiCall *call)
{
    if (!is_scalar(call))
        return unmodelled(machine, call);
    const Value a = operand(machine, call, 0), b = operand(machine, call, 1);
    return (Value){(call->model->code ? term_max : term_min)(machine->terms, a.bits, b.bits), machine->terms->zero,
                   marks_join(machine->terms, a.marks, b.marks)};
}

static Value absolute(Machine *machine, const ApiCall *call)
{
    Terms *terms = machine->terms;
    if (!is_scalar(call))
        return unmodelled(machine, call);
    Value value = operand(machine, call, 0);
    Term *size = term_max(terms, term_max(terms, value.bits, term_times(terms, value.bits, -1)), terms->zero);
    // The least integer has no positive twin, and stays as it is.
    Term *is_least = call->node->type.kind == IR_SIGNED
                         ? term_le(terms, value.bits, term_constant(terms, type_range(call->node->type).low))
                         : terms->zero;
    value.bits = term_is_false(is_least) || machine_proves(machine, term_not(terms, is_least))
                     ? size
                     : term_choice(terms, is_least, value.bits, size);
    return value;
}

// Only the low 24 bits of each operand count.
static Value multiply(Machine *machine, const ApiCall *call)
{
    const IrType narrow = {call->node->type.kind, 3};
    Value a = api_argument(machine, call, 0), b = api_argument(machine, call, 1);
    a.bits = operator_fit(machine, a.bits, narrow);
    b.bits = operator_fit(machine, b.bits, narrow);
    return operator_arithmetic(machine, call->node, IR_MUL, a, b);
}

// Mathematical functions that give further results through pointers.
static Value stores_results(Machine *machine, const ApiCall *call)
{
    const IrFunction *function = call->routine->function;
    for (size_t i = 0; i < call->count && i < function->parameter_count; i++) {
        const IrSlot *parameter = &function->slots[i];
        if (parameter->type.kind != IR_POINTER || parameter->element_bytes < 1)
            continue;
        access_emit(machine, &(Access){call->node, api_argument_node(call, i), call->arguments[i],
                                       parameter->element_bytes, .writes = true});
        memory_forget_at(machine->world, call->arguments[i], term_constant(machine->terms, parameter->element_bytes));
    }
    return unmodelled(machine, call);
}

static Value multiply_high(Machine *machine, const ApiCall *call)
{
    Terms *terms = machine->terms;
    Term *product = term_mul(terms, api_argument(machine, call, 0).bits, api_argument(machine, call, 1).bits);
    return value_of(machine->terms, term_div(terms, product, term_constant(terms, (Wide)1 << 32)));
}

// `code` is a RealOp.
static Value real_function(Machine *machine, const ApiCall *call)
{
    if (!is_scalar(call) || call->node->type.kind != IR_FLOAT)
        return unmodelled(machine, call);
    const int operation = (int)call->model->code | (call->node->type.size_bytes <= 4 ? REAL_SINGLE : 0);
    Value value = operand(machine, call, 0);
    value.bits = real_apply(machine->terms, operation, value.bits,
                            call->model->code == REAL_POW ? operand(machine, call, 1).bits : NULL);
    return value;
}

typedef enum { ONES, LEADING_ZEROS, FIRST_ONE } BitCount;

static Value count_bits(Machine *machine, const ApiCall *call)
{
    const IrNode *node = api_argument_node(call, 0);
    const int width = node && node->type.size_bytes == 8 ? 64 : 32;
    const Term *value = api_argument(machine, call, 0).bits;
    if (!term_is_constant(value))
        return value_of(machine->terms,
                        term_fresh(machine->terms, SYMBOL_UNKNOWN, (Interval){0, width}, "a count of bits"));
    const uint64_t bits = width == 64 ? (uint64_t)value->constant : (uint32_t)value->constant;
    const int counts[] = {[ONES] = __builtin_popcountll(bits),
                          [LEADING_ZEROS] = bits ? __builtin_clzll(bits) - (64 - width) : width,
                          [FIRST_ONE] = __builtin_ffsll((long long)bits)};
    return value_constant(machine->terms, counts[call->model->code]);
}

// cuRAND's functions advance the one state that they are given. `code` says that they only write it.
static Value use_random_state(Machine *machine, const ApiCall *call)
{
    const IrFunction *function = call->routine->function;
    if (!machine->thread)
        return havoc_unseen(machine, call->node, call->routine, call->arguments, call->count);
    for (size_t i = api_returns_aggregate(call); i < call->count && i < function->parameter_count; i++) {
        const IrSlot *parameter = &function->slots[i];
        const bool is_state = parameter->type.kind == IR_POINTER && !parameter->by_address &&
                              parameter->element_bytes > 0 && (!call->model->code || i + 1 == call->count);
        if (!is_state)
            continue;
        access_emit(machine, &(Access){.node = call->node,
                                       .address = api_argument_node(call, i),
                                       .pointer = call->arguments[i],
                                       .bytes = parameter->element_bytes,
                                       .reads = !call->model->code,
                                       .writes = true});
        memory_overwrite(machine->world, call->arguments[i], term_constant(machine->terms, parameter->element_bytes));
    }
    return unmodelled(machine, call);
}

static Value first_argument(Machine *machine, const ApiCall *call)
{
    return api_argument(machine, call, 0);
}

static Value assume(Machine *machine, const ApiCall *call)
{
    state_assume(machine->world, operator_truth(machine, api_argument(machine, call, 0)));
    return value_nothing(machine->terms);
}

static Value halt(Machine *machine, const ApiCall *call)
{
    (void)call;
    machine->world->state.path = NULL;
    return value_nothing(machine->terms);
}

const ApiModel api_device[] = {
    API_ROW("__syncthreads_count", barrier, VOTE_COUNT),
    API_ROW("__syncthreads*", barrier, 0),
    API_ROW("__nvvm_bar0_popc", barrier, VOTE_COUNT),
    API_ROW("__nvvm_bar0*", barrier, 0),
    API_ROW("cooperative_groups::grid_group::sync", grid_barrier, 0),
    API_ROW("cooperative_groups::cluster_group::sync", grid_barrier, 0),
    API_ROW("__cuvet_sync_grid", grid_barrier, 0),
    API_ROW("__barrier_sync", numbered_barrier, 0),
    API_ROW("__nvvm_barrier_sync", numbered_barrier, 0),
    API_ROW("__nvvm_bar_sync", numbered_barrier, 0),
    API_ROW("__syncwarp", warp_barrier, 0),
    API_ROW("__nvvm_bar_warp_sync", warp_barrier, 0),
    API_ROW("__ballot*", warp_operation, 0),
    API_ROW("__match_*", warp_operation, 0),
    API_ROW("__reduce_*", warp_operation, 0),
    API_ROW("__all_sync", warp_operation, 1),
    API_ROW("__any_sync", warp_operation, 1),
    API_ROW("__uni_sync", warp_operation, 1),
    API_ROW("__shfl_sync", shuffle, 1),
    API_ROW("__shfl_up_sync", shuffle, 1),
    API_ROW("__shfl_down_sync", shuffle, 1),
    API_ROW("__shfl_xor_sync", shuffle, 1),
    API_ROW("__shfl*", shuffle, 0),
    API_ROW("__activemask", unmodelled, 0),
    API_ROW("atomicExch*", atomic, OVERWRITES),
    API_ROW("atomicAdd*", atomic, ADDS),
    API_ROW("atomicInc*", atomic, COUNTS),
    API_ROW("atomic*", atomic, 0),
    API_ROW("__ldg", cached_load, 0),
    API_ROW("__ldca", cached_load, 0),
    API_ROW("__ldcg", cached_load, 0),
    API_ROW("__ldcs", cached_load, 0),
    API_ROW("__ldcv", cached_load, 0),
    API_ROW("__ldlu", cached_load, 0),
    API_ROW("__stcg", cached_store, 0),
    API_ROW("__stcs", cached_store, 0),
    API_ROW("__stwb", cached_store, 0),
    API_ROW("__stwt", cached_store, 0),
    API_ROW("curand_init", use_random_state, OVERWRITES),
    API_ROW("curand", use_random_state, 0),
    API_ROW("curand_uniform*", use_random_state, 0),
    API_ROW("curand_normal*", use_random_state, 0),
    API_ROW("curand_log_normal*", use_random_state, 0),
    API_ROW("__threadfence_block", unmodelled, 0),
    API_ROW("__threadfence*", fence, 0),
    API_ROW("__nanosleep", unmodelled, 0),
    API_ROW("min", extreme, 0),
    API_ROW("umin", extreme, 0),
    API_ROW("llmin", extreme, 0),
    API_ROW("ullmin", extreme, 0),
    API_ROW("fmin*", extreme, 0),
    API_ROW("max", extreme, 1),
    API_ROW("umax", extreme, 1),
    API_ROW("llmax", extreme, 1),
    API_ROW("ullmax", extreme, 1),
    API_ROW("fmax*", extreme, 1),
    API_ROW("abs", absolute, 0),
    API_ROW("labs", absolute, 0),
    API_ROW("llabs", absolute, 0),
    API_ROW("fabs*", absolute, 0),
    API_ROW("__mul24", multiply, 0),
    API_ROW("__umul24", multiply, 0),
    API_ROW("__mulhi", multiply_high, 0),
    API_ROW("__umulhi", multiply_high, 0),
    API_ROW("floor*", real_function, REAL_FLOOR),
    API_ROW("ceil*", real_function, REAL_CEIL),
    API_ROW("sqrt*", real_function, REAL_SQRT),
    API_ROW("log2*", real_function, REAL_LOG2),
    API_ROW("pow", real_function, REAL_POW),
    API_ROW("powf", real_function, REAL_POW),
    API_ROW("sincos*", stores_results, 0),
    API_ROW("__sincosf", stores_results, 0),
    API_ROW("modf*", stores_results, 0),
    API_ROW("frexp*", stores_results, 0),
    API_ROW("remquo*", stores_results, 0),
    API_ROW("__popc*", count_bits, ONES),
    API_ROW("__builtin_popcount*", count_bits, ONES),
    API_ROW("__clz*", count_bits, LEADING_ZEROS),
    API_ROW("__builtin_clz*", count_bits, LEADING_ZEROS),
    API_ROW("__ffs*", count_bits, FIRST_ONE),
    API_ROW("__builtin_expect*", first_argument, 0),
    API_ROW("__builtin_assume_aligned", first_argument, 0),
    API_ROW("__cvta_generic_to_*", first_argument, 0),
    API_ROW("__builtin_launder", first_argument, 0),
    API_ROW("__builtin_addressof", first_argument, 0),
    API_ROW("__builtin_assume", assume, 0),
    API_ROW("__builtin_unreachable", halt, 0),
    API_ROW("__builtin_trap", halt, 0),
    API_ROW("__trap", halt, 0),
    API_ROW("__assert_fail", halt, 0),
    API_ROW("__assertfail", halt, 0),
    {0},
};
