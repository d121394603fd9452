#include "engine/solve/linear.h"

#include "engine/solve/axioms.h"
#include "engine/solve/rows.h"
#include "engine/term/shape.h"

enum { MAX_ASSERTED = 200, MAX_SPLITS = 62, MAX_PENDING = 96, MAX_LEMMAS = 40 };

typedef struct {
    Term *condition;
    uint64_t reasons; // bit n: the case taken at depth n
} Known;

// Everything that a case adds is dropped by restoring these counts.
typedef struct {
    size_t rows, columns, pending, known;
    bool refuted;
    uint64_t reasons;
} Level;

struct Linear {
    Terms *terms;
    Level level;
    size_t work_limit;
    Row rows[MAX_ASSERTED];
    Term *atoms[ROW_COLUMNS];
    Known pending[MAX_PENDING];
    Known known[MAX_ASSERTED];
    RowScratch scratch;
};

Linear *linear_new(Terms *terms)
{
    Linear *linear = ARENA_NEW(terms->arena, Linear);
    linear->terms = terms;
    return linear;
}

size_t linear_work(const Linear *linear)
{
    return linear->scratch.work;
}

static void assume(Linear *linear, Term *condition, uint64_t reasons);

static void add_row(Linear *linear, const Row *row)
{
    if (linear->level.rows < MAX_ASSERTED)
        linear->rows[linear->level.rows++] = *row;
}

static void add_bound(Linear *linear, size_t column, int64_t sign, Wide bound)
{
    Row row = {.constant = -sign * bound, .columns = (uint64_t)1 << column};
    row.coefficients[column] = sign;
    if (wide_abs(bound) < WIDE_INFINITY >> 20)
        add_row(linear, &row);
}

static size_t find_column(const Linear *linear, const Term *atom)
{
    size_t column = 0;
    while (column < linear->level.columns && linear->atoms[column] != atom)
        column++;
    return column;
}

static void assume_comparison(Linear *linear, Term *value, bool is_equation, uint64_t reasons)
{
    Sum sum;
    sum_of(&sum, value);
    Row row = {.constant = sum.constant, .reasons = reasons, .is_equation = is_equation};
    const size_t first_new = linear->level.columns;
    for (size_t i = 0; i < sum.count; i++) {
        const size_t column = find_column(linear, sum.atoms[i]);
        if (column == ROW_COLUMNS || wide_abs(sum.coefficients[i]) > INT64_MAX / 2) {
            linear->level.columns = first_new;
            return;
        }
        if (column == linear->level.columns)
            linear->atoms[linear->level.columns++] = sum.atoms[i];
        row.coefficients[column] = (int64_t)sum.coefficients[i];
        row.columns |= (uint64_t)1 << column;
    }
    add_row(linear, &row);
    const size_t past_new = linear->level.columns;
    for (size_t column = first_new; column < past_new; column++) {
        Term *atom = linear->atoms[column];
        add_bound(linear, column, -1, atom->range.low);
        add_bound(linear, column, 1, atom->range.high);
        assume(linear, axioms_of(linear->terms, atom, false), 0);
    }
}

static const Known *find_known(const Linear *linear, const Term *condition)
{
    for (size_t i = 0; condition && i < linear->level.known; i++)
        if (linear->known[i].condition == condition)
            return &linear->known[i];
    return NULL;
}

static void assume(Linear *linear, Term *condition, uint64_t reasons)
{
    Level *level = &linear->level;
    if (level->refuted || term_is_true(condition) || find_known(linear, condition))
        return;
    const Known *denial = find_known(linear, condition->negation);
    if (denial || term_is_false(condition)) {
        level->refuted = true;
        level->reasons = reasons | (denial ? denial->reasons : 0);
        return;
    }
    if (level->known == MAX_ASSERTED)
        return;
    linear->known[level->known++] = (Known){condition, reasons};
    if (condition->kind == TERM_ALL) {
        for (size_t i = 0; i < condition->count; i++)
            assume(linear, condition->operands[i], reasons);
    } else if (condition->kind != TERM_NOT) {
        assume_comparison(linear, condition->operands[0], condition->kind == TERM_IS_ZERO, reasons);
    } else if (level->pending < MAX_PENDING) {
        linear->pending[level->pending++] = (Known){condition, reasons};
    }
}

static bool is_natural(const Linear *linear, const Term *atom)
{
    const size_t column = find_column(linear, atom);
    for (size_t i = 0; atom->range.low < 0 && column < linear->level.columns && i < linear->level.rows; i++) {
        const Row *row = &linear->rows[i];
        if (row->columns == (uint64_t)1 << column && row->coefficients[column] < 0 && row->constant >= 0 &&
            !row->reasons)
            return true;
    }
    return atom->range.low >= 0;
}

