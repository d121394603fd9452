// The intrinsics that make a view of a tensor. models/intrinsics.h describes them.
#include "engine/api/tensor.h"
#include "engine/memory/state.h"

static Term *number(Machine *machine, const ApiCall *call, size_t index)
{
    return api_argument(machine, call, index).bits;
}

static Term *from_front(Terms *terms, Term *index, Term *count)
{
    return term_choice(terms, term_lt(terms, index, terms->zero), term_add(terms, index, count), index);
}

static Term *axis_of(Machine *machine, const ApiCall *call, size_t index, Record *base)
{
    Term *axis = number(machine, call, index);
    record_use_axis(machine, base, axis, false);
    return from_front(machine->terms, axis, base->tensor.rank);
}

// Gives dimension `to` of the view the size and stride of the base's dimension `from`.
static void take_axis(Terms *terms, Tensor *view, int to, const Tensor *base, Term *from)
{
    view->sizes.front[to] = axes_at(terms, &base->sizes, base->rank, from);
    view->strides.front[to] = axes_at(terms, &base->strides, base->rank, from);
}

static Value finish(Machine *machine, Record *record, bool keeps_layout)
{
    Terms *terms = machine->terms;
    Tensor *view = &record->tensor;
    axes_complete(terms, &view->sizes, view->rank);
    axes_complete(terms, &view->strides, view->rank);
    view->shape_origin = view;
    view->is_channels_last = term_fresh(terms, SYMBOL_UNKNOWN, (Interval){0, 1}, "a tensor's layout");
    if (keeps_layout)
        return record_handle(machine, record);
    const Axes wanted = axes_contiguous_strides(terms, &view->sizes, view->rank);
    Term *is_contiguous = terms->one;
    for (int i = 0; i < TENSOR_MAX_RANK; i++) {
        Term *is_moot = term_or(terms, term_le(terms, view->rank, term_constant(terms, i)),
                                term_eq(terms, view->sizes.front[i], terms->one));
        is_contiguous = term_and(terms, is_contiguous,
                                 term_or(terms, is_moot, term_eq(terms, view->strides.front[i], wanted.front[i])));
    }
    view->is_contiguous = term_or(terms, is_contiguous, term_eq(terms, view->count, terms->zero));
    view->layout_origin = view;
    return record_handle(machine, record);
}

// A size of -1 takes what the others leave. PyTorch throws when the count of elements would change.
static Value reshape(Machine *machine, const ApiCall *call)
{
    Terms *terms = machine->terms;
    Record *base = record_of(machine, call, 0);
    Tensor shape = base->tensor;
    base->tensor.shape_origin->use.count = true;
    tensor_read_shape(machine, api_argument(machine, call, 1), number(machine, call, 2), &shape);
    Term *const left_open = term_constant(terms, -1);
    for (int i = 0; i < TENSOR_MAX_RANK && !shape.shape_origin; i++) {
        Term *is_open = term_eq(terms, shape.sizes.front[i], left_open);
        if (machine_proves(machine, term_not(terms, is_open)))
            continue;
        Axes others = shape.sizes;
        others.front[i] = terms->one;
        Term *rest = term_div(terms, base->tensor.count, axes_product(terms, &others, shape.rank, 0));
        shape.sizes.front[i] = term_choice(terms, is_open, rest, shape.sizes.front[i]);
        shape.count = axes_product(terms, &shape.sizes, shape.rank, 0);
    }
    state_assume(machine->world, term_eq(terms, shape.count, base->tensor.count));
    axes_complete(terms, &shape.sizes, shape.rank);
    shape.count = base->tensor.count;

    // A layout that the function has made itself is copied, or else refused; which of those is not followed.
    Term *is_contiguous = state_decide(machine->world, base->tensor.is_contiguous);
    const bool is_own_layout = !term_is_true(is_contiguous) && !base->tensor.layout_origin->is_free;
    Record *record =
        is_own_layout ? record_allocate(machine, call->node, &shape) : record_view(machine, call->node, base);
    Tensor *view = &record->tensor;
    view->rank = shape.rank;
    view->sizes = shape.sizes;
    view->strides = axes_contiguous_strides(terms, &view->sizes, view->rank);
    for (int i = 0; i < TENSOR_MAX_RANK; i++)
        view->strides.front[i] =
            term_choice(terms, is_contiguous, view->strides.front[i],
                        term_fresh(terms, SYMBOL_UNKNOWN, (Interval){0, TENSOR_MAX_COUNT}, "a tensor's layout"));
    view->is_contiguous =
        term_or(terms, is_contiguous, term_fresh(terms, SYMBOL_UNKNOWN, (Interval){0, 1}, "a tensor's layout"));
    const Value handle = finish(machine, record, true);
    view->shape_origin = shape.shape_origin ? shape.shape_origin : view;
    return handle;
}

static Value transpose(Machine *machine, const ApiCall *call)
{
    Terms *terms = machine->terms;
    Record *base = record_of(machine, call, 0), *record = record_view(machine, call->node, base);
    Term *first = axis_of(machine, call, 1, base), *second = axis_of(machine, call, 2, base);
    for (int i = 0; i < TENSOR_MAX_RANK; i++) {
        Term *index = term_constant(terms, i);
        take_axis(terms, &record->tensor, i, &base->tensor,
                  term_choice(terms, term_eq(terms, index, first), second,
                              term_choice(terms, term_eq(terms, index, second), first, index)));
    }
    record->tensor.is_permuted |= term_is_true(base->tensor.is_contiguous);
    return finish(machine, record, false);
}

