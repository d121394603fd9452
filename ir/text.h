// The IR as text: S-expressions, one translation unit to a file.
#ifndef CUVET_IR_TEXT_H
#define CUVET_IR_TEXT_H

#include "ir/error.h"
#include "ir/pool.h"

#include <stdio.h>

enum {
    IR_TEXT_VERSION = 2, // each version reads the earlier ones, to which it only adds
    IR_MAX_DEPTH = 2000, // of a function's tree
};

// A function that has no body although the source gives it one.
typedef struct {
    const char *function;
    Range at;
    const char *reason;
} IrOmission;

typedef struct {
    IrModule module;
    LIST(IrOmission) omissions;
} IrUnit;

// The caller checks `stream` for errors.
void ir_print(FILE *stream, const IrUnit *unit);

// The result lives in `arena`, does not point into `text`, and has passed ir_validate. On NULL, `error` says what is
// wrong and on which line.
const IrUnit *ir_parse(Arena *arena, const char *text, size_t size_bytes, Error *error);

// An outline is enough for ir_link. Its functions have no slots, their bodies are empty, and it is not validated.
typedef enum { IR_OUTLINE, IR_WHOLE } IrDetail;
// As ir_parse, sharing what it can with the units that the pool already holds.
const IrUnit *ir_parse_into(IrPool *pool, IrDetail detail, const char *text, size_t size_bytes, Error *error);

#endif
