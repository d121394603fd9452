#include "engine/trace/tensor.h"

const Ordinary tensor_sizes = {{0, TENSOR_MAX_COUNT}, {0, TENSOR_MAX_COUNT}, .reaches_limits = true};

static Term *is_number(Terms *terms, Term *term, Wide number)
{
    return term_eq(terms, term, term_constant(terms, number));
}

static Term *pick(Terms *terms, Term *const *items, Term *index)
{
    Term *picked = items[TENSOR_MAX_RANK - 1];
    for (int i = TENSOR_MAX_RANK - 2; i >= 0; i--)
        picked = term_choice(terms, is_number(terms, index, i), items[i], picked);
    return picked;
}

Term *axes_at(Terms *terms, const Axes *axes, Term *rank, Term *axis)
{
    if (!term_is_constant(axis) && term_is_constant(term_sub(terms, axis, rank)))
        axis = term_sub(terms, axis, rank);
    return term_choice(terms, term_lt(terms, axis, terms->zero),
                       pick(terms, axes->back, term_plus(terms, term_times(terms, axis, -1), -1)),
                       pick(terms, axes->front, axis));
}

void axes_complete(Terms *terms, Axes *axes, Term *rank)
{
    for (int i = 0; i < TENSOR_MAX_RANK; i++)
        axes->back[i] = pick(terms, axes->front, term_plus(terms, rank, -1 - i));
}

Term *axes_product(Terms *terms, const Axes *sizes, Term *rank, int first)
{
    // One product for each rank keeps the low ranks simple, however large the others get.
    Term *product = terms->one, *chosen = terms->one;
    for (int i = first; i < TENSOR_MAX_RANK && i < rank->range.high; i++) {
        product = term_mul(terms, product, sizes->front[i]);
        chosen = term_choice(terms, term_lt(terms, term_constant(terms, i), rank), product, chosen);
    }
    return chosen;
}

Axes axes_contiguous_strides(Terms *terms, const Axes *sizes, Term *rank)
{
    Axes strides;
    for (int i = 0; i < TENSOR_MAX_RANK; i++) {
        strides.front[i] = axes_product(terms, sizes, rank, i + 1);
        strides.back[i] = i ? term_mul(terms, strides.back[i - 1], sizes->back[i - 1]) : terms->one;
    }
    return strides;
}

Term *tensor_type_bytes(Terms *terms, Term *type)
{
    // The types that are not listed have one byte.
    static const struct {
        int type, bytes;
    } rows[] = {{2, 2},   {3, 4},  {4, 8},  {5, 2},  {6, 4},  {7, 8},  {8, 4}, {9, 8},
                {10, 16}, {14, 4}, {15, 2}, {22, 2}, {27, 2}, {28, 4}, {29, 8}};
    Term *bytes = terms->one;
    for (size_t i = COUNT(rows); i--;)
        bytes = term_choice(terms, is_number(terms, type, rows[i].type), term_constant(terms, rows[i].bytes), bytes);
    return bytes;
}