static Value permute(Machine *machine, const ApiCall *call)
{
    Terms *terms = machine->terms;
    Record *base = record_of(machine, call, 0), *record = record_view(machine, call->node, base);
    Tensor order = {0};
    tensor_read_shape(machine, api_argument(machine, call, 1), number(machine, call, 2), &order);
    state_assume(machine->world, term_eq(terms, order.rank, base->tensor.rank));
    record->tensor.rank = order.rank;
    for (int i = 0; i < TENSOR_MAX_RANK; i++)
        take_axis(terms, &record->tensor, i, &base->tensor, order.sizes.front[i]);
    record->tensor.is_permuted |= term_is_true(base->tensor.is_contiguous);
    return finish(machine, record, false);
}

static Term *clamped(Terms *terms, Term *index, Term *least, Term *size)
{
    if (index->range.low >= size->range.high)
        return size;
    return term_min(terms, term_max(terms, from_front(terms, index, size), least), size);
}

static Value slice(Machine *machine, const ApiCall *call)
{
    Terms *terms = machine->terms;
    Record *base = record_of(machine, call, 0), *record = record_view(machine, call->node, base);
    Tensor *view = &record->tensor;
    Term *axis = axis_of(machine, call, 1, base), *step = number(machine, call, 4);
    Term *size = axes_at(terms, &view->sizes, view->rank, number(machine, call, 1)),
         *stride = axes_at(terms, &view->strides, view->rank, number(machine, call, 1));
    Term *start = clamped(terms, number(machine, call, 2), terms->zero, size),
         *end = clamped(terms, number(machine, call, 3), start, size);
    state_assume(machine->world, term_lt(terms, terms->zero, step));
    Term *length = term_div(terms, term_add(terms, term_sub(terms, end, start), term_plus(terms, step, -1)), step);
    for (int i = 0; i < TENSOR_MAX_RANK; i++) {
        Term *is_cut = term_eq(terms, axis, term_constant(terms, i));
        view->sizes.front[i] = term_choice(terms, is_cut, length, view->sizes.front[i]);
        view->strides.front[i] = term_choice(terms, is_cut, term_mul(terms, stride, step), view->strides.front[i]);
    }
    record->offset = term_add(terms, record->offset, term_mul(terms, start, stride));
    view->count = axes_product(terms, &view->sizes, view->rank, 0);
    view->is_permuted = false;
    return finish(machine, record, term_is_false(axis) && step == terms->one);
}

static Value select_index(Machine *machine, const ApiCall *call)
{
    Terms *terms = machine->terms;
    Record *base = record_of(machine, call, 0), *record = record_view(machine, call->node, base);
    Tensor *view = &record->tensor;
    Term *axis = axis_of(machine, call, 1, base);
    Term *size = axes_at(terms, &view->sizes, view->rank, number(machine, call, 1)),
         *stride = axes_at(terms, &view->strides, view->rank, number(machine, call, 1));
    Term *index = from_front(terms, number(machine, call, 2), size);
    state_assume(machine->world, term_and(terms, term_le(terms, terms->zero, index), term_lt(terms, index, size)));
    for (int i = 0; i < TENSOR_MAX_RANK; i++)
        take_axis(terms, view, i, &base->tensor, term_plus(terms, term_le(terms, axis, term_constant(terms, i)), i));
    record->offset = term_add(terms, record->offset, term_mul(terms, index, stride));
    view->rank = term_plus(terms, view->rank, -1);
    view->count = axes_product(terms, &view->sizes, view->rank, 0);
    view->is_permuted = false;
    return finish(machine, record, term_is_false(axis));
}

static Value unsqueeze(Machine *machine, const ApiCall *call)
{
    Terms *terms = machine->terms;
    Record *base = record_of(machine, call, 0), *record = record_view(machine, call->node, base);
    Tensor *view = &record->tensor;
    view->rank = term_plus(terms, view->rank, 1);
    state_assume(machine->world, term_le(terms, view->rank, term_constant(terms, TENSOR_MAX_RANK)));
    Term *axis = from_front(terms, number(machine, call, 1), view->rank);
    for (int i = 0; i < TENSOR_MAX_RANK; i++) {
        Term *index = term_constant(terms, i), *is_new = term_eq(terms, index, axis);
        take_axis(terms, view, i, &base->tensor, term_sub(terms, index, term_lt(terms, axis, index)));
        Term *stride = term_choice(terms, term_lt(terms, index, base->tensor.rank),
                                   term_mul(terms, view->sizes.front[i], view->strides.front[i]), terms->one);
        view->strides.front[i] = term_choice(terms, is_new, stride, view->strides.front[i]);
        view->sizes.front[i] = term_choice(terms, is_new, terms->one, view->sizes.front[i]);
    }
    base->tensor.shape_origin->use.rank = true;
    return finish(machine, record, true);
}

const ApiModel api_tensor_views[] = {
    API_ROW_WITH("__cuvet_tensor_reshape", reshape, 0, WRITES_NOTHING),
    API_ROW_WITH("__cuvet_tensor_transpose", transpose, 0, WRITES_NOTHING),
    API_ROW_WITH("__cuvet_tensor_permute", permute, 0, WRITES_NOTHING),
    API_ROW_WITH("__cuvet_tensor_slice", slice, 0, WRITES_NOTHING),
    API_ROW_WITH("__cuvet_tensor_select", select_index, 0, WRITES_NOTHING),
    API_ROW_WITH("__cuvet_tensor_unsqueeze", unsqueeze, 0, WRITES_NOTHING),
    {0},
};
