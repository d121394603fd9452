// Addresses that the program uses as integers.
#ifndef CUVET_ENGINE_ADDRESS_H
#define CUVET_ENGINE_ADDRESS_H

#include "engine/exec/machine.h"

// One of the operands is an address. The result keeps its object through additions and rounding.
Value address_arithmetic(Machine *machine, IrType type, IrOp op, Value a, Value b);
// To an integer of fewer than 64 bits.
Value address_narrow(Machine *machine, IrType type, Value address);

#endif
