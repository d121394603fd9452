#include "engine/rows.h"

// NOLINTBEGIN(bugprone-macro-parentheses): `column` is declared
#define EACH_COLUMN(column, mask) \
    for (uint64_t left = (mask), column; left && (column = (uint64_t)__builtin_ctzll(left), true); left &= left - 1)
// NOLINTEND(bugprone-macro-parentheses)

#define MAX_ROW_CONSTANT ((Wide)1 << 110)

// Dropping a row only weakens a system, so whatever does not fit is dropped.
typedef struct {
    RowScratch *scratch;
    const Row **rows;
    size_t count;
    bool refuted;
    uint64_t reasons;
} System;

static void refute(System *system, uint64_t reasons)
{
    if (!system->refuted || reasons < system->reasons)
        system->reasons = reasons;
    system->refuted = true;
}

// 1 or -1 when the coefficients are equal or opposite; else 0.
static int parallel(const Row *a, const Row *b)
{
    if (a->columns != b->columns)
        return 0;
    bool equal = true, opposite = true;
    EACH_COLUMN(column, a->columns)
    {
        equal &= a->coefficients[column] == b->coefficients[column];
        opposite &= a->coefficients[column] == -b->coefficients[column];
    }
    return equal - opposite;
}

// Dividing through and rounding is what makes this reasoning about integers.
static void tighten(System *system, Row *row)
{
    Wide divisor = 0;
    EACH_COLUMN(column, row->columns)
    {
        divisor = wide_gcd(divisor, row->coefficients[column]);
        if (divisor == 1)
            return;
    }
    if (!divisor ? row->constant > 0 || (row->is_equation && row->constant)
                 : row->is_equation && row->constant % divisor)
        refute(system, row->reasons);
    if (!divisor)
        return;
    row->constant = -wide_floor_div(-row->constant, divisor);
    EACH_COLUMN(column, row->columns)
    {
        row->coefficients[column] /= (int64_t)divisor;
    }
}

// Returns whether the system has taken the row.
static bool keep(System *system, const Row *row)
{
    for (size_t i = 0; i < system->count && !row->is_equation; i++) {
        const Row *other = system->rows[i];
        const int direction = other->is_equation ? 0 : parallel(row, other);
        if (direction > 0) {
            const bool is_better =
                row->constant > other->constant || (row->constant == other->constant && row->reasons < other->reasons);
            system->rows[i] = is_better ? row : other;
            return is_better;
        }
        if (direction < 0 && row->constant + other->constant > 0)
            refute(system, row->reasons | other->reasons);
    }
    if (!row->columns || system->count == ROWS_MAX)
        return false;
    system->rows[system->count++] = row;
    return true;
}

static int64_t coefficient(const Row *row, uint64_t column)
{
    return row->columns >> column & 1 ? row->coefficients[column] : 0;
}

// Adds a multiple of `b` to a positive multiple of `a` so that the column cancels.
static void combine(System *system, const Row *a, const Row *b, uint64_t cancelled)
{
    const int64_t common = (int64_t)wide_gcd(a->coefficients[cancelled], b->coefficients[cancelled]);
    const int64_t sign = b->coefficients[cancelled] < 0 ? -1 : 1;
    const Wide times_a = sign * b->coefficients[cancelled] / common,
               times_b = -sign * a->coefficients[cancelled] / common;
    const Wide from_a = wide_mul(a->constant, times_a), from_b = wide_mul(b->constant, times_b);
    if (wide_abs(from_a) > MAX_ROW_CONSTANT || wide_abs(from_b) > MAX_ROW_CONSTANT ||
        system->scratch->used == ROWS_DERIVED)
        return;
    Row *row = &system->scratch->pool[system->scratch->used];
    row->constant = from_a + from_b;
    row->columns = 0;
    row->reasons = a->reasons | b->reasons;
    row->is_equation = a->is_equation;
    system->scratch->work += 2 + system->count / 16;
    EACH_COLUMN(column, a->columns | b->columns)
    {
        const Wide value = coefficient(a, column) * times_a + coefficient(b, column) * times_b;
        if (wide_abs(value) > INT64_MAX / 2)
            return;
        row->coefficients[column] = (int64_t)value;
        row->columns |= (uint64_t)(value != 0) << column;
    }
    tighten(system, row);
    system->scratch->used += keep(system, row);
}

// Substitutes one equation into the other rows, through its smallest coefficient.
static bool use_equation(const System *from, System *to)
{
    const Row *equation = NULL;
    uint64_t pivot = 0;
    for (size_t i = 0; i < from->count; i++) {
        const Row *row = from->rows[i];
        EACH_COLUMN(column, row->is_equation ? row->columns : 0)
        {
            if (!equation || wide_abs(row->coefficients[column]) < wide_abs(equation->coefficients[pivot])) {
                equation = row;
                pivot = column;
            }
        }
    }
    for (size_t i = 0; equation && i < from->count; i++)
        if (!coefficient(from->rows[i], pivot))
            to->rows[to->count++] = from->rows[i];
    for (size_t i = 0; equation && i < from->count; i++)
        if (from->rows[i] != equation && coefficient(from->rows[i], pivot))
            combine(to, from->rows[i], equation, pivot);
    return equation;
}

// Prefers a column that makes few rows, and one whose elimination loses no integer reasoning.
static uint64_t cheapest_column(const System *system)
{
    int64_t counts[ROW_COLUMNS][2] = {0};
    bool scaled[ROW_COLUMNS][2] = {0};
    uint64_t used = 0, best = 0;
    for (size_t i = 0; i < system->count; i++) {
        used |= system->rows[i]->columns;
        EACH_COLUMN(column, system->rows[i]->columns)
        {
            const int64_t value = system->rows[i]->coefficients[column];
            counts[column][value > 0]++;
            scaled[column][value > 0] |= value > 1 || value < -1;
        }
    }
    int64_t best_cost = INT64_MAX;
    EACH_COLUMN(column, used)
    {
        const int64_t cost = counts[column][0] * counts[column][1] - counts[column][0] - counts[column][1] +
                             (scaled[column][0] && scaled[column][1] ? 64 : 0);
        if (cost < best_cost) {
            best_cost = cost;
            best = column;
        }
    }
    return best;
}

static void eliminate(const System *from, System *to)
{
    const uint64_t column = cheapest_column(from);
    for (size_t i = 0; i < from->count; i++)
        if (!coefficient(from->rows[i], column))
            to->rows[to->count++] = from->rows[i];
    for (size_t i = 0; i < from->count; i++) {
        if (coefficient(from->rows[i], column) <= 0)
            continue;
        for (size_t j = 0; j < from->count && to->count < ROWS_MAX && !to->refuted; j++)
            if (coefficient(from->rows[j], column) < 0)
                combine(to, from->rows[i], from->rows[j], column);
    }
}

bool rows_refute(const Row *rows, size_t count, RowScratch *scratch, uint64_t *reasons)
{
    enum { MAX_WORK = 4000 };
    const size_t work_limit = scratch->work + MAX_WORK;
    System system = {.scratch = scratch, .rows = scratch->rows[0]};
    scratch->used = 0;
    scratch->work += count;
    for (size_t i = 0; i < count; i++)
        keep(&system, &rows[i]);
    for (size_t round = 1; system.count && !system.refuted && scratch->work < work_limit; round++) {
        System next = {.scratch = scratch, .rows = scratch->rows[round % 2]};
        if (!use_equation(&system, &next))
            eliminate(&system, &next);
        scratch->work += 1 + system.count / 4;
        system = next;
    }
    *reasons = system.reasons;
    return system.refuted;
}
