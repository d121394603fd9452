// Asks the judge about a fault that may depend on the tensors which an entry is given.
//
// The user chooses every size that the function's checks accept. But a relation between two arguments that the function
// never mentions is its caller's duty, so for an access to leave a tensor by default, it must do so whatever the other
// arguments' sizes are, and whatever sizes of its own the kernel has not been told.
#include "checks/runner/pass.h"

// Below this no index wraps, so a fault that is not about a limit has a witness that is not about one either.
#define MODEST_COUNT ((Wide)1 << 30)
// Half-precision elements that fill 16 GiB.
#define DEFAULT_MOST_ELEMENTS ((Wide)1 << 33)

const Shapes *pass_shapes(Pass *pass, const Event *event, ShapesMode mode)
{
    Terms *terms = pass_terms(pass);
    // The checks of an optional tensor hold only where the kernel uses it.
    Term *path =
        event->on_device
            ? term_and(terms, event->launch->path,
                       term_without(terms, event->thread_path, event->launch->accepted, SYMBOL_INPUT | SYMBOL_OPEN))
            : event->path;
    Shapes *shapes = map_get(&pass->shapes[mode], path);
    if (!shapes) {
        shapes = ARENA_NEW(terms->arena, Shapes);
        *shapes = shapes_settle(pass->solver, &pass->trace->tensors, path, mode);
        map_put(terms->arena, &pass->shapes[mode], path, shapes);
    }
    return shapes;
}

bool pass_has_tensors(const Pass *pass)
{
    for (size_t i = 0; i < pass->trace->tensors.count; i++)
        if (pass->trace->tensors.items[i]->name)
            return true;
    return false;
}

Term *tensors_fit(Pass *pass, const Shapes *shapes, Wide most)
{
    Terms *terms = pass_terms(pass);
    Term *fit = shapes->facts;
    for (size_t i = 0; i < pass->trace->tensors.count; i++) {
        Term *count = shapes_apply(terms, shapes, pass->trace->tensors.items[i]->count);
        if (count->depends == SYMBOL_INPUT)
            fit = term_and(terms, fit, term_le(terms, count, term_constant(terms, most)));
    }
    return fit;
}

static Wide most_elements(const Pass *pass)
{
    return pass->options->max_tensor_elements ? pass->options->max_tensor_elements : DEFAULT_MOST_ELEMENTS;
}

static Term *ordinary_shapes(Pass *pass, const Shapes *shapes, FaultKind kind)
{
    Terms *terms = pass_terms(pass);
    const Wide ceiling = most_elements(pass);
    Term *ordinary = tensors_fit(
        pass, shapes, kind == FAULT_LIMIT || kind == FAULT_TABLE_LIMIT ? ceiling : wide_min(ceiling, MODEST_COUNT));
    for (size_t i = 0; i < shapes->tensors.count; i++)
        for (int axis = 0; axis < shapes->tensors.items[i].rank; axis++) {
            const Tensor *tensor = shapes->tensors.items[i].tensor;
            Term *size = shapes_apply(terms, shapes, tensor->sizes.front[axis]);
            // Rounding up a size just below 2^31 wraps in nearly every program, and nobody has such a tensor.
            const Interval usual = {axis || kind != FAULT_NO_WORK,
                                    size->range.high > TENSOR_MAX_SIZE ? ceiling : MODEST_COUNT};
            ordinary = term_and(terms, ordinary, term_within(terms, size, usual));
        }
    return ordinary;
}

// Nobody has billions of rows of a few elements each.
static Term *rows_are_usual(Terms *terms, Term *fault)
{
    enum { NARROWEST_ROW = 8 };
    TermList quotients = {0};
    Term *usual = terms->one;
    term_collect(terms, fault, TERM_DIV, SYMBOL_INPUT, &quotients);
    for (size_t i = 0; i < quotients.count; i++) {
        Term *rows = quotients.items[i], *width = rows->operands[1];
        if (rows->depends == SYMBOL_INPUT && !term_is_constant(width))
            usual = term_and(terms, usual,
                             term_or(terms, term_le(terms, term_constant(terms, NARROWEST_ROW), width),
                                     term_le(terms, rows, term_constant(terms, MODEST_COUNT))));
    }
    return usual;
}

static bool is_read(const Settled *owner, const Term *symbol)
{
    const TensorUse *use = &owner->tensor->use;
    for (int i = 0; i < owner->rank; i++)
        if (owner->tensor->sizes.front[i] == symbol && (use->front >> i & 1 || use->back >> (owner->rank - 1 - i) & 1))
            return true;
    return use->count;
}

