#include "engine/exec/eval.h"

#include "engine/exec/access.h"
#include "engine/exec/call.h"
#include "engine/exec/given.h"
#include "engine/exec/global.h"
#include "engine/exec/launch.h"
#include "engine/exec/narrow.h"
#include "engine/exec/operator.h"
#include "engine/exec/order.h"
#include "engine/exec/slot.h"
#include "engine/memory/memory.h"
#include "engine/memory/object.h"
#include "engine/memory/state.h"
#include "engine/term/real.h"
#include "engine/trace/value.h"

#include <string.h>

Term *eval_condition(Machine *machine, const IrNode *node)
{
    return state_decide(machine->world, operator_truth(machine, eval(machine, node)));
}

static Value eval_literal(Machine *machine, const IrNode *node)
{
    if (node->op == IR_REAL) {
        double number;
        memcpy(&number, &node->number, sizeof number);
        return value_of(machine->terms, real_constant(machine->terms, number));
    }
    if (node->type.kind == IR_POINTER && !node->number && node->at.file) {
        Value null = value_nothing(machine->terms);
        Marks *marks = value_mark(machine->terms, &null);
        marks->null = node;
        marks->null_path = machine->thread || machine->world->probing ? NULL : state_condition(machine->world);
        return null;
    }
    const Interval bits = {node->number, node->number};
    return value_constant(machine->terms, node->type.size_bytes > 8 || node->type.kind == IR_VOID
                                              ? bits.low
                                              : interval_wrap(bits, type_range(node->type)).low);
}

static Value eval_sizeof(Machine *machine, const IrNode *node)
{
    Value value = value_constant(machine->terms, node->number);
    Value measured = {.marks = &no_marks};
    if (node->count) {
        // The program does not run the operand, so it must leave no event.
        machine->world->probing++;
        measured = eval(machine, node->operands[0]);
        machine->world->probing--;
    }
    *value_mark(machine->terms, &value) =
        (Marks){.size_of = machine_site(machine, node),
                .measured = measured.bits,
                .measures_a_size = measured.marks->size_of.node != NULL,
                .measures_a_value = node->count && node->operands[0]->op == IR_LOAD &&
                                    slot_fixed(machine, node->operands[0]->operands[0])};
    return value;
}

static Value eval_register(Machine *machine, const IrNode *node)
{
    if (!machine->thread || node->number < 0 || node->number >= IR_REGISTERS)
        return value_unknown(machine->world, node->type, SYMBOL_UNKNOWN, "a register outside a kernel");
    return value_of(machine->terms, machine->thread->registers[node->number]);
}

static Value eval_function(Machine *machine, const IrNode *node)
{
    Routine *routine = program_routine(machine->program, node);
    return routine ? value_address(machine->terms, object_of_routine(machine->world, routine))
                   : value_unknown(machine->world, TYPE_POINTER, SYMBOL_UNKNOWN, "an undeclared function");
}

// An index that nothing in view limits is most likely limited elsewhere, or its store could hit any other member.
static void presume_inside(Machine *machine, Term *offset, Wide array_bytes)
{
    if (!machine->thread && !machine->world->probing && offset->range.high > 2 * array_bytes)
        solver_presume(machine->solver, state_condition(machine->world),
                       term_within(machine->terms, offset, (Interval){0, array_bytes}));
}

static Value eval_index(Machine *machine, const IrNode *node)
{
    Terms *terms = machine->terms;
    Value pointer = eval(machine, node->operands[0]);
    const Value index = eval(machine, node->operands[1]);
    // A 64-bit index is added modulo 2^64, so an unsigned one that wrapped below zero still steps backwards.
    Term *steps = node->operands[1]->type.size_bytes == 8 ? operator_fit(machine, index.bits, TYPE_LONG) : index.bits;
    Term *offset = term_times(terms, steps, node->number);
    if (node->operands[0]->op == IR_WINDOW)
        presume_inside(machine, offset, node->operands[0]->number);
    pointer.bits = term_add(terms, pointer.bits, offset);
    pointer.marks = marks_join(machine->terms, pointer.marks, index.marks);
    return pointer;
}

static Value eval_annotated(Machine *machine, const IrNode *node)
{
    Value pointer = eval(machine, node->operands[0]);
    Marks *marks = value_mark(machine->terms, &pointer);
    if (node->op == IR_ERASE) {
        marks->element = node;
    } else {
        marks->window = node;
        marks->window_start = pointer.bits;
        marks->window_size = term_constant(machine->terms, node->number);
    }
    return pointer;
}

