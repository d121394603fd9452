#include "engine/exec/call.h"

#include "engine/exec/access.h"
#include "engine/exec/eval.h"
#include "engine/exec/global.h"
#include "engine/exec/slot.h"
#include "engine/memory/memory.h"
#include "engine/memory/object.h"
#include "engine/memory/state.h"
#include "engine/trace/value.h"

#include <string.h>

static const char spent[] = "the budget of steps for one entry function was spent";
static const char too_deep[] = "the budget of nested or recursive calls was spent";

void call_abandon(Machine *machine, const IrNode *node, const char *why)
{
    machine->world->state.path = NULL;
    // The helper's caller sees to that.
    if (machine->budget.helper_deadline != SIZE_MAX) {
        machine->budget.helper_deadline = 0;
        return;
    }
    if (!why || machine_is_spent(machine))
        why = machine->world->steps > machine->budget.kernel_deadline ? machine_kernel_spent : spent;
    machine_cut(machine, node, why);
    // The host goes on after a launch, however its thread ends.
    for (const Frame *frame = machine->frame; frame; frame = frame->routine->function->is_kernel ? NULL : frame->caller)
        routine_skip(frame->routine, why);
}

static void bind_parameters(Machine *machine, const IrFunction *function, const Value *arguments, size_t count)
{
    for (size_t i = 0; i < function->parameter_count; i++) {
        const IrSlot *slot = &function->slots[i];
        const IrType type = slot->by_address ? TYPE_POINTER : slot->type;
        slot_bind_parameter(machine, i,
                            i < count ? arguments[i] : value_unknown(machine->world, type, SYMBOL_OPEN, slot->name));
    }
}

static Call *new_call(Machine *machine, const IrNode *node, const IrFunction *function)
{
    const Site site = machine_site(machine, node);
    const uint64_t place = (uint64_t)site.at.line << 16 | site.at.column;
    const Call call = {function, site.at, site.call,
                       ((site.call ? site.call->key : 0) ^ place) * 0x9e3779b97f4a7c15U + 1};
    return arena_copy(machine->arena, &call, sizeof call);
}

Value call_routine(Machine *machine, const IrNode *node, Routine *routine, const Value *arguments, size_t count)
{
    const IrFunction *function = routine->function;
    Frame frame = {.call = new_call(machine, node, function),
                   .routine = routine,
                   .slots = slots_new(machine, routine),
                   .old = value_nothing(machine->terms),
                   .caller = machine->frame};
    const size_t first_jump = machine->jumps.count;
    routine->has_run |= !machine->world->probing;
    machine->frame = &frame;
    machine->call_depth++;
    bind_parameters(machine, function, arguments, count);
    if (function->body)
        eval(machine, function->body);
    const bool falls_off = machine_is_live(machine) && node && node->op == IR_CALL;
    const Value last = falls_off ? value_unknown(machine->world, node->type, SYMBOL_UNKNOWN, "a missing return")
                                 : value_nothing(machine->terms);
    const Value result = control_land(machine, first_jump, LABEL_RETURN, last);
    machine->jumps.count = first_jump;
    machine->call_depth--;
    machine->frame = frame.caller;
    return result;
}

// Code that is not in view can change the variables that it can name, and the device's settings.
static void forget_globals(Machine *machine, bool internal_too)
{
    const Variables *variables = machine_known_variables(machine);
    for (size_t i = 0; i < variables->count; i++) {
        Variable *variable = variables->items[i];
        const IrGlobal *global = variable->global;
        if (global->is_const || global->storage >= IR_IN_SHARED || (global->is_internal && !internal_too) ||
            (machine->thread && global->storage != IR_IN_DEVICE && global->storage != IR_IN_MANAGED))
            continue;
        machine->world->steps++;
        memory_forget_reachable(machine->world, value_address(machine->terms, object_of_variable(machine, variable)),
                                NULL, false);
    }
    if (machine->thread)
        return;
    ghost_set(machine->world, machine->device.attributes_unknown, machine->terms->one);
    ghost_set(machine->world, machine->device.heap_limit,
              term_fresh(machine->terms, SYMBOL_UNKNOWN, (Interval){0, INT64_MAX}, "a heap limit set elsewhere"));
}

// The address of a member gives a callee that member, not what lies around it. NULL when there is no such bound.
static Term *reach_of(Machine *machine, const IrNode *argument, const IrSlot *parameter)
{
    int64_t bytes = parameter ? parameter->element_bytes : 0;
    if (argument->op == IR_ERASE) {
        bytes = argument->number;
        argument = argument->operands[0];
    }
    return argument->op == IR_FIELD && bytes > 0 ? term_constant(machine->terms, bytes) : NULL;
}

static void forget_arguments(Machine *machine, const IrNode *node, const IrFunction *function, const Value *arguments,
                             size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const IrSlot *parameter = function && i < function->parameter_count ? &function->slots[i] : NULL;
        const IrNode *argument = node->operands[node->count - count + i];
        memory_forget_reachable(machine->world, arguments[i], reach_of(machine, argument, parameter),
                                parameter && parameter->read_only);
        Object *object = pointer_object(machine->world, arguments[i]);
        // Whoever gets a device allocation may keep or free it, and whoever gets shared memory may write it.
        if (object && (object->space == SPACE_HEAP || object->space == SPACE_SHARED))
            object_escape(machine->world, object);
    }
}

