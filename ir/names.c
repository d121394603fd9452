#include "ir/names.h"

#define AS_INFO(id, text, fewest, most) {text, fewest, most},
const IrOpInfo ir_ops[] = {IR_OPS(AS_INFO){NULL, 0, 0}};

const char *const ir_flag_names[] = {
    "access",    "volatile", "yields-old",    "body-first",     "statement",    "synchronises",
    "on-device", "managed",  "of-expression", "of-pointer",     "of-container", "of-integer",
    "of-rvalue", "writes",   "throws",        "source-aligned", NULL,
};
const char *const ir_kind_names[] = {"void", "bool", "i", "u", "f", "ptr", NULL};
const char *const ir_storage_names[] = {"host", "device", "managed", "constant", "shared", "dynamic-shared", NULL};

const IrSwitch ir_slot_switches[] = {
    {"by-address", offsetof(IrSlot, by_address)},
    {"read-only", offsetof(IrSlot, read_only)},
    {NULL, 0},
};
const IrSwitch ir_function_switches[] = {
    {"kernel", offsetof(IrFunction, is_kernel)}, {"on-device", offsetof(IrFunction, on_device)},
    {"system", offsetof(IrFunction, is_system)}, {"internal", offsetof(IrFunction, is_internal)},
    {"inline", offsetof(IrFunction, is_inline)}, {NULL, 0},
};
const IrSwitch ir_global_switches[] = {
    {"const", offsetof(IrGlobal, is_const)},
    {"internal", offsetof(IrGlobal, is_internal)},
    {"defined", offsetof(IrGlobal, is_defined)},
    {NULL, 0},
};
