// A CUDA file is compiled twice: for the host without __CUDA_ARCH__, and for the device with it. Where the two passes
// give a function different bodies, a module holds the host's under the function's symbol, and the device's as a twin
// that no code names. Calls are directed to twins once the program is linked, since the caller may be in another file.
#ifndef CUVET_IR_PASSES_H
#define CUVET_IR_PASSES_H

#include "ir/text.h"

// One unit from those of a file's two passes. It lives in `arena` and points into both.
const IrUnit *ir_join_passes(Arena *arena, const IrUnit *device, const IrUnit *host);
// Whether only the host pass instantiates some kernel, and has skipped its body.
bool ir_lacks_a_kernel(const IrUnit *joined);

// The program as the engine runs it: device code calls only device bodies, and host code only host bodies. The result
// lives in `arena` and points into `program`, which is returned as it is when it has no twin.
IrProgram ir_separate_sides(Arena *arena, IrProgram program);

#endif