// The result is a function of the arguments that users choose, so a test of it counts as a test of them.
static Value unseen_result(Machine *machine, const IrNode *node, const Value *arguments, size_t count)
{
    Terms *terms = machine->terms;
    const size_t depth = terms->context.count;
    for (size_t i = 0; i < count; i++)
        if (arguments[i].bits->depends & (SYMBOL_INPUT | SYMBOL_OPEN))
            LIST_PUSH(terms->arena, terms->context, arguments[i].bits);
    const Value value = value_unknown(machine->world, node->type, machine->thread ? SYMBOL_UNKNOWN : SYMBOL_OPEN,
                                      "the result of a call that is not in view");
    terms->context.count = depth;
    return value;
}

// An unknown result that is the same for the same arguments.
static Value pure_result(Machine *machine, const IrNode *node, Routine *routine, const Value *arguments, size_t count)
{
    Term **operands = ARENA_ARRAY(machine->arena, Term *, count);
    const Marks *marks = &no_marks;
    unsigned depends = 0;
    for (size_t i = 0; i < count; i++) {
        operands[i] = arguments[i].bits;
        depends |= operands[i]->depends;
        if (arguments[i].marks->unset)
            marks = arguments[i].marks;
    }
    if (node->type.kind == IR_VOID || node->type.kind == IR_POINTER)
        return value_unknown(machine->world, node->type, SYMBOL_UNKNOWN, "a library function's result");
    // A floating-point function of data is as good as data. Other results could be worked out, so they are not free.
    const bool is_data = node->type.kind == IR_FLOAT && depends & SYMBOL_DATA;
    const void *key = (const char *)routine + is_data;
    Symbol *symbol = map_get(&machine->functions, key);
    if (!symbol) {
        symbol = symbol_new(machine->terms, is_data ? SYMBOL_DATA : SYMBOL_UNKNOWN, type_range(node->type),
                            "a library function's result");
        map_put(machine->arena, &machine->functions, key, symbol);
    }
    return (Value){term_apply(machine->terms, symbol, operands, count), machine->terms->zero, marks};
}

static bool has_pointer(const Value *arguments, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!term_is_false(arguments[i].object))
            return true;
    return false;
}

// Block-wide and warp-wide primitives live in these libraries; the rest of the system's code waits for nobody.
static bool may_synchronise(const IrFunction *function)
{
    static const char *const prefixes[] = {
        "cub::",           "cuda::",          "cooperative_groups::", "nvcuda::",   "__nvvm_bar",
        "__nvvm_mbarrier", "__nvvm_cp_async", "__mbarrier",           "__pipeline", "__cluster"};
    if (!function || !function->is_system)
        return true;
    for (size_t i = 0; i < COUNT(prefixes); i++)
        if (!strncmp(function->name, prefixes[i], strlen(prefixes[i])))
            return strncmp(function->name, "cuda::std::", strlen("cuda::std::")) != 0 ||
                   strstr(function->name, "barrier");
    return false;
}

Value call_unseen(Machine *machine, const IrNode *node, Routine *routine, const Value *arguments, size_t count)
{
    const IrFunction *function = routine ? routine->function : NULL;
    const bool is_system = function && function->is_system;
    const bool synchronises = machine->thread && may_synchronise(function);
    if (is_system && !synchronises && count && !has_pointer(arguments, count) &&
        (machine->thread || node->type.kind == IR_FLOAT))
        return pure_result(machine, node, routine, arguments, count);
    forget_arguments(machine, node, function, arguments, count);
    if (!is_system)
        forget_globals(machine, !function || function->body || function->is_internal);
    if (synchronises)
        sync_opaque(machine, node, true);
    const bool has_result_slot =
        routine && count && node->type.kind == IR_POINTER && routine_returns_aggregate(routine);
    return has_result_slot ? arguments[0] : unseen_result(machine, node, arguments, count);
}

static bool is_too_deep(const Machine *machine, const Routine *routine)
{
    size_t activations = 0;
    for (const Frame *frame = machine->frame; frame; frame = frame->caller)
        activations += frame->routine == routine;
    return activations >= BUDGET_RECURSION || machine->call_depth >= BUDGET_CALL_DEPTH;
}

static void forget_named_globals(Machine *machine, Routine *routine, size_t visit)
{
    if (routine->visit == visit)
        return;
    routine->visit = visit;
    machine->world->steps++;
    for (size_t i = 0; i < routine->variables.count; i++)
        if (routine->variables.items[i]->global->storage == IR_IN_HOST)
            memory_forget_reachable(
                machine->world, value_address(machine->terms, object_of_variable(machine, routine->variables.items[i])),
                NULL, false);
    for (size_t i = 0; i < routine->callees.count; i++)
        forget_named_globals(machine, routine->callees.items[i], visit);
}

