// Runs a kernel once, for one symbolic thread.
#ifndef CUVET_ENGINE_LAUNCH_H
#define CUVET_ENGINE_LAUNCH_H

#include "engine/exec/machine.h"

typedef struct {
    Value kernel;
    Value grid, block; // addresses of dim3
    Value shared_bytes;
    const IrNode *kernel_node, *grid_node, *block_node, *shared_node;
    const Value *arguments; // or, when NULL, `addresses` points to an array of their addresses
    size_t count;
    Value addresses;
} LaunchRequest;

void eval_launch(Machine *machine, const IrNode *node);
// Runs the kernel for one symbolic thread. `launch` has its shape and its arguments.
void launch_run(Machine *machine, const IrNode *node, Routine *kernel, Launch *launch);
void launch_request(Machine *machine, const IrNode *node, const LaunchRequest *request);
// Runs a captured launch once more, in the present state.
void launch_again(Machine *machine, const Launch *earlier);
// For a launch that is not followed to its end.
void launch_forget_effects(Machine *machine, const Launch *launch);
// Runs a kernel that no code in view launches, under any legal launch.
void launch_alone(Machine *machine, Routine *kernel);
// The ghost that holds what cudaFuncSetAttribute has granted the kernel.
Object *launch_grant(Machine *machine, Object *kernel);

#endif
