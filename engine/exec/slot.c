#include "engine/exec/slot.h"

#include "engine/memory/content.h"
#include "engine/memory/memory.h"
#include "engine/memory/state.h"
#include "engine/trace/value.h"

static bool is_plain(const IrSlot *slot)
{
    return !slot->by_address && slot->type.kind != IR_VOID && slot->type.size_bytes <= 8 &&
           slot->size_bytes == slot->type.size_bytes;
}

// Whether the load or store takes one whole slot as what it is.
static bool moves_slot(const IrFunction *function, const IrNode *node, IrOp op)
{
    if (node->op != op || node->flags & (IR_ACCESS | IR_VOLATILE) || node->operands[0]->op != IR_LOCAL)
        return false;
    const IrSlot *slot = &function->slots[node->operands[0]->number];
    return is_plain(slot) && type_equal(slot->type, op == IR_STORE ? node->operands[1]->type : node->type);
}

static bool initialises(const IrFunction *function, const IrNode *store, const IrNode *declaration)
{
    return declaration->op == IR_DECLARE && moves_slot(function, store, IR_STORE) &&
           store->operands[0]->number == declaration->number;
}

static void find_uses(const IrFunction *function, const IrNode *node, SlotUse *uses)
{
    if (moves_slot(function, node, IR_LOAD) && uses[node->operands[0]->number] == SLOT_FIXED)
        return;
    if (node->op == IR_LOCAL || node->op == IR_DECLARE)
        uses[node->number] = SLOT_IN_MEMORY;
    for (size_t i = 0; i < node->count; i++) {
        const IrNode *part = node->operands[i];
        if (node->op != IR_SEQUENCE || i + 1 == node->count || !initialises(function, node->operands[i + 1], part)) {
            find_uses(function, part, uses);
            continue;
        }
        find_uses(function, node->operands[++i]->operands[1], uses);
        uses[part->number] = uses[part->number] == SLOT_UNUSED ? SLOT_FIXED : SLOT_IN_MEMORY;
    }
}

Value *slots_new(Machine *machine, Routine *routine)
{
    const IrFunction *function = routine->function;
    if (!routine->slot_uses) {
        routine->slot_uses = ARENA_ARRAY(&machine->program->arena, SlotUse, function->slot_count);
        for (size_t i = 0; i < function->parameter_count; i++)
            routine->slot_uses[i] = is_plain(&function->slots[i]) ? SLOT_FIXED : SLOT_IN_MEMORY;
        if (function->body)
            find_uses(function, function->body, routine->slot_uses);
    }
    return ARENA_ARRAY(machine->arena, Value, function->slot_count);
}

static Object *make_object(Machine *machine, size_t index)
{
    const IrSlot *slot = &machine->frame->routine->function->slots[index];
    // A variable-length array has no size in the IR.
    Object *object = object_new(machine->world, machine->thread ? SPACE_LOCAL : SPACE_HOST,
                                slot->size_bytes > 0 ? term_constant(machine->terms, slot->size_bytes) : NULL,
                                machine_site(machine, NULL));
    object->name = slot->name;
    object->element_bytes = slot->type.kind == IR_VOID ? slot->element_bytes : 0;
    object->is_variable = true;
    object->storage->slot = slot;
    if (slot->at.file)
        object->made.at = slot->at;
    machine->frame->slots[index] = value_address(machine->terms, object);
    return object;
}

Value slot_address(Machine *machine, size_t index)
{
    if (!machine->frame->slots[index].bits) {
        Object *object = make_object(machine, index);
        state_set(machine->world, object, content_forget(machine->world, object, NULL, INTERVAL_ALL));
    }
    return machine->frame->slots[index];
}

Value slot_declare(Machine *machine, size_t index)
{
    if (machine->frame->routine->slot_uses[index] == SLOT_FIXED)
        return value_nothing(machine->terms);
    Object *object = make_object(machine, index);
    // Only a variable that the user declared can be said to be unset: a temporary is set by whatever makes it.
    state_set(machine->world, object,
              object->name && object->storage->slot->at.file
                  ? content_unset(machine->world, object)
                  : content_forget(machine->world, object, NULL, INTERVAL_ALL));
    return machine->frame->slots[index];
}

void slot_bind_parameter(Machine *machine, size_t index, Value value)
{
    Frame *frame = machine->frame;
    const IrSlot *slot = &frame->routine->function->slots[index];
    if (slot->by_address || frame->routine->slot_uses[index] == SLOT_FIXED)
        frame->slots[index] = value;
    else if (slot->type.kind != IR_VOID)
        memory_store(machine->world, slot_address(machine, index), slot->type, value);
}

void slots_end(Machine *machine)
{
    const Frame *frame = machine->frame;
    const IrFunction *function = frame->routine->function;
    for (size_t i = 0; i < function->slot_count; i++) {
        Object *object =
            frame->slots[i].bits && frame->routine->slot_uses[i] == SLOT_IN_MEMORY && !function->slots[i].by_address
                ? pointer_object(machine->world, frame->slots[i])
                : NULL;
        if (object) {
            object->storage->has_ended = true;
            object->released = (Site){.at = frame->call->at};
        }
    }
}

Object *slot_object(const Machine *machine, const IrSlot *slot)
{
    for (const Frame *frame = machine->frame; frame; frame = frame->caller) {
        const IrFunction *function = frame->routine->function;
        const size_t index = ((uintptr_t)slot - (uintptr_t)function->slots) / sizeof *slot;
        if (index < function->slot_count)
            return frame->slots[index].bits && frame->routine->slot_uses[index] != SLOT_FIXED
                       ? pointer_object(machine->world, frame->slots[index])
                       : NULL;
    }
    return NULL;
}