static Value eval_distance(Machine *machine, const IrNode *node)
{
    Terms *terms = machine->terms;
    const Value a = eval(machine, node->operands[0]), b = eval(machine, node->operands[1]);
    if (a.object != b.object || node->number < 1)
        return value_unknown(machine->world, node->type, SYMBOL_UNKNOWN, "the distance between unrelated pointers");
    return value_of(machine->terms,
                    term_div(terms, term_sub(terms, a.bits, b.bits), term_constant(terms, node->number)));
}

// The value that `node` has found in `holder`, as far as the path narrows it.
static Value loaded(Machine *machine, const IrNode *node, Value value, const Object *holder)
{
    value.bits = state_narrow(machine->world, value.bits);
    value.object = state_narrow(machine->world, value.object);
    // Whether a host loop has filled this element follows from the loops' bounds.
    const Term *choice = value.object->kind == TERM_CHOICE ? value.object : value.bits;
    if (!machine->thread && choice->kind == TERM_CHOICE && holder && !holder->is_variable &&
        choice->operands[0]->depends & SYMBOL_ITERATION && machine_proves(machine, choice->operands[0]))
        value = value_substitute(machine->terms, value, &(Binding){choice->operands[0], machine->terms->one}, 1);
    // And whether a kernel has, or a table lists it, from the thread's guards.
    if (machine->thread && !machine->world->probing && holder && value.bits->kind == TERM_CHOICE &&
        term_is_false(value.object) &&
        (holder->storage->holds_elements || holder->space <= SPACE_GLOBAL || holder->space == SPACE_CONSTANT))
        value = narrow_to_known(machine, value);
    machine_name(machine, value, node->text);
    if (value.marks->unset && (!value.marks->unset_load || holder == value.marks->variable))
        value_mark(machine->terms, &value)->unset_load = node;
    return value;
}

static Value load(Machine *machine, const IrNode *node, Value pointer)
{
    if (node->type.kind == IR_VOID || !node->type.size_bytes)
        return value_nothing(machine->terms);
    const Object *object = pointer_object(machine->world, pointer);
    if (node->flags & IR_VOLATILE && !(object && object_is_private(machine->world, object))) {
        machine->loops.volatile_loads++;
        return value_unknown(machine->world, node->type, SYMBOL_UNKNOWN, "a volatile value");
    }
    // The host may be polling a flag that the GPU or a callback sets.
    if (node->flags & IR_VOLATILE)
        order_await_all(machine, node);
    const Value value = loaded(machine, node, memory_load(machine->world, pointer, node->type), object);
    given_note_load(machine, object, pointer, node->type, value);
    return machine->hooks->loaded(machine, node, pointer, value);
}

static Access access_of(const IrNode *node, Value pointer, int64_t bytes)
{
    return (Access){.node = node,
                    .address = node->operands[0],
                    .pointer = pointer,
                    .bytes = bytes,
                    .alignment_bytes = node->flags & IR_SOURCE_ALIGNED ? 0 : node->alignment_bytes};
}

static Value eval_load(Machine *machine, const IrNode *node)
{
    const Value *fixed = slot_fixed(machine, node->operands[0]);
    if (fixed)
        return fixed->bits
                   ? loaded(machine, node, *fixed, NULL)
                   : value_unknown(machine->world, node->type, SYMBOL_UNKNOWN, "an initialiser that was jumped over");
    const Value pointer = eval(machine, node->operands[0]);
    Access access = access_of(node, pointer, node->type.size_bytes);
    access.reads = true;
    const size_t first_event = machine->events.count;
    access_emit(machine, &access);
    const Value value = load(machine, node, pointer);
    access_note_loaded(machine, node, first_event, value.bits);
    return value;
}

static void store(Machine *machine, const IrNode *node, Value pointer, Value value)
{
    const IrType type = node->operands[1]->type.kind == IR_VOID ? node->type : node->operands[1]->type;
    if (!machine_is_live(machine) || type.kind == IR_VOID)
        return;
    if (machine->loops.exact_limit &&
        (!term_is_constant(pointer.bits) || (type.kind != IR_FLOAT && !term_is_constant(value.bits)))) {
        loop_give_up_exact(machine);
        return;
    }
    Access access = access_of(node, pointer, type.size_bytes);
    access.reads = node->op == IR_UPDATE;
    access.writes = true;
    access.stored = value.bits;
    access.stray = value.marks->stray;
    access_emit(machine, &access);
    memory_store(machine->world, pointer, type, value);
}

