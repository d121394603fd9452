#include "engine/api/tensor.h"

#include "engine/memory/content.h"
#include "engine/memory/memory.h"
#include "engine/memory/state.h"

#include <string.h>

enum { LAST_TYPE = 63, FLOAT_TYPE = 6, WIDEST_ELEMENT_BYTES = 16, TYPICAL_SIZE = 2 };

// The memory of a tensor and its views. Its object is made when its address is first taken, as the checks before that
// tell which device it is on.
typedef struct Buffer {
    const Tensor *owner;
    Object *anchor; // links the handles to the objects
    Object *objects[SPACE_UNKNOWN];
} Buffer;

static Object *constant_object(Machine *machine, Wide bytes)
{
    Object *object = object_new(machine->world, SPACE_HOST, term_constant(machine->terms, bytes), (Site){0});
    object->storage->is_const = object->storage->is_ancient = true;
    return object;
}

static void link_to(Machine *machine, Object *holder, const Object *target)
{
    object_link(machine->world, holder, INTERVAL_ALL, value_address(machine->terms, target));
}

static void attach(Machine *machine, Record *record, Object *handle)
{
    record->handle = handle;
    map_put(machine->arena, &machine->tensors.records, handle, record);
    if (record->buffer)
        link_to(machine, handle, record->buffer->anchor);
}

static Record *new_record(Machine *machine)
{
    Record *record = ARENA_NEW(machine->arena, Record);
    Tensor *tensor = &record->tensor;
    tensor->buffer_origin = tensor->shape_origin = tensor->layout_origin = tensor;
    record->offset = machine->terms->zero;
    record->buffer = ARENA_NEW(machine->arena, Buffer);
    *record->buffer = (Buffer){.owner = tensor, .anchor = constant_object(machine, 1)};
    LIST_PUSH(machine->arena, machine->tensors.all, tensor);
    return record;
}

// The parameter of the entry that a handle was loaded from, or NULL.
static const char *argument_name(const Machine *machine, const Object *handle)
{
    const Term *loaded = handle ? handle->storage->behind : NULL;
    if (!loaded || loaded->kind != TERM_SYMBOL || loaded->count != 2 || loaded->symbol->may_alias ||
        !term_is_false(loaded->operands[0]) || loaded->operands[1]->kind != TERM_SYMBOL)
        return NULL;
    const IrFunction *entry = machine->entry->function;
    const char *name = loaded->operands[1]->symbol->name;
    for (size_t i = 0; i < entry->parameter_count; i++)
        if (name && entry->slots[i].name == name && strcmp(name, "this") != 0)
            return name;
    return NULL;
}

// Any other free tensor is a function of its handle, which may differ from one round of a loop to the next.
static Term *property(Machine *machine, const Record *record, const char *what, Interval range, int64_t typical)
{
    const char *name = record->tensor.name;
    Term *behind = record->handle->storage->behind;
    if (!name && !behind)
        return term_fresh(machine->terms, SYMBOL_UNKNOWN, range, "the shape of a tensor that is not followed");
    Symbol *symbol = symbol_new(machine->terms, name ? SYMBOL_INPUT : SYMBOL_UNKNOWN, range,
                                name ? arena_format(machine->arena, "%s.%s", name, what)
                                     : "the shape of a tensor that is not followed");
    symbol->ordinary = &tensor_sizes;
    symbol->typical = typical;
    Term *term = term_apply(machine->terms, symbol, &behind, !name && behind->depends & SYMBOL_ITERATION);
    if (name)
        map_put(machine->arena, &machine->names, term,
                arena_copy(machine->arena, &(Name){symbol->name, 0}, sizeof(Name)));
    return term;
}

static Axes free_axes(Machine *machine, const Record *record, const char *what, Wide most)
{
    Axes axes;
    for (int i = -TENSOR_MAX_RANK; i < TENSOR_MAX_RANK; i++)
        *(i < 0 ? &axes.back[-1 - i] : &axes.front[i]) = property(
            machine, record, arena_format(machine->arena, "%s(%d)", what, i), (Interval){0, most}, TYPICAL_SIZE);
    return axes;
}

static Record *free_record(Machine *machine, Object *handle)
{
    Terms *terms = machine->terms;
    const Interval flag = {0, 1};
    Record *record = new_record(machine);
    Tensor *tensor = &record->tensor;
    tensor->name = argument_name(machine, handle);
    tensor->is_free = tensor->is_permuted = true;
    attach(machine, record, handle ? handle : constant_object(machine, 1));
    for (size_t i = 0; i < machine->entry->function->parameter_count; i++)
        if (tensor->name && machine->entry->function->slots[i].name == tensor->name)
            tensor->made.at = machine->entry->function->slots[i].at;
    tensor->rank = property(machine, record, "dim()", (Interval){0, TENSOR_MAX_RANK}, 1);
    tensor->count = property(machine, record, "numel()", (Interval){0, TENSOR_MAX_COUNT}, TYPICAL_SIZE);
    tensor->sizes = free_axes(machine, record, "size", TENSOR_MAX_SIZE);
    tensor->strides = free_axes(machine, record, "stride", TENSOR_MAX_COUNT);
    tensor->is_contiguous = term_truth(terms, property(machine, record, "is_contiguous()", flag, 1));
    tensor->is_channels_last = term_truth(terms, property(machine, record, "is_contiguous(ChannelsLast)", flag, 0));
    tensor->type = property(machine, record, "scalar_type()", (Interval){0, LAST_TYPE}, FLOAT_TYPE);
    tensor->element_bytes = property(machine, record, "element_size()", (Interval){1, WIDEST_ELEMENT_BYTES}, 4);
    tensor->device = property(machine, record, "is_cuda()", flag, TENSOR_ON_GPU);
    tensor->is_pinned = term_truth(terms, property(machine, record, "is_pinned()", flag, 0));
    return record;
}

