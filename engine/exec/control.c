// Branches and jumps. Both sides of a branch run, and their states are joined.
#include "engine/exec/eval.h"
#include "engine/memory/state.h"
#include "engine/trace/value.h"

static Value run_under(Machine *machine, Term *condition, const IrNode *node, const IrNode *branch)
{
    state_assume(machine->world, condition);
    if (node && branch->type.kind == IR_VOID)
        machine->dropped = node;
    return node ? eval(machine, node) : value_nothing(machine->terms);
}

Value eval_if(Machine *machine, const IrNode *node)
{
    Term *condition = eval_condition(machine, node->operands[0]);
    const IrNode *otherwise = node->count > 2 ? node->operands[2] : NULL;
    if (term_is_constant(condition))
        return run_under(machine, machine->terms->one, condition->constant ? node->operands[1] : otherwise, node);
    if (machine->loops.exact_limit) {
        loop_give_up_exact(machine);
        return value_nothing(machine->terms);
    }
    const State before = state_fork(machine->world);
    const Value then_value = run_under(machine, condition, node->operands[1], node);
    const State then_state = state_fork(machine->world);
    machine->world->state = before;
    const Value else_value = run_under(machine, term_not(machine->terms, condition), otherwise, node);
    Term *took_then = state_join(machine->world, then_state);
    return node->type.kind == IR_VOID && term_is_false(then_value.object)
               ? value_nothing(machine->terms)
               : value_choice(machine->terms, took_then, then_value, else_value);
}

Value eval_short_circuit(Machine *machine, const IrNode *node)
{
    Terms *terms = machine->terms;
    const bool is_and = node->op == IR_AND_THEN;
    Term *left = eval_condition(machine, node->operands[0]);
    Term *goes_on = is_and ? left : term_not(terms, left);
    if (term_is_constant(goes_on))
        return value_of(machine->terms, goes_on->constant ? eval_condition(machine, node->operands[1]) : left);
    const State before = state_fork(machine->world);
    state_assume(machine->world, goes_on);
    Term *right = eval_condition(machine, node->operands[1]);
    const State after = state_fork(machine->world);
    machine->world->state = before;
    state_assume(machine->world, term_not(terms, goes_on));
    state_join(machine->world, after);
    return value_of(machine->terms, is_and ? term_and(terms, left, right) : term_or(terms, left, right));
}

void control_jump(Machine *machine, int64_t label, Value value)
{
    if (machine_is_live(machine))
        LIST_PUSH(machine->arena, machine->jumps, (Jump){machine->frame, label, state_fork(machine->world), value});
    machine->world->state.path = NULL;
}

// The latest jump is joined first, which undoes the branches in the order they were taken and so keeps paths short.
Value control_land(Machine *machine, size_t first_jump, int64_t label, Value value)
{
    for (size_t i = machine->jumps.count; i-- > first_jump;) {
        Jump *jump = &machine->jumps.items[i];
        if (jump->frame != machine->frame || jump->label != label)
            continue;
        value = value_choice(machine->terms, state_join(machine->world, jump->state), jump->value, value);
        jump->frame = NULL;
    }
    size_t kept = first_jump;
    for (size_t i = first_jump; i < machine->jumps.count; i++)
        if (machine->jumps.items[i].frame)
            machine->jumps.items[kept++] = machine->jumps.items[i];
    machine->jumps.count = kept;
    return value;
}

Value eval_cleanup(Machine *machine, const IrNode *node)
{
    const size_t first_jump = machine->jumps.count;
    const Value value = eval_unwinding_body(machine, node);
    const size_t past_jumps = machine->jumps.count;
    if (first_jump < past_jumps) {
        const State falling_through = state_fork(machine->world);
        for (size_t i = first_jump; i < past_jumps; i++) {
            machine->world->state = machine->jumps.items[i].state;
            eval(machine, node->operands[1]);
            const State cleaned = state_fork(machine->world);
            machine->jumps.items[i].state = cleaned;
        }
        machine->world->state = falling_through;
    }
    eval(machine, node->operands[1]);
    return value;
}
