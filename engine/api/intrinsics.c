// What models/ is written over, and what the lowering says in calls of its own. models/intrinsics.h describes them.
#include "engine/api/api.h"
#include "engine/api/host_thread.h"
#include "engine/exec/access.h"
#include "engine/exec/operator.h"
#include "engine/memory/memory.h"
#include "engine/memory/reach.h"
#include "engine/memory/state.h"
#include "engine/trace/placement.h"

enum { WRITES = 1, BEYOND = 1 };

static uint32_t constant_alignment(const ApiCall *call)
{
    const Term *bytes = call->count > 2 ? call->arguments[2].bits : NULL;
    return bytes && term_is_constant(bytes) && bytes->constant > 0
               ? (uint32_t)wide_min(bytes->constant & -bytes->constant, PLACEMENT_WIDEST_ACCESS)
               : 0;
}

// Other threads of the group take part, so it is no access that two threads can race with.
static Value use_bytes(Machine *machine, const ApiCall *call)
{
    const Value pointer = api_argument(machine, call, 0);
    Term *bytes = api_argument(machine, call, 1).bits;
    access_emit(machine, &(Access){.node = call->node,
                                   .address = api_argument_node(call, 0),
                                   .pointer = pointer,
                                   .extent = bytes,
                                   .alignment_bytes = constant_alignment(call),
                                   .reads = !call->model->code,
                                   .writes = call->model->code,
                                   .is_atomic = true});
    if (call->model->code == WRITES) {
        memory_forget_at(machine->world, pointer, bytes);
        const Object *object = pointer_object(machine->world, pointer);
        if (!object || object->space == SPACE_SHARED)
            pointer_escape(machine->world, pointer);
    }
    return value_nothing(machine->terms);
}

static Value is_known(Machine *machine, const ApiCall *call)
{
    Targets targets;
    pointer_targets(machine->world, api_argument(machine, call, 0), &targets);
    Term *known = machine->terms->zero;
    for (size_t i = 0; i < targets.count; i++)
        if (targets.items[i].object && !targets.items[i].object->storage->behind)
            known = term_or(machine->terms, known, targets.items[i].when);
    return value_of(machine->terms, known);
}

static Value any_value(Machine *machine, const ApiCall *call)
{
    return value_unknown(machine->world, call->node->type, SYMBOL_UNKNOWN, "a library function's result");
}

static Value forget_beyond(Machine *machine, const ApiCall *call)
{
    memory_forget_reachable(machine->world, api_argument(machine, call, 0), NULL, true);
    return value_nothing(machine->terms);
}

static Value from_layout(Machine *machine, const ApiCall *call)
{
    const IrFunction *function = call->routine->function;
    if (function->parameter_count == 2)
        memory_copy(machine->world, api_argument(machine, call, 0), api_argument(machine, call, 1),
                    term_constant(machine->terms, function->slots[1].element_bytes));
    return api_argument(machine, call, 0);
}

// With BEYOND, what is freed is all that the memory there points to.
static Value may_free(Machine *machine, const ApiCall *call)
{
    const Value pointer = api_argument(machine, call, 0);
    const Objects beyond = memory_beyond(machine->world, pointer, NULL, call->model->code == BEYOND ? SIZE_MAX : 0);
    for (size_t i = 0; i < beyond.count; i++)
        memory_release(machine->world, beyond.items[i], NULL);
    if (call->model->code != BEYOND)
        memory_may_release(machine->world, pointer);
    return value_nothing(machine->terms);
}

// An assert that the build leaves out is still its author's word on values from outside. It excuses no thread's index,
// and no value that is in view.
static Value assume(Machine *machine, const ApiCall *call)
{
    Term *condition = operator_truth(machine, api_argument(machine, call, 0));
    for (size_t i = 0; i < term_conjunct_count(condition); i++) {
        Term *part = term_conjunct(condition, i);
        if (part->depends & (SYMBOL_INPUT | SYMBOL_OPEN | SYMBOL_DATA) && !term_has_bare_index(machine->terms, part))
            state_assume(machine->world, part);
    }
    return value_nothing(machine->terms);
}

// CUVET_ASSUME
static Value given(Machine *machine, const ApiCall *call)
{
    Term *condition = operator_truth(machine, api_argument(machine, call, 0));
    if (term_is_false(condition))
        machine_cut(machine, call->node, "this assumption is false, so what follows it is not analysed");
    state_assume(machine->world, condition);
    return value_nothing(machine->terms);
}

// CUVET_BUFFER. An object has one size, on every path and for every thread, so of several statements the largest
// stands.
static Value buffer(Machine *machine, const ApiCall *call)
{
    Terms *terms = machine->terms;
    Targets targets;
    pointer_targets(machine->world, api_argument(machine, call, 0), &targets);
    for (size_t i = 0; i < targets.count; i++) {
        Object *object = targets.items[i].object;
        if (!object || (object->size && !object->storage->is_annotated))
            continue;
        Term *size = term_add(terms, targets.items[i].offset, api_argument(machine, call, 1).bits);
        if (size->depends & (SYMBOL_THREAD | SYMBOL_BLOCK | SYMBOL_ITERATION))
            continue;
        object->size = object->size ? term_max(terms, object->size, size) : size;
        object->storage->is_annotated = true;
    }
    return value_nothing(terms);
}

// The function runs when the program ends, in a state that is not followed.
static Value at_exit(Machine *machine, const ApiCall *call)
{
    const Object *function = pointer_object(machine->world, api_argument(machine, call, 0));
    if (function && function->storage->routine)
        machine_open(machine, function->storage->routine, "it runs when the program ends");
    return value_nothing(machine->terms);
}

static Value synchronise(Machine *machine, const ApiCall *call)
{
    sync_opaque(machine, call->node, true);
    return value_nothing(machine->terms);
}

const ApiModel api_intrinsics[] = {
    API_ROW("__cuvet_synchronise", synchronise, 0),
    API_ROW_WITH("__cuvet_run_alone", thread_run_alone, 0, FOLLOWS_POINTERS),
    API_ROW_WITH("__cuvet_read", use_bytes, 0, WRITES_NOTHING),
    API_ROW("__cuvet_write", use_bytes, WRITES),
    API_ROW_WITH("__cuvet_is_known", is_known, 0, WRITES_NOTHING),
    API_ROW("__cuvet_any*", any_value, 0),
    API_ROW_WITH("__cuvet_forget_beyond", forget_beyond, 0, WRITES_NOTHING | FOLLOWS_POINTERS),
    API_ROW("cuvet::from_layout", from_layout, 0),
    API_ROW_WITH("__cuvet_may_free", may_free, 0, WRITES_NOTHING | RELEASES),
    API_ROW_WITH("__cuvet_may_free_beyond", may_free, BEYOND, WRITES_NOTHING | RELEASES_BEYOND),
    API_ROW("__cuvet_assume", assume, 0),
    API_ROW_WITH("__cuvet_given", given, 0, WRITES_NOTHING),
    API_ROW_WITH("__cuvet_buffer", buffer, 0, WRITES_NOTHING),
    API_ROW("atexit", at_exit, 0),
    {0},
};