// Whether a check compares the size with one of the others.
static bool is_compared(Terms *terms, Term *checks, Term *symbol, const TermList *others)
{
    for (size_t i = 0; i < term_conjunct_count(checks); i++) {
        Term *check = term_conjunct(checks, i);
        if ((check->kind != TERM_AT_MOST_ZERO && check->kind != TERM_IS_ZERO) || !term_mentions(terms, check, symbol))
            continue;
        for (size_t j = 0; j < others->count; j++)
            if (others->items[j] != symbol && term_mentions(terms, check, others->items[j]))
                return true;
    }
    return false;
}

static bool has_owner(const Shapes *shapes, const TermList *symbols, const Settled *owner)
{
    for (size_t i = 0; i < symbols->count; i++)
        if (shapes_owner(shapes, symbols->items[i]) == owner)
            return true;
    return false;
}

// Appends the sizes that the caller has to get right for an access to stay in its object.
static void find_duties(Pass *pass, const Event *event, const Shapes *shapes, TermList *duties)
{
    Terms *terms = pass_terms(pass);
    Term *checks = shapes_apply(terms, shapes, event->on_device ? event->launch->path : event->path);
    Term *const parts[] = {event->region.offset, event->region.bytes,
                           event->on_device ? term_and(terms, event->thread_path, event->launch->in_grid) : terms->one};
    TermList driving = {0}, own = {0};
    for (size_t i = 0; i < COUNT(parts); i++)
        term_collect(terms, shapes_apply(terms, shapes, parts[i]), TERM_SYMBOL, SYMBOL_INPUT, &driving);
    const TermList extent = term_symbols(terms, shapes_apply(terms, shapes, event->region.object->size), SYMBOL_INPUT);
    bool has_size = false;
    for (size_t i = 0; i < extent.count; i++) {
        Term *symbol = extent.items[i];
        const Settled *owner = shapes_owner(shapes, symbol);
        bool is_alone = owner && has_owner(shapes, &driving, owner) && is_read(owner, symbol);
        for (size_t j = 0; j < driving.count && is_alone; j++)
            is_alone = !shapes_owner(shapes, driving.items[j]) || shapes_owner(shapes, driving.items[j]) == owner;
        has_size |= owner != NULL;
        if (owner && (is_alone || term_list_has(&driving, symbol) || is_compared(terms, checks, symbol, &driving)))
            LIST_PUSH(terms->arena, own, symbol);
        else if (owner)
            LIST_PUSH(terms->arena, *duties, symbol);
    }
    for (size_t i = 0; i < driving.count && has_size; i++) {
        const Settled *owner = shapes_owner(shapes, driving.items[i]);
        if (owner && !has_owner(shapes, &own, owner) && !is_compared(terms, checks, driving.items[i], &own))
            LIST_PUSH(terms->arena, *duties, driving.items[i]);
    }
}

static Term *left_to_caller(Pass *pass, Term *symbol)
{
    Terms *terms = pass_terms(pass);
    Term *open = map_get(&pass->duties, symbol);
    if (!open) {
        open = term_variable(terms, SYMBOL_OPEN, (Interval){1, symbol->range.high}, symbol->symbol->name);
        map_put(terms->arena, &pass->duties, symbol, open);
    }
    return open;
}

// A tensor whose type nothing checks is taken to have the elements that the kernel uses it for, unless those are bytes.
static Bindings leave_to_caller(Pass *pass, const Event *event, const Shapes *shapes, bool is_about_extent)
{
    Terms *terms = pass_terms(pass);
    TermList duties = {0};
    Bindings bindings = {0};
    if (is_about_extent)
        find_duties(pass, event, shapes, &duties);
    for (size_t i = 0; i < shapes->loose.count; i++)
        if (shapes_apply(terms, shapes, shapes->loose.items[i]) == shapes->loose.items[i])
            LIST_PUSH(terms->arena, duties, shapes->loose.items[i]);
    for (size_t i = 0; i < shapes->tensors.count; i++) {
        Term *bytes = shapes_apply(terms, shapes, shapes->tensors.items[i].tensor->element_bytes);
        Term *used = event->region.bytes;
        if (bytes->kind != TERM_SYMBOL)
            continue;
        if (is_about_extent && event->kind == EVENT_ACCESS && term_is_constant(used) && used->constant > 1 &&
            term_mentions(terms, event->region.object->size, bytes))
            LIST_PUSH(terms->arena, bindings, (Binding){bytes, used});
        else
            LIST_PUSH(terms->arena, duties, bytes);
    }
    for (size_t i = 0; i < duties.count; i++)
        LIST_PUSH(terms->arena, bindings, (Binding){duties.items[i], left_to_caller(pass, duties.items[i])});
    return bindings;
}

