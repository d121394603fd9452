// The intrinsics that ask about tensors and allocate them. models/intrinsics.h describes them.
#include "engine/api/tensor.h"
#include "engine/memory/memory.h"
#include "engine/memory/reach.h"
#include "engine/memory/state.h"

enum { RANK, COUNT_OF, ELEMENT_BYTES, TYPE, DEVICE, CONTIGUOUS, SIZE, STRIDE, DATA, SIZES, STRIDES };
// As in c10::MemoryFormat.
enum { FORMAT_CONTIGUOUS, FORMAT_PRESERVE };

static Term *number(Machine *machine, const ApiCall *call, size_t index)
{
    return api_argument(machine, call, index).bits;
}

static Term *unknown(Machine *machine, Wide most)
{
    return term_fresh(machine->terms, SYMBOL_UNKNOWN, (Interval){0, most}, "a tensor's layout");
}

static Value ask(Machine *machine, const ApiCall *call)
{
    Terms *terms = machine->terms;
    Record *record = record_of(machine, call, 0);
    Tensor *tensor = &record->tensor;
    const int64_t code = call->model->code;
    tensor->shape_origin->use.rank |= code == RANK;
    tensor->shape_origin->use.count |= code == COUNT_OF;
    tensor->layout_origin->use.names_layout |= code == CONTIGUOUS && !term_is_false(number(machine, call, 1));
    if (code == DATA)
        return record_data(machine, record);
    if (code == SIZES || code == STRIDES)
        return record_list(machine, record, code == STRIDES);
    if (code == SIZE || code == STRIDE) {
        Term *axis = number(machine, call, 1);
        record_use_axis(machine, record, axis, code == STRIDE);
        return value_of(terms, axes_at(terms, code == SIZE ? &tensor->sizes : &tensor->strides, tensor->rank, axis));
    }
    if (code == CONTIGUOUS)
        return value_of(terms,
                        term_choice(terms, number(machine, call, 1), tensor->is_channels_last, tensor->is_contiguous));
    Term *const answers[] = {[RANK] = tensor->rank,
                             [COUNT_OF] = tensor->count,
                             [ELEMENT_BYTES] = tensor->element_bytes,
                             [TYPE] = tensor->type,
                             [DEVICE] = tensor->device};
    return value_of(terms, answers[code]);
}

static void set_type(Machine *machine, Tensor *tensor, Term *type)
{
    tensor->type = type;
    for (size_t i = 0; i < machine->tensors.all.count; i++)
        if (machine->tensors.all.items[i]->type == type) {
            tensor->element_bytes = machine->tensors.all.items[i]->element_bytes;
            return;
        }
    tensor->element_bytes = tensor_type_bytes(machine->terms, type);
}

// The arguments from `first` on are the type, the device and whether it is pinned.
static void set_options(Machine *machine, const ApiCall *call, size_t first, Tensor *tensor)
{
    set_type(machine, tensor, number(machine, call, first));
    tensor->device = number(machine, call, first + 1);
    tensor->is_pinned = number(machine, call, first + 2);
}

void tensor_read_shape(Machine *machine, Value list, Term *rank, Tensor *out)
{
    Terms *terms = machine->terms;
    const Record *same = record_of_sizes(machine, list);
    if (same && same->tensor.rank == rank) {
        out->rank = rank;
        out->sizes = same->tensor.sizes;
        out->count = same->tensor.count;
        out->shape_origin = same->tensor.shape_origin;
        return;
    }
    out->rank = rank;
    out->shape_origin = NULL;
    for (int i = 0; i < TENSOR_MAX_RANK; i++)
        out->sizes.front[i] =
            i < rank->range.high
                ? memory_load(machine->world, value_offset(terms, list, (Wide)i * TYPE_LONG.size_bytes), TYPE_LONG).bits
                : terms->one;
    axes_complete(terms, &out->sizes, rank);
    out->count = axes_product(terms, &out->sizes, rank, 0);
    if (rank->range.high > TENSOR_MAX_RANK)
        out->count = term_choice(terms, term_le(terms, rank, term_constant(terms, TENSOR_MAX_RANK)), out->count,
                                 unknown(machine, TENSOR_MAX_COUNT));
}

// PyTorch throws for a negative size.
static Value allocate(Machine *machine, const ApiCall *call)
{
    Terms *terms = machine->terms;
    Tensor wanted = {0};
    tensor_read_shape(machine, api_argument(machine, call, 0), number(machine, call, 1), &wanted);
    set_options(machine, call, 2, &wanted);
    for (int i = 0; i < TENSOR_MAX_RANK && i < wanted.rank->range.low; i++)
        state_assume(machine->world, term_le(terms, terms->zero, wanted.sizes.front[i]));
    return record_handle(machine, record_allocate(machine, call->node, &wanted));
}

static void lose_layout(Machine *machine, Tensor *tensor, Term *unless)
{
    for (int i = 0; i < TENSOR_MAX_RANK; i++) {
        Term **const strides[] = {&tensor->strides.front[i], &tensor->strides.back[i]};
        for (size_t j = 0; j < COUNT(strides); j++)
            *strides[j] = term_choice(machine->terms, unless, *strides[j], unknown(machine, TENSOR_MAX_COUNT));
    }
}

