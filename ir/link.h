// Sorts the modules of a build into the programs that they form.
#ifndef CUVET_IR_LINK_H
#define CUVET_IR_LINK_H

#include "ir/ir.h"

typedef struct {
    const IrModule *module;
    const char *target; // the build target that compiles it, or NULL
} IrLinkInput;

typedef LIST(IrProgram) IrPrograms;

// One program for each module that defines `main`, with the modules that its undefined symbols pull in; then the
// modules left over, as libraries. Of several definitions, one in the same target wins, then the nearest file. A module
// may be in several programs, and is in at least one. The result does not depend on the order of `inputs`.
IrPrograms ir_link(Arena *arena, const IrLinkInput *inputs, size_t count);

#endif