// The user may leave an optional tensor out. Where another argument decides whether the kernel uses it, it is the
// caller's duty that the two agree.
static void leave_absence_to_user(Terms *terms, const Event *event, Term *fault, Bindings *bindings)
{
    const TermList flags = term_symbols(terms, fault, SYMBOL_OPEN);
    const TermList tested = term_symbols(terms, event->on_device ? event->thread_path : event->path, SYMBOL_OPEN);
    for (size_t i = 0; i < tested.count; i++)
        if (!term_list_has(&flags, tested.items[i]))
            return;
    for (size_t i = 0; i < flags.count; i++) {
        if (!interval_within(flags.items[i]->range, (Interval){0, 1}))
            continue;
        Term *chosen = term_variable(terms, SYMBOL_INPUT, flags.items[i]->range, "whether an argument is given");
        chosen->symbol->ordinary = &tensor_sizes;
        LIST_PUSH(terms->arena, *bindings, (Binding){flags.items[i], chosen});
    }
}

static bool is_number_argument(const Pass *pass, const Term *symbol)
{
    const IrFunction *entry = pass->trace->entry;
    for (size_t i = 0; i < entry->parameter_count && !symbol->count && symbol->range.high > 1; i++)
        if (symbol->symbol->name && entry->slots[i].name == symbol->symbol->name)
            return !entry->slots[i].by_address && entry->slots[i].type.kind != IR_POINTER;
    return false;
}

// A head's size or a group's is a tensor's dimension that came as a number. Kept modest, it wraps an index only
// together with a large tensor.
static void leave_numbers_to_user(Pass *pass, Term *fault, Bindings *bindings)
{
    static const Ordinary modest = {.unchecked = {16, 1024}, .checked = {1, 1024}, .reaches_limits = true};
    Terms *terms = pass_terms(pass);
    const TermList open = term_symbols(terms, fault, SYMBOL_OPEN);
    for (size_t i = 0; i < open.count; i++) {
        if (!is_number_argument(pass, open.items[i]))
            continue;
        Term *chosen = term_variable(terms, SYMBOL_INPUT, open.items[i]->range, open.items[i]->symbol->name);
        chosen->symbol->ordinary = &modest;
        LIST_PUSH(terms->arena, *bindings, (Binding){open.items[i], chosen});
    }
}

// The elements of the tensor whose index wraps; NULL for any other fault.
static Term *count_under_wrapped_index(const Event *event, FaultKind kind)
{
    const Object *object = event->region.object;
    return (kind == FAULT_LIMIT || kind == FAULT_TABLE_LIMIT) && event->kind == EVENT_ACCESS && object && object->tensor
               ? object->tensor->count
               : NULL;
}

static void add_values(Terms *terms, Witness *witness, const Bindings *bindings)
{
    for (size_t i = 0; i < bindings->count; i++) {
        Term *value = term_constant(terms, witness_value(terms, witness, bindings->items[i].to));
        LIST_PUSH(terms->arena, witness->values, (Binding){bindings->items[i].from, value});
    }
}

static bool is_about_buffer(FaultKind kind)
{
    return kind == FAULT_BUFFER_BOUNDS || kind == FAULT_FAR_BOUNDS;
}

static Witness ask_with(Pass *pass, const Event *event, Query query, ShapesMode mode)
{
    Terms *terms = pass_terms(pass);
    const bool leaves_buffer = is_about_buffer(query.kind);
    const bool is_about_extent = query.size && (leaves_buffer || query.kind == FAULT_ARRAY_BOUNDS);
    const Shapes *shapes = pass_shapes(pass, event, mode);
    const Settled *accessed = event->region.object ? shapes_find(shapes, event->region.object->tensor) : NULL;
    if (leaves_buffer && accessed && accessed->is_strided)
        return (Witness){.outcome = OUTCOME_UNDECIDED};
    const bool is_chosen = query.fault->depends & SYMBOL_INPUT;
    Term *ordinary = ordinary_shapes(pass, shapes, query.kind);
    Bindings duties = leave_to_caller(pass, event, shapes, is_about_extent);
    if (query.kind == FAULT_LIMIT && !query.seeks_latent)
        ordinary = term_and(terms, ordinary, rows_are_usual(terms, query.fault));
    if (query.kind == FAULT_NULL)
        leave_absence_to_user(terms, event, query.fault, &duties);
    Term *count = count_under_wrapped_index(event, query.kind);
    if (count && query.fault->depends & SYMBOL_OPEN && !query.seeks_latent) {
        leave_numbers_to_user(pass, query.fault, &duties);
        ordinary = term_and(terms, ordinary, term_le(terms, count, term_constant(terms, most_elements(pass))));
    }
    query.path = term_and(terms, query.path, ordinary);
    query.host_path = term_and(terms, query.host_path, ordinary);
    Term **const places[] = {&query.fault, &query.path,   &query.host_path,    &query.earlier_path,
                             &query.size,  &query.amount, &query.block_threads};
    for (size_t i = 0; i < COUNT(places); i++)
        *places[i] = *places[i] ? shapes_apply(terms, shapes, *places[i]) : NULL;
    term_substitute_each(terms, places, COUNT(places), duties.items, duties.count);
    Witness witness = judge_ask(pass->solver, &query);
    if (witness.outcome < OUTCOME_LATENT)
        return witness;
    witness.outcome = witness.outcome == OUTCOME_CERTAIN && is_chosen ? OUTCOME_POSSIBLE : witness.outcome;
    add_values(terms, &witness, &duties);
    add_values(terms, &witness, &shapes->bindings);
    return witness;
}

