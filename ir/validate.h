// What the engine may take for granted about a module.
#ifndef CUVET_IR_VALIDATE_H
#define CUVET_IR_VALIDATE_H

#include "ir/error.h"
#include "ir/ir.h"

// Checks types, operand counts, slot and register numbers, sizes and depth; that symbols are unique and that each one
// named is listed; that each LEAVE is inside its BLOCK and each OLD inside an UPDATE's new value.
bool ir_validate(const IrModule *module, Error *error);

#endif