static Record *either(Machine *machine, Term *condition, Record *then, Record *otherwise)
{
    Record *record = ARENA_NEW(machine->arena, Record);
    *record = (Record){then->tensor, .then = then, .otherwise = otherwise, .condition = condition};
    record->offset = machine->terms->zero;
    Tensor *a = &record->tensor, *b = &otherwise->tensor;
    a->is_free = false;
    a->is_permuted &= b->is_permuted;
    Term **const pairs[][2] = {{&a->rank, &b->rank},
                               {&a->count, &b->count},
                               {&a->is_contiguous, &b->is_contiguous},
                               {&a->is_channels_last, &b->is_channels_last},
                               {&a->type, &b->type},
                               {&a->element_bytes, &b->element_bytes},
                               {&a->device, &b->device},
                               {&a->is_pinned, &b->is_pinned}};
    for (size_t i = 0; i < COUNT(pairs); i++)
        *pairs[i][0] = term_choice(machine->terms, condition, *pairs[i][0], *pairs[i][1]);
    Term **const lists[][2] = {{a->sizes.front, b->sizes.front},
                               {a->sizes.back, b->sizes.back},
                               {a->strides.front, b->strides.front},
                               {a->strides.back, b->strides.back}};
    for (size_t i = 0; i < COUNT(lists); i++)
        for (size_t j = 0; j < TENSOR_MAX_RANK; j++)
            lists[i][0][j] = term_choice(machine->terms, condition, lists[i][0][j], lists[i][1][j]);
    attach(machine, record, constant_object(machine, 1));
    link_to(machine, record->handle, then->handle);
    link_to(machine, record->handle, otherwise->handle);
    return record;
}

Record *record_of(Machine *machine, const ApiCall *call, size_t index)
{
    World *world = machine->world;
    const Value address = api_argument(machine, call, index);
    Object *holder = pointer_object(world, address);
    Value handle = memory_load(world, address, TYPE_POINTER);
    handle.object = state_narrow(world, handle.object);
    Targets targets;
    pointer_targets(world, handle, &targets);
    Record *record = NULL;
    for (size_t i = targets.count; i--;) {
        Object *object = targets.items[i].object;
        Term *when = state_decide(world, targets.items[i].when);
        // An undefined tensor has nothing to ask about.
        if (!object || term_is_false(when))
            continue;
        Record *one = map_get(&machine->tensors.records, object);
        one = !one ? free_record(machine, object) : one->is_stale ? free_record(machine, NULL) : one;
        record = record && !term_is_true(when) ? either(machine, when, one, record) : one;
    }
    // No store has told memory that an entry's parameter holds a handle.
    if (record && holder && holder->storage->behind && !holder->storage->links.count)
        link_to(machine, holder, record->handle);
    return record ? record : free_record(machine, NULL);
}

Record *record_allocate(Machine *machine, const IrNode *node, const Tensor *like)
{
    Terms *terms = machine->terms;
    Record *record = new_record(machine);
    Tensor *tensor = &record->tensor;
    *tensor = (Tensor){.made = machine_site(machine, node),
                       .rank = like->rank,
                       .count = like->count,
                       .sizes = like->sizes,
                       .strides = axes_contiguous_strides(terms, &like->sizes, like->rank),
                       .is_contiguous = terms->one,
                       .is_channels_last = term_fresh(terms, SYMBOL_UNKNOWN, (Interval){0, 1}, "a tensor's layout"),
                       .type = like->type,
                       .element_bytes = like->element_bytes,
                       .device = like->device,
                       .is_pinned = like->is_pinned,
                       .shape_origin = like->shape_origin ? like->shape_origin : tensor,
                       .layout_origin = tensor,
                       .buffer_origin = tensor};
    attach(machine, record, constant_object(machine, 1));
    return record;
}

Record *record_view(Machine *machine, const IrNode *node, const Record *base)
{
    Record *record = arena_copy(machine->arena, base, sizeof *base);
    Tensor *tensor = &record->tensor;
    record->lists[0] = record->lists[1] = NULL;
    tensor->name = NULL;
    tensor->made = machine_site(machine, node);
    tensor->is_free = false;
    tensor->use = (TensorUse){0};
    attach(machine, record, constant_object(machine, 1));
    link_to(machine, record->handle, base->handle);
    return record;
}