// Whether a tensor could be larger, or have larger strides, with one more dimension.
static bool gains_by_depth(Pass *pass, const Event *event)
{
    const Shapes *shapes = pass_shapes(pass, event, SHAPES_PLAIN);
    for (size_t i = 0; i < shapes->tensors.count; i++) {
        const Settled *settled = &shapes->tensors.items[i];
        if (settled->rank_is_assumed &&
            (settled->tensor->use.strides ||
             (settled->rank == 1 && term_mentions(pass_terms(pass), event->path, settled->tensor->sizes.front[0]))))
            return true;
    }
    return false;
}

Witness tensors_ask(Pass *pass, const Event *event, Query query)
{
    if (solver_refutes_at_a_glance(pass->solver, query.path, query.fault))
        return (Witness){.outcome = OUTCOME_IMPOSSIBLE};
    const Witness witness = ask_with(pass, event, query,
                                     query.kind == FAULT_LAYOUT    ? SHAPES_ANY_LAYOUT
                                     : is_about_buffer(query.kind) ? SHAPES_ROOMY
                                                                   : SHAPES_PLAIN);
    return witness.outcome < OUTCOME_LATENT && (query.kind == FAULT_LIMIT || query.kind == FAULT_TABLE_LIMIT) &&
                   gains_by_depth(pass, event)
               ? ask_with(pass, event, query, SHAPES_DEEP)
               : witness;
}

static bool bears_on(Terms *terms, const Tensor *tensor, Term *term)
{
    for (size_t i = 0; i < TENSOR_MAX_RANK; i++)
        if (term_mentions(terms, term, tensor->sizes.front[i]) || term_mentions(terms, term, tensor->sizes.back[i]) ||
            term_mentions(terms, term, tensor->strides.front[i]) || term_mentions(terms, term, tensor->strides.back[i]))
            return true;
    return term_mentions(terms, term, tensor->count) ||
           term_mentions(terms, term, term_symbols(terms, tensor->is_contiguous, SYMBOL_ANY).items[0]);
}

bool tensor_bears_on(Pass *pass, const Tensor *tensor, const Event *event, Term *fault)
{
    Terms *terms = pass_terms(pass);
    return bears_on(terms, tensor, fault) ||
           (event->on_device && bears_on(terms, tensor, term_and(terms, event->thread_path, event->launch->in_grid)));
}

// The dimensions that the function neither reads nor rules out are left open.
static const char *describe_tensor(Pass *pass, const Event *event, const Tensor *tensor)
{
    const Settled *settled = shapes_find(pass_shapes(pass, event, SHAPES_PLAIN), tensor);
    const bool is_open = settled && settled->rank_is_assumed && tensor->use.front_count && !tensor->use.back_count &&
                         !tensor->use.count && !tensor->use.rank && !tensor->use.strides;
    const int64_t rank = is_open ? tensor->use.front_count : witness_int(pass, pass->witness, tensor->rank);
    const char *text = "";
    for (int64_t i = 0; i < rank && i < TENSOR_MAX_RANK; i++)
        text = pass_format(pass, "%s%s%" PRId64, text, i ? ", " : "",
                           witness_int(pass, pass->witness, tensor->sizes.front[i]));
    return pass_format(pass, "(%s%s)", text, is_open ? ", ..." : rank == 1 ? "," : "");
}

void tensors_record(Pass *pass, const Event *event)
{
    const char *text = "";
    for (size_t i = 0; i < pass->trace->tensors.count; i++) {
        const Tensor *tensor = pass->trace->tensors.items[i];
        if (tensor->name && tensor_bears_on(pass, tensor, event, pass->fault))
            text = pass_format(pass, "%s%s%s of shape %s", text, *text ? " and " : "", tensor->name,
                               describe_tensor(pass, event, tensor));
    }
    if (!*text)
        return;
    pass->finding->message = arena_format(&pass->out->arena, "%s, for %s", pass->finding->message, text);
    pass_fact_text(pass, "tensors", text);
}