static Value copy_in_format(Machine *machine, const ApiCall *call, const Tensor *like, Term *format)
{
    Terms *terms = machine->terms;
    Record *record = record_allocate(machine, call->node, like);
    Tensor *tensor = &record->tensor;
    if (format == term_constant(terms, FORMAT_PRESERVE)) {
        Term *is_contiguous = state_decide(machine->world, like->is_contiguous);
        if (like->is_permuted && !term_is_true(is_contiguous)) {
            tensor->is_permuted = true;
            tensor->is_contiguous = term_or(terms, is_contiguous, term_le(terms, like->rank, terms->one));
            tensor->is_channels_last = like->is_channels_last;
            tensor->layout_origin = like->layout_origin;
            lose_layout(machine, tensor, is_contiguous);
        }
    } else if (format != term_constant(terms, FORMAT_CONTIGUOUS)) {
        tensor->is_contiguous = unknown(machine, 1);
        tensor->is_channels_last = term_is_constant(format) ? terms->one : tensor->is_channels_last;
        lose_layout(machine, tensor, terms->zero);
    }
    return record_handle(machine, record);
}

static Value allocate_like(Machine *machine, const ApiCall *call)
{
    Tensor wanted = record_of(machine, call, 0)->tensor;
    set_options(machine, call, 1, &wanted);
    return copy_in_format(machine, call, &wanted, number(machine, call, 4));
}

// The result may be the tensor itself, so what was known of that one's elements is forgotten.
static Value make_contiguous(Machine *machine, const ApiCall *call)
{
    Record *record = record_of(machine, call, 0);
    Term *format = number(machine, call, 1);
    if (term_is_false(format) && term_is_true(state_decide(machine->world, record->tensor.is_contiguous)))
        return record_handle(machine, record);
    record->tensor.layout_origin->use.handles_any_layout |= term_is_false(format);
    memory_forget_reachable(machine->world, record_handle(machine, record), NULL, true);
    return copy_in_format(machine, call, &record->tensor, format);
}

static Value make_stale(Machine *machine, const ApiCall *call)
{
    record_of(machine, call, 0)->is_stale = true;
    return value_nothing(machine->terms);
}

static Value same_sizes(Machine *machine, const ApiCall *call)
{
    Terms *terms = machine->terms;
    Tensor a = {0}, b = {0};
    tensor_read_shape(machine, api_argument(machine, call, 0), number(machine, call, 1), &a);
    tensor_read_shape(machine, api_argument(machine, call, 2), number(machine, call, 3), &b);
    Term *same = term_and(terms, term_eq(terms, a.rank, b.rank), term_eq(terms, a.count, b.count));
    // Of two free tensors, the sizes past the rank mean nothing, and may as well agree too.
    const bool are_free = a.shape_origin && a.shape_origin->is_free && b.shape_origin && b.shape_origin->is_free;
    for (int i = 0; i < TENSOR_MAX_RANK; i++) {
        Term *index = term_constant(terms, i);
        Term *is_past =
            are_free ? terms->zero : term_or(terms, term_le(terms, a.rank, index), term_le(terms, b.rank, index));
        same = term_and(terms, same, term_or(terms, is_past, term_eq(terms, a.sizes.front[i], b.sizes.front[i])));
    }
    return value_of(terms, same);
}

const ApiModel api_tensor[] = {
    API_ROW_WITH("__cuvet_tensor_rank", ask, RANK, WRITES_NOTHING),
    API_ROW_WITH("__cuvet_tensor_count", ask, COUNT_OF, WRITES_NOTHING),
    API_ROW_WITH("__cuvet_tensor_element_bytes", ask, ELEMENT_BYTES, WRITES_NOTHING),
    API_ROW_WITH("__cuvet_tensor_type", ask, TYPE, WRITES_NOTHING),
    API_ROW_WITH("__cuvet_tensor_device", ask, DEVICE, WRITES_NOTHING),
    API_ROW_WITH("__cuvet_tensor_is_contiguous", ask, CONTIGUOUS, WRITES_NOTHING),
    API_ROW_WITH("__cuvet_tensor_size", ask, SIZE, WRITES_NOTHING),
    API_ROW_WITH("__cuvet_tensor_stride", ask, STRIDE, WRITES_NOTHING),
    API_ROW_WITH("__cuvet_tensor_data", ask, DATA, WRITES_NOTHING),
    API_ROW_WITH("__cuvet_tensor_sizes", ask, SIZES, WRITES_NOTHING),
    API_ROW_WITH("__cuvet_tensor_strides", ask, STRIDES, WRITES_NOTHING),
    API_ROW_WITH("__cuvet_tensor_new", allocate, 0, WRITES_NOTHING),
    API_ROW_WITH("__cuvet_tensor_like", allocate_like, 0, WRITES_NOTHING),
    API_ROW_WITH("__cuvet_tensor_contiguous", make_contiguous, 0, WRITES_NOTHING),
    API_ROW("__cuvet_tensor_forget", make_stale, 0),
    API_ROW_WITH("__cuvet_same_sizes", same_sizes, 0, WRITES_NOTHING),
    {0},
};
