// Systems of linear constraints over the integers, refuted by Fourier-Motzkin elimination.
#ifndef CUVET_ENGINE_ROWS_H
#define CUVET_ENGINE_ROWS_H

#include "engine/term/interval.h"

#include <stddef.h>

enum { ROW_COLUMNS = 40, ROWS_MAX = 256, ROWS_DERIVED = 1536 };

// constant + coefficients[i] * x[i] is at most zero, or is zero.
typedef struct {
    Wide constant;
    uint64_t columns; // bit i: coefficients[i] is in use
    uint64_t reasons; // the caller's; a derived row has those of its parents
    bool is_equation;
    int64_t coefficients[ROW_COLUMNS];
} Row;

typedef struct {
    Row pool[ROWS_DERIVED];
    size_t used;
    size_t work; // grows with the effort spent
} RowScratch;

// The coefficients of each row have no common divisor. True when no integers satisfy the rows; then `reasons` are those
// of the rows that were needed. False proves nothing.
bool rows_refute(const Row *rows, size_t count, RowScratch *scratch, uint64_t *reasons);

#endif
