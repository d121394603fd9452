#include "engine/exec/call.h"

#include "engine/exec/access.h"
#include "engine/exec/eval.h"
#include "engine/exec/global.h"
#include "engine/exec/havoc.h"
#include "engine/exec/order.h"
#include "engine/exec/pool.h"
#include "engine/exec/slot.h"
#include "engine/memory/memory.h"
#include "engine/memory/object.h"
#include "engine/memory/reach.h"
#include "engine/memory/state.h"
#include "engine/program/effects.h"
#include "engine/trace/value.h"

#include <string.h>

enum { SHORT_FUNCTION_NODES = 200 };

static const char spent[] = "the budget of steps for one entry function was spent";
static const char too_deep[] = "the budget of nested or recursive calls was spent";
static const char too_long[] = "the budget of steps for one call of a host function was spent";

static void open_callees(Machine *machine, const Routine *routine, const char *why)
{
    for (size_t i = 0; i < routine->callees.count; i++)
        machine_open(machine, routine->callees.items[i], why);
}

void call_abandon(Machine *machine, const IrNode *node, const char *why)
{
    machine->world->state.path = NULL;
    // The helper's caller sees to that.
    if (machine->budget.in_helper) {
        machine->budget.helper_gave_up = true;
        machine->budget.step_limit = 0;
        return;
    }
    if (!why || machine_is_spent(machine))
        why = machine->thread ? machine_kernel_spent : spent;
    machine_cut(machine, node, why);
    // The host goes on after a launch, however its thread ends.
    for (const Frame *frame = machine->frame; frame && !machine->thread; frame = frame->caller)
        open_callees(machine, frame->routine, why);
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
                   .path = machine->world->state.path,
                   .caller = machine->frame};
    const size_t first_jump = machine->jumps.count;
    machine->has_run[routine->index] |= !machine->world->probing;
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
    if (machine->thread)
        slots_end(machine);
    machine->call_depth--;
    machine->frame = frame.caller;
    return result;
}

// Recursion is followed further while each call is made under no new condition, so that constants decide its depth.
static bool is_too_deep(const Machine *machine, const Routine *routine)
{
    size_t activations = 0;
    bool is_steered = true;
    for (const Frame *frame = machine->frame; frame; frame = frame->caller) {
        activations += frame->routine == routine;
        is_steered &= frame->routine != routine || machine->world->state.path == frame->path;
    }
    return activations >= (is_steered ? BUDGET_KNOWN_RECURSION : BUDGET_RECURSION) ||
           machine->call_depth >= BUDGET_CALL_DEPTH;
}

// What a parser of options makes of argv is the user's choice, however little of the parsing was understood.
static bool is_option(const Machine *machine, const IrNode *node, Value result, const Value *arguments, size_t count)
{
    for (size_t i = 0; i < count && machine->inputs.arguments && type_is_integer(node->type); i++)
        if (pointer_object(machine->world, arguments[i]) == machine->inputs.arguments)
            return result.bits->depends & (SYMBOL_UNKNOWN | SYMBOL_OPEN | SYMBOL_DATA);
    return false;
}

// Stands in for a call that is not run. Another job follows the launches in it.
static Value summarise_call(Machine *machine, const IrNode *node, Routine *routine, const Value *arguments,
                            size_t count, const char *why)
{
    machine_blame(machine, node);
    havoc_effects(machine, routine, arguments, count);
    if (routine->callees.count)
        order_await_all(machine, node);
    if (routine->launches || machine->thread)
        machine_open(machine, routine, why);
    // What it is given, its own job cannot see.
    for (size_t i = 0; i < count && routine->launches; i++) {
        Objects given = memory_beyond(machine->world, arguments[i], NULL, 1);
        LIST_PUSH(machine->arena, given, pointer_object(machine->world, arguments[i]));
        for (size_t j = 0; j < given.count; j++)
            if (given.items[j] && given.items[j]->storage->routine)
                machine_open(machine, given.items[j]->storage->routine, why);
    }
    if (routine->waits)
        sync_opaque(machine, node, true);
    return value_unknown(machine->world, node->type, SYMBOL_UNKNOWN, "the result of a call that is not followed");
}

// Host code that launches nothing has a budget of its own, so that a parser or a long set-up costs its caller little.
// Past it, the rest of the call hurries. One that is still too long is taken back, and only its effects are forgotten.
static Value call_helper(Machine *machine, const IrNode *node, Routine *routine, const Value *arguments, size_t count)
{
    Budget *budget = &machine->budget;
    const Budget outer = *budget;
    const Checkpoint before = state_save(machine->world);
    const size_t first_step = machine->world->steps, first_event = machine->events.count,
                 exact_steps = machine->loops.exact_steps;
    const size_t allowed = budget_of(machine->terms, routine->gives_work ? BUDGET_SET_UP_STEPS : BUDGET_HELPER_STEPS);
    budget->hurry_limit = first_step + allowed;
    budget->step_limit = first_step + 2 * allowed;
    budget->in_helper = true;
    const int64_t unit = node->type.kind == IR_POINTER ? pool_cursor_unit(routine->function) : 0;
    const size_t first_write = machine->world->journal.count;
    machine->world->journalling += unit > 0;
    Value result = call_routine(machine, node, routine, arguments, count);
    machine->world->journalling -= unit > 0;
    if (unit)
        result = pool_piece(machine, node, result, unit, before.state, first_write);
    const bool gave_up = budget->helper_gave_up, was_long = machine->world->steps > budget->hurry_limit;
    // A caller that waits for one long call still has the time for the short ones after it.
    const size_t excused =
        was_long ? (machine->world->steps - first_step) / 4 * 3 : machine->loops.exact_steps - exact_steps;
    budget->hurry_limit = outer.hurry_limit + excused;
    budget->step_limit = outer.step_limit ? outer.step_limit + excused : 0;
    budget->in_helper = outer.in_helper;
    budget->helper_gave_up = outer.helper_gave_up;
    if (was_long || gave_up) {
        map_put(machine->arena, &budget->heavy, routine, routine);
        machine_cut(machine, node, too_long);
    }
    if (!gave_up)
        return is_option(machine, node, result, arguments, count)
                   ? value_of(machine->terms, term_fresh(machine->terms, SYMBOL_OPEN, result.bits->range, "an option"))
                   : result;
    state_restore(machine->world, before);
    machine->events.count = first_event;
    return summarise_call(machine, node, routine, arguments, count, too_long);
}

