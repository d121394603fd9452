// The Language Server Protocol's frames: headers, an empty line, and a body whose length a header gives.
#ifndef CUVET_CLI_LSP_FRAMING_H
#define CUVET_CLI_LSP_FRAMING_H

#include <jansson.h>

typedef enum { FRAME_INCOMPLETE, FRAME_WHOLE, FRAME_BROKEN } FrameState;

typedef struct {
    FrameState state;
    size_t body_start, body_bytes; // of a whole one
} Frame;

// The frame at the start of `bytes`. After a broken one, the next cannot be found.
Frame frame_find(const char *bytes, size_t size_bytes);
// Writes the message to standard output, and releases it.
void frame_send(json_t *message);

#endif
