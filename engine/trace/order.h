// What a host event says about when work runs on the GPU. Streams and marks (CUDA's events) go by number. A number that
// is not a constant may be any stream or mark.
#ifndef CUVET_ENGINE_TRACE_ORDER_H
#define CUVET_ENGINE_TRACE_ORDER_H

#include "engine/trace/event.h"

// The runtime's own numbers. Those that a program creates come after them, and are odd for a non-blocking stream.
enum { STREAM_LEGACY = 1, STREAM_PER_THREAD = 2, STREAM_FIRST_CREATED = 16 };

typedef enum {
    ORDER_WORK,         // `stream` does what the event describes
    ORDER_RECORD,       // `mark` stands for what `stream` has been given so far
    ORDER_JOIN,         // `stream` waits for `mark`
    ORDER_AWAIT_MARK,   // the host waits for `mark`
    ORDER_AWAIT_STREAM, // for `stream`
    ORDER_AWAIT_ALL,    // for all work; this is also what code that is not followed may do
    ORDER_BEGIN_CAPTURE,
    ORDER_END_CAPTURE,
} OrderKind;

typedef struct Order {
    OrderKind kind;
    Term *stream, *mark;       // NULL where the kind has none
    const IrNode *stream_node; // may be NULL
} Order;

#endif
