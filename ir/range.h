// A stretch of source text.
#ifndef CUVET_IR_RANGE_H
#define CUVET_IR_RANGE_H

#include <stdbool.h>
#include <stdint.h>

// Lines and columns count from 1, columns in bytes as Clang counts them; the end is exclusive. Code written as a
// macro's argument has the argument's range. Code from a macro's body has the range of the macro's use, and `in_macro`.
typedef struct {
    const char *file; // absolute, links resolved; NULL in system headers and for code that nobody wrote
    uint32_t line, column, end_line, end_column;
    bool in_macro;
} Range;

// A range with no file equals none.
bool range_equal(Range a, Range b);

#endif
