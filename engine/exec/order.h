// Puts into the trace which stream runs each piece of work, and who waits for whom.
#ifndef CUVET_ENGINE_EXEC_ORDER_H
#define CUVET_ENGINE_EXEC_ORDER_H

#include "engine/exec/machine.h"
#include "engine/trace/order.h"

// A stream or mark that differs from all others, also from those of other rounds of the loops around.
Value order_new_handle(Machine *machine, Term *is_non_blocking);
Term *order_mark(Machine *machine, Value handle);
// Alike for the marks that one call makes in all rounds of its loops. Not a constant when that call is not known.
Term *order_maker(Machine *machine, Value handle);
// The null handle is the default stream of `callee`, or for NULL of the program's launches.
Term *order_stream(Machine *machine, Value handle, const IrFunction *callee);

// These do nothing in a kernel.
void order_emit(Machine *machine, const IrNode *node, Order order);
void order_await_all(Machine *machine, const IrNode *node);
// The host's events from `first_event` on are work of the stream.
void order_enqueue(Machine *machine, size_t first_event, Term *stream, const IrNode *stream_node);

// What a call of a function that is not followed does on streams, in engine/exec/order_library.c. `function` is NULL
// when it is not known.
void order_library_call(Machine *machine, const IrNode *node, const IrFunction *function, const Value *arguments,
                        size_t count);

#endif