// Why the call is not run; NULL when it is.
static const char *reason_to_summarise(const Machine *machine, const Routine *routine)
{
    if (is_too_deep(machine, routine))
        return too_deep;
    if (map_get(&machine->budget.heavy, routine))
        return too_long;
    // Constructors of dim3 and the like are too short to be worth it.
    const bool is_short = routine->function->is_system || (!routine->callees.count && routine->function->is_inline);
    if (machine->thread)
        return NULL;
    return machine_is_hurried(machine) && !is_short ? machine->budget.in_helper ? too_long : spent : NULL;
}

static Value call_target(Machine *machine, const IrNode *node, Routine *routine, const Value *arguments, size_t count)
{
    if (routine->library.model)
        return machine->hooks->call(machine, node, routine, arguments, count);
    // Calling a kernel without a launch fails, and runs nothing.
    if (routine->function->is_kernel)
        return value_nothing(machine->terms);
    if (!routine->function->body)
        return havoc_unseen(machine, node, routine, arguments, count);
    if (machine->thread && machine->thread->is_hurried && machine->world->probing &&
        routine->size > SHORT_FUNCTION_NODES) {
        havoc_effects(machine, routine, arguments, count);
        if (routine->waits)
            sync_opaque(machine, node, true);
        return routine_returns_aggregate(routine) && count ? arguments[0]
                                                           : value_unknown(machine->world, node->type, SYMBOL_UNKNOWN,
                                                                           "the result of a call that is not followed");
    }
    const char *why = reason_to_summarise(machine, routine);
    if (why)
        machine_cut(machine, node, why);
    const bool is_helper = !machine->thread && !routine->launches && !routine->function->is_system;
    const Value result = why ? summarise_call(machine, node, routine, arguments, count, why)
                             : (is_helper ? call_helper : call_routine)(machine, node, routine, arguments, count);
    return node->type.kind == IR_POINTER && count && routine_returns_aggregate(routine) ? arguments[0] : result;
}

// The callee is one of the candidates, or is not in view.
static Value call_unresolved(Machine *machine, const IrNode *node, const Object *callee, const Value *arguments,
                             size_t count)
{
    const Routines candidates = program_candidates(machine->program, node);
    const bool is_virtual = node->operands[0]->op == IR_VIRTUAL;
    if (is_virtual && candidates.count == 1 && machine->program->main)
        return call_target(machine, node, candidates.items[0], arguments, count);
    for (size_t i = 0; i < candidates.count && !object_is_parameter(callee); i++) {
        Routine *candidate = candidates.items[i];
        if (candidate->function->body && !candidate->library.model)
            summarise_call(machine, node, candidate, arguments, count,
                           "it is called through a pointer that is not known");
        else if (candidate->library.releases && count)
            memory_may_release(machine->world, arguments[0]);
    }
    if (!is_virtual || !candidates.count || !machine->program->main)
        return havoc_unseen(machine, node, NULL, arguments, count);
    return node->type.kind == IR_POINTER && routine_returns_aggregate(candidates.items[0])
               ? arguments[0]
               : value_unknown(machine->world, node->type, SYMBOL_UNKNOWN, "the result of a virtual call");
}

static Value call_object(Machine *machine, const IrNode *node, const Object *callee, const Value *arguments,
                         size_t count)
{
    return callee && callee->storage->routine ? call_target(machine, node, callee->storage->routine, arguments, count)
                                              : call_unresolved(machine, node, callee, arguments, count);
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
    // The program does not run the condition of an assumption, so it must leave no event.
    const bool is_unevaluated = ir_is_assumption(node);
    const size_t first_event = machine->events.count;
    machine->world->probing += is_unevaluated;
    const Value *values = eval_operands(machine, node, few, COUNT(few));
    machine->world->probing -= is_unevaluated;
    if (is_unevaluated)
        machine->events.count = first_event;
    Value result = value_nothing(machine->terms);
    if (!machine_is_live(machine))
        return result;
    if (machine_is_spent(machine)) {
        call_abandon(machine, node, NULL);
        return result;
    }
    const Object *callee = pointer_object(machine->world, values[0]);
    if (callee)
        return call_object(machine, node, callee, values + 1, node->count - 1);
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
        const Value value = call_object(machine, node, target->object, values + 1, node->count - 1);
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
    return havoc_unseen(machine, node, NULL, values, node->count);
}
