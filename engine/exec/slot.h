// The parameters, locals and temporaries of the running function. Most are scalars that are set once and never
// addressed. Such a fixed slot is no object: the frame holds its value, and branches and loops have nothing to join.
#ifndef CUVET_ENGINE_SLOT_H
#define CUVET_ENGINE_SLOT_H

#include "engine/exec/machine.h"

// The empty slots of a new activation.
Value *slots_new(Machine *machine, Routine *routine);
void slot_bind_parameter(Machine *machine, size_t index, Value value);
// Ends the life of the running function's own objects.
void slots_end(Machine *machine);
// Starts a new life of the slot, in which nothing is set.
Value slot_declare(Machine *machine, size_t index);
// Of a slot that is not fixed.
Value slot_address(Machine *machine, size_t index);
// The object that the slot is in the innermost activation of its function; NULL when it is none.
Object *slot_object(const Machine *machine, const IrSlot *slot);

// Where the value is when `address` names a fixed slot; else NULL.
static inline Value *slot_fixed(const Machine *machine, const IrNode *address)
{
    const Frame *frame = machine->frame;
    return address->op == IR_LOCAL && frame->routine->slot_uses[address->number] == SLOT_FIXED
               ? &frame->slots[address->number]
               : NULL;
}

#endif
