// Runs IR nodes on the machine.
#ifndef CUVET_ENGINE_EVAL_H
#define CUVET_ENGINE_EVAL_H

#include "engine/exec/machine.h"

// Does nothing when control cannot be here.
Value eval(Machine *machine, const IrNode *node);
// The node's truth, as far as the path does not plainly settle it.
Term *eval_condition(Machine *machine, const IrNode *node);

// Control flow, in engine/exec/control.c.
Value eval_if(Machine *machine, const IrNode *node);
Value eval_short_circuit(Machine *machine, const IrNode *node);
Value eval_cleanup(Machine *machine, const IrNode *node);
// Sends the current state to the label in this frame.
void control_jump(Machine *machine, int64_t label, Value value);
// Joins the jumps to this label, from `first_jump` on, into the current state, whose value is `value`.
Value control_land(Machine *machine, size_t first_jump, int64_t label, Value value);

// Code whose order is not followed, in engine/exec/unordered.c.
Value eval_try(Machine *machine, const IrNode *node);
// Runs the body of a CLEANUP.
Value eval_unwinding_body(Machine *machine, const IrNode *cleanup);
void eval_parallel(Machine *machine, const IrNode *node);

void eval_loop(Machine *machine, const IrNode *node);
// A loop that is being run on constants has met something else.
void loop_give_up_exact(Machine *machine);

#endif