static Value eval_store(Machine *machine, const IrNode *node)
{
    const Value value = eval(machine, node->operands[1]);
    Value *fixed = slot_fixed(machine, node->operands[0]);
    if (node->operands[0]->op == IR_LOCAL)
        machine_name(machine, value, machine->frame->routine->function->slots[node->operands[0]->number].name);
    if (fixed)
        *fixed = value;
    else
        store(machine, node, eval(machine, node->operands[0]), value);
    return value;
}

static Value eval_update(Machine *machine, const IrNode *node)
{
    const Value pointer = eval(machine, node->operands[0]);
    Frame *frame = machine->frame;
    const Value outer = frame->old, old = load(machine, node, pointer);
    frame->old = old;
    const Value value = eval(machine, node->operands[1]);
    frame->old = outer;
    const size_t first_event = machine->events.count;
    store(machine, node, pointer, value);
    access_note_loaded(machine, node, first_event, old.bits);
    return node->flags & IR_YIELDS_OLD ? old : value;
}

static Value eval_block_write(Machine *machine, const IrNode *node)
{
    const Value source = node->op == IR_COPY ? eval(machine, node->operands[1]) : value_nothing(machine->terms);
    const Value target = eval(machine, node->operands[0]);
    Term *bytes = term_constant(machine->terms, node->number);
    if (node->number <= 0 || !machine_is_live(machine))
        return target;
    Access access = access_of(node, target, node->number);
    access.writes = true;
    access.stored = machine->terms->zero;
    if (node->op == IR_COPY) {
        access_emit(machine, &(Access){.node = node,
                                       .address = node->operands[1],
                                       .pointer = source,
                                       .bytes = node->number,
                                       .reads = true,
                                       .alignment_bytes = node->flags & IR_SOURCE_ALIGNED ? node->alignment_bytes : 0});
        // The first word stands for the whole when two threads' values are compared.
        const Object *object = pointer_object(machine->world, target);
        access.stored =
            object && object->space == SPACE_SHARED ? memory_load(machine->world, source, TYPE_INT).bits : NULL;
    }
    access_emit(machine, &access);
    if (node->op == IR_COPY)
        memory_copy(machine->world, target, source, bytes);
    else
        memory_fill(machine->world, target, machine->terms->zero, bytes);
    return target;
}

static Value eval_arithmetic(Machine *machine, const IrNode *node)
{
    const Value a = eval(machine, node->operands[0]);
    return operator_arithmetic(machine, node, node->op, a,
                               node->count > 1 ? eval(machine, node->operands[1]) : value_nothing(machine->terms));
}

static Value eval_comparison(Machine *machine, const IrNode *node)
{
    const Value a = eval(machine, node->operands[0]), b = eval(machine, node->operands[1]);
    return value_of(machine->terms, operator_compare(machine, node->op, node->operands[0]->type, a, b));
}

static Value eval_sequence(Machine *machine, const IrNode *node)
{
    Value value = value_nothing(machine->terms);
    for (size_t i = 0; i < node->count && machine_is_live(machine); i++) {
        if (machine_is_spent(machine)) {
            call_abandon(machine, node->operands[i], NULL);
            break;
        }
        if (i + 1 < node->count || node->flags & IR_STATEMENT || machine->dropped == node)
            machine->dropped = node->operands[i];
        value = eval(machine, node->operands[i]);
    }
    return value;
}

static Value eval_block(Machine *machine, const IrNode *node)
{
    const size_t first_jump = machine->jumps.count;
    eval(machine, node->operands[0]);
    return control_land(machine, first_jump, node->number, value_nothing(machine->terms));
}

static Value eval_touch(Machine *machine, const IrNode *node)
{
    const Value pointer = eval(machine, node->operands[0]);
    Access access = access_of(node, pointer, node->number);
    // What a library does with a reference may be atomic, and need not read it.
    access.writes = node->flags & IR_WRITES;
    access.reads = !access.writes;
    access.is_atomic = access.writes && !(node->flags & IR_VOLATILE);
    access_emit(machine, &access);
    if (access.writes && node->flags & IR_VOLATILE)
        memory_forget_at(machine->world, pointer, term_constant(machine->terms, node->number));
    machine->loops.volatile_loads += (node->flags & IR_VOLATILE) != 0;
    return pointer;
}