Value record_handle(Machine *machine, const Record *record)
{
    return value_address(machine->terms, record->handle);
}

// Where no check has told the device, both sides may use the memory, so neither is blamed.
static Space space_of(Machine *machine, const Buffer *buffer)
{
    Terms *terms = machine->terms;
    Term *on_gpu = term_eq(terms, buffer->owner->device, term_constant(terms, TENSOR_ON_GPU));
    if (buffer->objects[SPACE_MANAGED])
        return SPACE_MANAGED;
    if (machine_proves(machine, on_gpu))
        return SPACE_GLOBAL;
    if (!machine_proves(machine, term_not(terms, on_gpu)))
        return SPACE_MANAGED;
    return term_is_false(buffer->owner->is_pinned) ? SPACE_HOST : SPACE_PINNED;
}

static Object *object_of(Machine *machine, Buffer *buffer)
{
    const Tensor *owner = buffer->owner;
    const Space space = space_of(machine, buffer);
    Object *object = buffer->objects[space];
    if (object)
        return object;
    const bool has_size = !owner->is_free || owner->name;
    object = buffer->objects[space] =
        object_new(machine->world, space,
                   has_size ? term_mul(machine->terms, owner->count, owner->element_bytes) : NULL, owner->made);
    object->name = owner->name;
    object->tensor = owner;
    object->storage->is_ancient = true;
    link_to(machine, buffer->anchor, object);
    return object;
}

Value record_data(Machine *machine, Record *record)
{
    Terms *terms = machine->terms;
    Value data = record->buffer ? value_address(terms, object_of(machine, record->buffer))
                                : value_choice(terms, record->condition, record_data(machine, record->then),
                                               record_data(machine, record->otherwise));
    data.bits = term_add(terms, data.bits, term_mul(terms, record->offset, record->tensor.element_bytes));
    value_mark(terms, &data)->tensor = &record->tensor;
    return data;
}

Value record_list(Machine *machine, Record *record, bool strides)
{
    World *world = machine->world;
    if (!record->lists[strides]) {
        const Axes *axes = strides ? &record->tensor.strides : &record->tensor.sizes;
        Object *list = record->lists[strides] = constant_object(machine, (Wide)TENSOR_MAX_RANK * TYPE_LONG.size_bytes);
        Content *content = content_zero(world);
        for (int i = 0; i < TENSOR_MAX_RANK; i++)
            content = content_store(world, content, term_constant(machine->terms, (Wide)i * TYPE_LONG.size_bytes),
                                    TYPE_LONG, value_of(machine->terms, axes->front[i]));
        content_start(world, list, content);
        map_put(machine->arena, &machine->tensors.lists, list, record);
    }
    return value_address(machine->terms, record->lists[strides]);
}

Record *record_of_sizes(Machine *machine, Value list)
{
    const Object *object = pointer_object(machine->world, list);
    Record *record = object ? map_get(&machine->tensors.lists, object) : NULL;
    return record && record->lists[0] == object && term_is_false(list.bits) ? record : NULL;
}

void record_use_axis(Machine *machine, Record *record, Term *axis, bool stride)
{
    Terms *terms = machine->terms;
    Term *rank = record->tensor.rank;
    if (!term_is_constant(axis) && term_is_constant(term_sub(terms, axis, rank)))
        axis = term_sub(terms, axis, rank);
    state_assume(machine->world,
                 term_and(terms, term_lt(terms, axis, rank), term_le(terms, term_times(terms, rank, -1), axis)));
    record->tensor.use.strides |= stride;
    record->tensor.layout_origin->use.strides |= stride;
    TensorUse *use = &record->tensor.shape_origin->use;
    if (!term_is_constant(axis) || wide_abs(axis->constant) >= TENSOR_MAX_RANK) {
        use->count = use->rank = true;
        return;
    }
    const bool is_back = axis->constant < 0;
    const int index = (int)(is_back ? -1 - axis->constant : axis->constant);
    int *count = is_back ? &use->back_count : &use->front_count;
    *count = index < *count ? *count : index + 1;
    *(is_back ? &use->back : &use->front) |= (unsigned)!stride << index;
}

Value tensor_listed(Machine *machine, Value pointer, Value value)
{
    Terms *terms = machine->terms;
    const Object *list = pointer_object(machine->world, pointer);
    Record *record = list ? map_get(&machine->tensors.lists, list) : NULL;
    if (!record)
        return value;
    const bool stride = list == record->lists[1];
    Term *axis = term_div(terms, pointer.bits, term_constant(terms, TYPE_LONG.size_bytes));
    // An index of size() - 1 has been through size_t.
    if (axis->kind == TERM_WRAP)
        axis = axis->operands[0];
    record_use_axis(machine, record, axis, stride);
    return value_of(
        terms, axes_at(terms, stride ? &record->tensor.strides : &record->tensor.sizes, record->tensor.rank, axis));
}