// The product of all factors but one; NULL unless it is known not to be negative.
static Term *cofactor(Linear *linear, const Term *product, size_t left_out)
{
    Term *rest = linear->terms->one;
    for (size_t i = 0; i < product->count; i++) {
        if (i == left_out)
            continue;
        if (!is_natural(linear, product->operands[i]))
            return NULL;
        rest = term_mul(linear->terms, rest, product->operands[i]);
    }
    return rest;
}

// Multiplies "value <= 0" by a factor that is not negative, unless that brings in products that nothing else mentions.
static void add_lemma(Linear *linear, Term *value, Term *factor)
{
    Term *product = term_mul(linear->terms, value, factor);
    Sum sum;
    sum_of(&sum, product);
    size_t strangers = 0;
    for (size_t i = 0; i < sum.count; i++)
        strangers += sum.atoms[i]->kind == TERM_PRODUCT && find_column(linear, sum.atoms[i]) == linear->level.columns;
    if (strangers <= 1)
        assume(linear, term_le(linear->terms, product, linear->terms->zero), 0);
}

static bool has_atom(const Term *value, const Term *atom)
{
    for (size_t i = 0; value->kind == TERM_SUM && i < value->count; i++)
        if (value->operands[i] == atom)
            return true;
    return value == atom;
}

// From r < H follows r * W <= H * W - W, which is all that flattened indices need.
static bool add_product_lemmas(Linear *linear)
{
    Terms *terms = linear->terms;
    const size_t known = linear->level.known;
    for (size_t column = 0; column < linear->level.columns && linear->level.known < known + MAX_LEMMAS; column++) {
        const Term *product = linear->atoms[column];
        for (size_t i = 0; product->kind == TERM_PRODUCT && i < product->count; i++) {
            Term *atom = product->operands[i], *factor = cofactor(linear, product, i);
            if (!factor)
                continue;
            if (wide_abs(atom->range.low) <= 1)
                add_lemma(linear, term_sub(terms, term_constant(terms, atom->range.low), atom), factor);
            if (atom->range.high <= UINT16_MAX)
                add_lemma(linear, term_plus(terms, atom, -atom->range.high), factor);
            for (size_t j = 0; j < known; j++) {
                const Term *condition = linear->known[j].condition;
                if (condition->kind == TERM_AT_MOST_ZERO && has_atom(condition->operands[0], atom))
                    add_lemma(linear, condition->operands[0], factor);
            }
        }
    }
    return linear->level.known > known;
}

static bool rows_are_refuted(Linear *linear, uint64_t *reasons)
{
    *reasons = linear->level.reasons;
    return linear->level.refuted || rows_refute(linear->rows, linear->level.rows, &linear->scratch, reasons);
}

// The cases of a negated equation or conjunction.
static Term *case_of(Terms *terms, Term *denied, size_t index)
{
    if (denied->kind == TERM_ALL)
        return index < denied->count ? term_not(terms, denied->operands[index]) : NULL;
    if (index > 1)
        return NULL;
    return term_lt(terms, term_times(terms, denied->operands[0], index ? -1 : 1), terms->zero);
}

static bool is_satisfied(Linear *linear, Term *denied)
{
    Term *next;
    for (size_t i = 0; (next = case_of(linear->terms, denied, i)); i++)
        if (find_known(linear, next))
            return true;
    return false;
}

static bool split(Linear *linear, size_t depth, size_t pending, uint64_t *reasons)
{
    while (pending < linear->level.pending && is_satisfied(linear, linear->pending[pending].condition->operands[0]))
        pending++;
    if (pending == linear->level.pending || depth == MAX_SPLITS || linear->scratch.work > linear->work_limit)
        return false;
    const Known choice = linear->pending[pending];
    const Level before = linear->level;
    const uint64_t this_case = (uint64_t)1 << depth;
    uint64_t all_reasons = choice.reasons;
    Term *next;
    for (size_t i = 0; (next = case_of(linear->terms, choice.condition->operands[0], i)); i++) {
        assume(linear, next, this_case);
        const bool refuted = rows_are_refuted(linear, reasons) || split(linear, depth + 1, pending + 1, reasons);
        linear->level = before;
        // A refutation that did not need this case holds for the others too.
        if (!refuted || !(*reasons & this_case))
            return refuted;
        all_reasons |= *reasons & ~this_case;
    }
    *reasons = all_reasons;
    return true;
}

bool linear_refute(Linear *linear, Term *const *conditions, size_t count, size_t effort)
{
    linear->level = (Level){0};
    linear->work_limit = linear->scratch.work + effort;
    for (size_t i = 0; i < count; i++)
        assume(linear, conditions[i], 0);
    uint64_t reasons;
    return rows_are_refuted(linear, &reasons) || (add_product_lemmas(linear) && rows_are_refuted(linear, &reasons)) ||
           split(linear, 0, 0, &reasons);
}