static Value eval_callable(Machine *machine, const IrNode *node)
{
    const Value pointer = eval(machine, node->operands[0]);
    Targets targets;
    pointer_targets(machine->world, pointer, &targets);
    for (size_t i = 1; i < node->count; i++)
        for (size_t j = 0; j < targets.count; j++)
            if (targets.items[j].object)
                object_link(machine->world, targets.items[j].object, targets.items[j].offset->range,
                            eval(machine, node->operands[i]));
    return pointer;
}

Value eval(Machine *machine, const IrNode *node)
{
    if (!machine_is_live(machine))
        return value_nothing(machine->terms);
    machine->world->steps++;
    switch (node->op) {
    case IR_INT:
    case IR_REAL:
        return eval_literal(machine, node);
    case IR_UNKNOWN:
        return value_unknown(machine->world, node->type, SYMBOL_UNKNOWN, "an expression that is not modelled");
    case IR_SIZEOF:
        return eval_sizeof(machine, node);
    case IR_REGISTER:
        return eval_register(machine, node);
    case IR_LOCAL:
        return slot_address(machine, (size_t)node->number);
    case IR_GLOBAL:
        return value_address(machine->terms, object_of_global(machine, node));
    case IR_FUNCTION:
        return eval_function(machine, node);
    case IR_STRING:
        return value_address(machine->terms, object_of_literal(machine->world, node));
    case IR_FIELD:
        return value_offset(machine->terms, eval(machine, node->operands[0]), node->number);
    case IR_INDEX:
        return eval_index(machine, node);
    case IR_WINDOW:
    case IR_ERASE:
        return eval_annotated(machine, node);
    case IR_TOUCH:
        return eval_touch(machine, node);
    case IR_CALLABLE:
        return eval_callable(machine, node);
    case IR_VIRTUAL:
        return eval(machine, node->operands[0]);
    case IR_DISTANCE:
        return eval_distance(machine, node);
    case IR_LOAD:
        return eval_load(machine, node);
    case IR_STORE:
        return eval_store(machine, node);
    case IR_UPDATE:
        return eval_update(machine, node);
    case IR_OLD:
        return machine->frame->old;
    case IR_COPY:
    case IR_ZERO:
        return eval_block_write(machine, node);
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_DIV:
    case IR_REM:
    case IR_SHL:
    case IR_SHR:
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_NEG:
    case IR_COMPLEMENT:
        return eval_arithmetic(machine, node);
    case IR_CONVERT:
        return operator_convert(machine, node, node->operands[0]->type, node->type, eval(machine, node->operands[0]));
    case IR_EQ:
    case IR_NE:
    case IR_LT:
    case IR_LE:
    case IR_GT:
    case IR_GE:
        return eval_comparison(machine, node);
    case IR_NOT:
        return value_of(machine->terms, term_not(machine->terms, eval_condition(machine, node->operands[0])));
    case IR_AND_THEN:
    case IR_OR_ELSE:
        return eval_short_circuit(machine, node);
    case IR_IF:
        return eval_if(machine, node);
    case IR_SEQUENCE:
        return eval_sequence(machine, node);
    case IR_DECLARE:
        return slot_declare(machine, (size_t)node->number);
    case IR_BLOCK:
        return eval_block(machine, node);
    case IR_LEAVE:
        control_jump(machine, node->number, value_nothing(machine->terms));
        break;
    case IR_LOOP:
        eval_loop(machine, node);
        break;
    case IR_RETURN:
        control_jump(machine, LABEL_RETURN,
                     node->count ? eval(machine, node->operands[0]) : value_nothing(machine->terms));
        break;
    case IR_HALT:
        machine->throws += (node->flags & IR_THROWS) != 0;
        machine->world->state.path = NULL;
        break;
    case IR_CLEANUP:
        return eval_cleanup(machine, node);
    case IR_TRY:
        return eval_try(machine, node);
    case IR_PARALLEL:
        eval_parallel(machine, node);
        break;
    case IR_CALL:
        machine_blame(machine, node);
        return eval_call(machine, node);
    case IR_LAUNCH:
        eval_launch(machine, node);
        break;
    case IR_OPAQUE:
        return eval_opaque(machine, node);
    case IR_VECTOR_DATA:
    case IR_VECTOR_SIZE:
    case IR_VECTOR_ASSIGN:
    case IR_VECTOR_RESIZE:
    case IR_VECTOR_RESERVE:
    case IR_VECTOR_DESTROY:
        return machine->hooks->vector(machine, node);
    }
    return value_nothing(machine->terms);
}
