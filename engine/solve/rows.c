#include "engine/solve/rows.h"

#include <string.h>

// NOLINTBEGIN(bugprone-macro-parentheses): `column` is declared
#define EACH_COLUMN(column, mask) \
    for (uint64_t left = (mask), column; left && (column = (uint64_t)__builtin_ctzll(left), true); left &= left - 1)
// NOLINTEND(bugprone-macro-parentheses)

#define MAX_ROW_CONSTANT ((Wide)1 << 110)

// Dropping a row only weakens a system, so whatever does not fit is dropped.
typedef struct {
    RowScratch *scratch;
    size_t count, equations;
    const Row *rows[ROWS_MAX];
    uint64_t columns[ROWS_MAX];          // of each row, side by side so that a search is quick
    uint8_t tags[ROWS_MAX];              // a hash of those, which is quicker still
    int16_t uses[ROW_COLUMNS][2];        // how many rows have a negative and a positive coefficient there
    int16_t scaled_uses[ROW_COLUMNS][2]; // and how many of those are not -1 or 1
    uint64_t used;                       // the columns that any row has had
    bool refuted;
    uint64_t reasons;
} System;

static void count_uses(System *system, const Row *row, int16_t change)
{
    system->equations += (size_t)(row->is_equation * change);
    EACH_COLUMN(column, row->columns)
    {
        const int64_t value = row->coefficients[column];
        system->uses[column][value > 0] += change;
        system->scaled_uses[column][value > 0] += value > 1 || value < -1 ? change : 0;
    }
}

static void refute(System *system, uint64_t reasons)
{
    if (!system->refuted || reasons < system->reasons)
        system->reasons = reasons;
    system->refuted = true;
}

// For rows with the same columns: 1 or -1 when the coefficients are equal or opposite; else 0.
static int parallel(const Row *a, const Row *b)
{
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
    const uint8_t tag = (uint8_t)(row->columns * 0x9e3779b97f4a7c15U >> 56);
    for (size_t i = 0; !row->is_equation; i++) {
        const uint8_t *alike = memchr(system->tags + i, tag, system->count - i);
        if (!alike)
            break;
        i = (size_t)(alike - system->tags);
        if (system->columns[i] != row->columns)
            continue;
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
    system->columns[system->count] = row->columns;
    system->tags[system->count] = tag;
    system->rows[system->count++] = row;
    system->used |= row->columns;
    count_uses(system, row, 1);
    return true;
}

static int64_t coefficient(const Row *row, uint64_t column)
{
    return row->columns >> column & 1 ? row->coefficients[column] : 0;
}

// Adds a multiple of `b` to a positive multiple of `a` so that the column cancels.
static void combine(System *system, const Row *a, const Row *b, uint64_t cancelled)
{
    int64_t of_a = a->coefficients[cancelled], of_b = b->coefficients[cancelled];
    const int64_t common = (int64_t)wide_gcd(of_a, of_b), sign = of_b < 0 ? -1 : 1;
    if (common > 1) {
        of_a /= common;
        of_b /= common;
    }
    const int64_t times_a = sign * of_b, times_b = -sign * of_a;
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
        const Wide value = (Wide)coefficient(a, column) * times_a + (Wide)coefficient(b, column) * times_b;
        if (wide_abs(value) > INT64_MAX / 2)
            return;
        row->coefficients[column] = (int64_t)value;
        row->columns |= (uint64_t)(value != 0) << column;
    }
    tighten(system, row);
    system->scratch->used += keep(system, row);
}

// Moves the rows that have the column to `taken`, and returns how many those are.
static size_t take_rows(System *system, uint64_t column, const Row **taken)
{
    size_t kept = 0, count = 0;
    for (size_t i = 0; i < system->count; i++) {
        const size_t has = system->columns[i] >> column & 1;
        taken[count] = system->rows[kept] = system->rows[i];
        system->columns[kept] = system->columns[i];
        system->tags[kept] = system->tags[i];
        count += has;
        kept += 1 - has;
    }
    system->count = kept;
    for (size_t i = 0; i < count; i++)
        count_uses(system, taken[i], -1);
    return count;
}

// Substitutes one equation into the other rows, through its smallest coefficient.
static bool use_equation(System *system)
{
    const Row *equation = NULL, *taken[ROWS_MAX];
    uint64_t pivot = 0;
    for (size_t i = 0; system->equations && i < system->count; i++) {
        const Row *row = system->rows[i];
        EACH_COLUMN(column, row->is_equation ? row->columns : 0)
        {
            if (!equation || wide_abs(row->coefficients[column]) < wide_abs(equation->coefficients[pivot])) {
                equation = row;
                pivot = column;
            }
        }
    }
    const size_t count = equation ? take_rows(system, pivot, taken) : 0;
    for (size_t i = 0; i < count; i++)
        if (taken[i] != equation)
            combine(system, taken[i], equation, pivot);
    return equation;
}

// Prefers a column that makes few rows, and one whose elimination loses no integer reasoning.
static uint64_t cheapest_column(const System *system)
{
    uint64_t best = 0;
    int best_cost = INT32_MAX;
    EACH_COLUMN(column, system->used)
    {
        const int negative = system->uses[column][0], positive = system->uses[column][1];
        const int cost = negative * positive - negative - positive +
                         (system->scaled_uses[column][0] && system->scaled_uses[column][1] ? 64 : 0);
        if (cost < best_cost && negative + positive) {
            best_cost = cost;
            best = column;
        }
    }
    return best;
}

static void eliminate(System *system)
{
    const Row *taken[ROWS_MAX];
    const uint64_t column = cheapest_column(system);
    const size_t count = take_rows(system, column, taken);
    system->used &= ~((uint64_t)1 << column);
    for (size_t i = 0; i < count; i++) {
        if (taken[i]->coefficients[column] <= 0)
            continue;
        for (size_t j = 0; j < count && system->count < ROWS_MAX && !system->refuted; j++)
            if (taken[j]->coefficients[column] < 0)
                combine(system, taken[i], taken[j], column);
    }
}

bool rows_refute(const Row *rows, size_t count, RowScratch *scratch, uint64_t *reasons)
{
    enum { MAX_WORK = 4000 };
    const size_t work_limit = scratch->work + MAX_WORK;
    System system = {.scratch = scratch};
    scratch->used = 0;
    scratch->work += count;
    for (size_t i = 0; i < count; i++)
        keep(&system, &rows[i]);
    while (system.count && !system.refuted && scratch->work < work_limit) {
        scratch->work += 1 + system.count / 4;
        if (!use_equation(&system))
            eliminate(&system);
    }
    *reasons = system.reasons;
    return system.refuted;
}
