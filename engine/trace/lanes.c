#include "engine/trace/lanes.h"

#include "engine/term/walk.h"
#include "ir/gpu.h"

static bool is_one_row(const Launch *launch)
{
    return term_is_constant(launch->thread[1]) && term_is_constant(launch->thread[2]);
}

// Then a warp never spans two rows, and the other axes have no say in a lane.
static bool has_whole_warps_in_rows(const Launch *launch)
{
    return term_is_constant(launch->block_size[0]) && launch->block_size[0]->constant % GPU_WARP_THREADS == 0;
}

Term *lanes_rank(Terms *terms, const Launch *launch)
{
    if (is_one_row(launch))
        return launch->thread[0];
    if (!term_is_constant(launch->block_size[0]) ||
        (!term_is_constant(launch->block_size[1]) && !term_is_constant(launch->thread[2])))
        return NULL;
    Term *row = term_add(terms, term_mul(terms, launch->thread[2], launch->block_size[1]), launch->thread[1]);
    return term_add(terms, term_mul(terms, row, launch->block_size[0]), launch->thread[0]);
}

Term *lanes_own(Terms *terms, const Launch *launch)
{
    return term_mod(terms, lanes_rank(terms, launch), term_constant(terms, GPU_WARP_THREADS));
}

// `position` is a rank in the block, or where warps keep to their rows, an index in the thread's own row.
static Term *at_position(Terms *terms, const Launch *launch, Term *term, Term *position)
{
    Binding bindings[3];
    size_t count = 0;
    const size_t axes = is_one_row(launch) || has_whole_warps_in_rows(launch) ? 1
                        : term_is_constant(launch->thread[2])                 ? 2
                                                                              : 3;
    for (size_t axis = 0; axis < axes; axis++) {
        Term *index = axis + 1 < axes ? term_mod(terms, position, launch->block_size[axis]) : position;
        if (!term_is_constant(launch->thread[axis]))
            bindings[count++] = (Binding){launch->thread[axis], index};
        if (axis + 1 < axes)
            position = term_div(terms, position, launch->block_size[axis]);
    }
    return count ? term_substitute(terms, term, bindings, count) : term;
}

Term *lanes_move(Terms *terms, const Launch *launch, Term *term, Term *distance)
{
    Term *own = has_whole_warps_in_rows(launch) ? launch->thread[0] : lanes_rank(terms, launch);
    return at_position(terms, launch, term, term_add(terms, own, distance));
}

Term *lanes_place(Terms *terms, const Launch *launch, Term *term, Term *warp, Term *lane)
{
    return at_position(terms, launch, term, term_add(terms, term_times(terms, warp, GPU_WARP_THREADS), lane));
}

Term *lanes_in_first(Terms *terms, const Launch *launch, Term *condition)
{
    Term *own = has_whole_warps_in_rows(launch) ? launch->thread[0] : lanes_rank(terms, launch);
    Term *warp = term_variable(terms, SYMBOL_THREAD, (Interval){0, own->range.high / GPU_WARP_THREADS}, NULL);
    return term_and(terms, term_eq(terms, own, term_times(terms, warp, GPU_WARP_THREADS)),
                    lanes_place(terms, launch, condition, warp, terms->zero));
}

static Term *named_by_constant(Terms *terms, uint32_t mask, Term *lane)
{
    if (mask == UINT32_MAX)
        return terms->one;
    Term *named = terms->zero;
    for (int first = 0, end = 0; first < GPU_WARP_THREADS; first = ++end) {
        while (end < GPU_WARP_THREADS && mask >> end & 1)
            end++;
        if (first < end)
            named = term_or(terms, named, term_within(terms, lane, (Interval){first, end - 1}));
    }
    return named;
}

// A mask that is made by shifting is a choice between constants.
static Term *named_by_cases(Terms *terms, Term *mask, Term *lane, int *cases_left)
{
    if (term_is_constant(mask))
        return named_by_constant(terms, (uint32_t)mask->constant, lane);
    TermList choices = {0};
    term_collect(terms, mask, TERM_CHOICE, SYMBOL_ANY, &choices);
    if (!choices.count || --*cases_left < 0)
        return NULL;
    Term *choice = choices.items[choices.count - 1], *sides[2];
    for (size_t i = 0; i < COUNT(sides); i++) {
        sides[i] = named_by_cases(terms, term_replace(terms, mask, choice, choice->operands[i + 1]), lane, cases_left);
        if (!sides[i])
            return NULL;
    }
    return term_choice(terms, choice->operands[0], sides[0], sides[1]);
}

Term *lanes_named(Terms *terms, Term *mask, Term *lane)
{
    int cases_left = 2 * GPU_WARP_THREADS;
    Term *named = named_by_cases(terms, mask, lane, &cases_left);
    if (named)
        return named;
    named = terms->zero;
    for (int bit = 0; bit < GPU_WARP_THREADS; bit++)
        named = term_or(terms, named,
                        term_and(terms, term_eq(terms, lane, term_constant(terms, bit)),
                                 term_bitwise(terms, '&', mask, term_constant(terms, (Wide)1 << bit))));
    return named;
}