// What a parser of options makes of argv is the user's choice, however little of the parsing was understood.
static bool is_option(const Machine *machine, const IrNode *node, Value result, const Value *arguments, size_t count)
{
    for (size_t i = 0; i < count && machine->inputs.arguments && type_is_integer(node->type); i++)
        if (pointer_object(machine->world, arguments[i]) == machine->inputs.arguments)
            return result.bits->depends & (SYMBOL_UNKNOWN | SYMBOL_OPEN | SYMBOL_DATA);
    return false;
}

// Host code that gives the GPU no work matters only for the sizes that it may work out, and that is never much work.
// One that takes long is the program's own computation, and only its effects are forgotten.
static Value call_helper(Machine *machine, const IrNode *node, Routine *routine, const Value *arguments, size_t count)
{
    if (!routine->is_heavy && !is_too_deep(machine, routine)) {
        const Checkpoint before = state_save(machine->world);
        const size_t outer_deadline = machine->budget.helper_deadline, first_step = machine->world->steps,
                     first_event = machine->events.count;
        machine->budget.helper_deadline = first_step + BUDGET_HELPER_STEPS;
        const Value result = call_routine(machine, node, routine, arguments, count);
        routine->is_heavy = !machine->budget.helper_deadline;
        machine->budget.helper_deadline = outer_deadline;
        if (!routine->is_heavy)
            return is_option(machine, node, result, arguments, count)
                       ? value_of(machine->terms,
                                  term_fresh(machine->terms, SYMBOL_OPEN, result.bits->range, "an option"))
                       : result;
        if (outer_deadline != SIZE_MAX && outer_deadline)
            machine->budget.helper_deadline += machine->world->steps - first_step;
        state_restore(machine->world, before);
        machine->events.count = first_event;
    }
    forget_arguments(machine, node, routine->function, arguments, count);
    forget_named_globals(machine, routine, ++machine->program->visits);
    return value_unknown(machine->world, node->type, SYMBOL_UNKNOWN, "the result of a long computation");
}

static Value call_target(Machine *machine, const IrNode *node, Routine *routine, const Value *arguments, size_t count)
{
    if (routine && routine->library.model)
        return machine->hooks->call(machine, node, routine, arguments, count);
    // Calling a kernel without a launch fails, and runs nothing.
    if (routine && routine->function->is_kernel)
        return value_nothing(machine->terms);
    if (!routine || !routine->function->body)
        return call_unseen(machine, node, routine, arguments, count);
    const bool is_helper = !machine->thread && !routine->gives_work && !routine->calls_indirectly;
    if (!is_helper && is_too_deep(machine, routine)) {
        machine_cut(machine, node, too_deep);
        routine_skip(routine, too_deep);
        return call_unseen(machine, node, routine, arguments, count);
    }
    const Value result = (is_helper ? call_helper : call_routine)(machine, node, routine, arguments, count);
    return node->type.kind == IR_POINTER && count && routine_returns_aggregate(routine) ? arguments[0] : result;
}

static Value *eval_operands(Machine *machine, const IrNode *node, Value *few, size_t room)
{
    Value *values = node->count <= room ? few : ARENA_ARRAY(machine->arena, Value, node->count);
    for (size_t i = 0; i < node->count; i++)
        values[i] = eval(machine, node->operands[i]);
    return values;
}

Value eval_call(Machine *machine, const IrNode *node)
{
    Value few[8] = {0};
    const Value *values = eval_operands(machine, node, few, COUNT(few));
    Value result = value_nothing(machine->terms);
    if (!machine_is_live(machine))
        return result;
    if (machine_is_spent(machine)) {
        call_abandon(machine, node, NULL);
        return result;
    }
    const Object *callee = pointer_object(machine->world, values[0]);
    if (callee)
        return call_target(machine, node, callee->storage->routine, values + 1, node->count - 1);
    Targets *targets = ARENA_NEW(machine->arena, Targets);
    pointer_targets(machine->world, values[0], targets);
    const State before = state_fork(machine->world);
    State joined = {0};
    for (size_t i = 0; i < targets->count; i++) {
        const Target *target = &targets->items[i];
        if (!target->object && targets->count > 1)
            continue;
        machine->world->state = before;
        state_assume(machine->world, target->when);
        if (!machine_is_live(machine))
            continue;
        const Value value = call_target(machine, node, target->object ? target->object->storage->routine : NULL,
                                        values + 1, node->count - 1);
        result = value_choice(machine->terms, state_join(machine->world, joined), result, value);
        joined = state_fork(machine->world);
    }
    machine->world->state = joined;
    return result;
}

Value eval_opaque(Machine *machine, const IrNode *node)
{
    Value few[8] = {0};
    const Value *values = eval_operands(machine, node, few, COUNT(few));
    if (!machine_is_live(machine))
        return value_nothing(machine->terms);
    forget_arguments(machine, node, NULL, values, node->count);
    if (node->flags & IR_SYNCHRONISES)
        sync_opaque(machine, node, true);
    return value_unknown(machine->world, node->type, SYMBOL_UNKNOWN,
                         node->text ? node->text : "a construct that is not modelled");
}
