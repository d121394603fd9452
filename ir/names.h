// The words of the IR's text form, shared by the printer, the parser and the validator.
#ifndef CUVET_IR_NAMES_H
#define CUVET_IR_NAMES_H

#include "ir/ir.h"

typedef struct {
    const char *name;
    uint32_t fewest_operands, most_operands;
} IrOpInfo;

// A word that is present when the bool at `offset` of its struct is true.
typedef struct {
    const char *name;
    size_t offset;
} IrSwitch;

// Each list ends with a NULL name.
extern const IrOpInfo ir_ops[];              // by IrOp
extern const char *const ir_flag_names[];    // by bit of IrFlag
extern const char *const ir_kind_names[];    // by IrKind
extern const char *const ir_storage_names[]; // by IrStorage
extern const IrSwitch ir_slot_switches[], ir_function_switches[], ir_global_switches[];

#endif
