#include "engine/memory/content.h"

#include "engine/memory/log.h"
#include "engine/memory/object.h"
#include "engine/term/real.h"
#include "engine/term/walk.h"
#include "engine/trace/value.h"

// How many writes one load looks at: at a fixed place, and in the form of conditions that cannot be decided.
enum { MAX_FIXED_STEPS = 8192, MAX_OPEN_STEPS = 96, MAX_REPEATED_WRITES = 64, FEWEST_TABLE_STORES = 32 };

static Content *add(World *world, Content content)
{
    if (!content.integer_kind)
        content.integer_kind = SYMBOL_UNKNOWN;
    const Wide stores = (content.kind == STORE) + (content.before ? (Wide)content.before->stores : 0) +
                        (content.kind == COPY ? (Wide)content.source->stores : 0);
    content.stores = (uint32_t)wide_min(stores, INT32_MAX);
    return scratch_copy(&world->scratch, &content, sizeof content);
}

void content_start(World *world, Object *object, Content *content)
{
    if (content->before || content->kind == COPY || content->kind == REPEAT ||
        (content->kind == UNKNOWN && content->earlier))
        scratch_keep(&world->scratch);
    object->storage->initial = arena_copy(world->arena, content, sizeof *content);
}

static Term **copy_terms(World *world, Term *const *items, size_t count)
{
    return count ? (Term **)arena_copy(world->arena, (const void *)items, count * sizeof(Term *)) : NULL;
}

Content *content_zero(World *world)
{
    return content_fill(world, NULL, world->terms->zero, NULL, world->terms->zero);
}

Content *content_unset(World *world, const Object *variable)
{
    return add(world, (Content){.kind = UNSET, .variable = variable, .integer_kind = SYMBOL_DATA});
}

static bool holds_parameters(const Object *object)
{
    return object->space == SPACE_HOST || object->space == SPACE_CONSTANT || object->space == SPACE_UNKNOWN;
}

Content *content_initial(World *world, const Object *object)
{
    return add(world, (Content){.kind = UNKNOWN,
                                .integer_kind = SYMBOL_DATA,
                                .is_parameter = holds_parameters(object),
                                .holder = object});
}

Content *content_named(World *world, const char *why)
{
    return add(world, (Content){.kind = UNKNOWN, .integer_kind = SYMBOL_OPEN, .why = why});
}

Content *content_behind(World *world, Term *pointer)
{
    return add(world, (Content){.kind = UNKNOWN,
                                .integer_kind = SYMBOL_DATA,
                                .is_parameter = true,
                                .origin = pointer->kind == TERM_SYMBOL ? pointer->symbol->origin : NULL,
                                .may_alias = pointer->kind == TERM_SYMBOL && pointer->symbol->may_alias,
                                .operands = copy_terms(world, &pointer, 1),
                                .operand_count = 1});
}

Content *content_forget(World *world, const Object *object, Content *before, Interval bytes)
{
    const bool is_own = world->sharing && object_is_private(world, object);
    const bool is_whole = bytes.low <= 0 && bytes.high >= (object->size ? object->size->range.high - 1 : INT64_MAX);
    const TermList of_block = object->space == SPACE_SHARED ? world_block_context(world) : world->iterations;
    const TermList *operands = is_own ? &world->terms->context : &of_block;
    bytes = (Interval){wide_max(bytes.low, INT64_MIN), wide_min(bytes.high, INT64_MAX)};
    return add(world, (Content){.kind = UNKNOWN,
                                .before = is_whole ? NULL : before,
                                .offset = term_constant(world->terms, bytes.low),
                                .bytes = term_constant(world->terms, bytes.high - bytes.low + 1),
                                .integer_kind = is_own ? SYMBOL_UNKNOWN : SYMBOL_DATA,
                                .may_alias = true,
                                .origin = world->terms->cause,
                                .holder = object,
                                .is_parameter = !world->sharing && holds_parameters(object),
                                .operands = copy_terms(world, operands->items, operands->count),
                                .operand_count = operands->count});
}

void content_recall(Content *forgotten, Content *earlier)
{
    const bool was_never_read = earlier->kind == UNKNOWN && earlier->earlier && !earlier->before && !earlier->data;
    forgotten->earlier = was_never_read ? earlier->earlier : earlier;
}

Content *content_stripe(Content *forgotten, Content *before, Stripe stripe)
{
    if (stripe.period <= INT32_MAX) {
        forgotten->before = before;
        forgotten->period = (int32_t)stripe.period;
        forgotten->first = (int32_t)stripe.phase.low;
        forgotten->last = (int32_t)stripe.phase.high;
    }
    return forgotten;
}

Wide content_last_store_bytes(const Content *content)
{
    return content->kind == STORE ? content->type.size_bytes : 0;
}

Content *content_store(World *world, Content *before, Term *offset, IrType type, Value value)
{
    if (before && before->kind == STORE && before->offset == offset && before->type.size_bytes == type.size_bytes)
        before = before->before;
    return add(world, (Content){.kind = STORE, .before = before, .offset = offset, .type = type, .value = value});
}

Content *content_fill(World *world, Content *before, Term *offset, Term *bytes, Term *byte)
{
    return add(world, (Content){.kind = FILL, .before = before, .offset = offset, .bytes = bytes, .term = byte});
}

Content *content_copy(World *world, Content *before, Term *offset, Term *bytes, Content *source, Term *source_offset)
{
    return add(
        world,
        (Content){
            .kind = COPY, .before = before, .offset = offset, .bytes = bytes, .source = source, .term = source_offset});
}

Content *content_map(World *world, Content *before, Term *offset, Term *is_there, IrType type, Term *value)
{
    return add(world, (Content){.kind = MAP,
                                .before = before,
                                .offset = offset,
                                .bytes = is_there,
                                .type = type,
                                .value = value_of(world->terms, value)});
}

Content *content_keep(World *world, Content *before, Term *offset, Term *is_kept, Wide gap_bytes, Content *old)
{
    return add(world, (Content){.kind = KEPT,
                                .before = before,
                                .offset = offset,
                                .bytes = is_kept,
                                .source = old,
                                .stride = (int64_t)gap_bytes});
}

Content *content_text(World *world, const char *text)
{
    Content *content = content_zero(world);
    for (size_t i = 0; text[i]; i++)
        content = content_store(world, content, term_constant(world->terms, (Wide)i), (IrType){IR_UNSIGNED, 1},
                                value_constant(world->terms, (unsigned char)text[i]));
    return content;
}

bool content_knows_integers(const Content *content)
{
    while (content->kind == COPY)
        content = content->source;
    return content->kind == FILL || content->kind == REPEAT || content->kind == STORE;
}

static Content *repeated(World *world, Content *before, Term *offset, Term *count, Wide stride, Content *round,
                         Term *iteration)
{
    return add(world, (Content){.kind = REPEAT,
                                .before = before,
                                .offset = offset,
                                .bytes = term_times(world->terms, count, stride),
                                .stride = (int64_t)stride,
                                .source = round,
                                .term = iteration});
}

Content *content_tile(World *world, Content *before, Term *offset, Term *count, Wide stride, Content *source,
                      Term *source_offset)
{
    Terms *terms = world->terms;
    Term *iteration = term_variable(terms, SYMBOL_ITERATION, (Interval){0, INT64_MAX}, NULL);
    Term *start = term_add(terms, offset, term_times(terms, iteration, stride));
    return repeated(world, before, offset, count, stride, content_copy(world, NULL, start, NULL, source, source_offset),
                    iteration);
}

// The bytes [base + stride * iteration + reach] that one round writes.
typedef struct {
    Term *iteration, *base, *stride;
    Interval reach;
    size_t writes;
} Footprint;

static bool measure(Terms *terms, const Content *content, const Content *head, Footprint *footprint)
{
    for (; content != head; content = content->before) {
        if (!content || ++footprint->writes > MAX_REPEATED_WRITES || content->kind == UNKNOWN ||
            content->kind == UNSET || content->kind == MAP || content->kind == KEPT)
            return false;
        if (content->kind == CHOICE) {
            if (!measure(terms, content->source, head, footprint))
                return false;
            continue;
        }
        Term *start, *stride;
        if (!content->before || !term_split(terms, content->offset, footprint->iteration, &start, &stride))
            return false;
        if (!footprint->base) {
            footprint->base = start;
            footprint->stride = stride;
        }
        const Interval first = term_sub(terms, start, footprint->base)->range;
        const Wide bytes = content->kind == STORE ? content->type.size_bytes : content->bytes->range.high;
        footprint->reach = interval_hull(footprint->reach, (Interval){first.low, first.high + bytes - 1});
        if (stride != footprint->stride)
            return false;
    }
    return true;
}

Content *content_repeat(World *world, const Object *object, Content *before, Content *head, Content *tail,
                        Term *iteration, Term *count)
{
    Terms *terms = world->terms;
    Footprint footprint = {.iteration = iteration};
    if (!measure(terms, tail, head, &footprint) || !footprint.base || !term_is_constant(footprint.stride) ||
        footprint.reach.high - footprint.reach.low >= footprint.stride->constant ||
        footprint.stride->constant > INT64_MAX)
        return NULL;
    Content *content = repeated(world, before, term_plus(terms, footprint.base, footprint.reach.low), count,
                                footprint.stride->constant, tail, iteration);
    if (term_is_false(content->offset) && content->bytes == object->size)
        content->before = NULL;
    return content;
}

static bool is_scalar(const Content *content)
{
    return content->kind == STORE && !content->before;
}

Content *content_choice(World *world, Term *condition, Content *then, Content *otherwise)
{
    const Content *scalar = is_scalar(then) ? then : is_scalar(otherwise) ? otherwise : NULL;
    if (!scalar || (is_scalar(otherwise) && !type_equal(scalar->type, otherwise->type)))
        return add(world, (Content){.kind = CHOICE, .term = condition, .source = then, .before = otherwise});
    const Value a = content_load(world, then, scalar->offset, scalar->type);
    const Value b = content_load(world, otherwise, scalar->offset, scalar->type);
    return content_store(world, NULL, scalar->offset, scalar->type, value_choice(world->terms, condition, a, b));
}

static void note_earlier_value(World *world, const Content *content, Symbol *symbol, Term *offset, IrType type)
{
    enum { MAX_DEPTH = 64, MAX_PLACES = 64 };
    for (size_t i = 0; i < symbol->earlier.count; i++)
        if (symbol->earlier.items[i].from == offset)
            return;
    if (world->recalling == MAX_DEPTH || symbol->earlier.count == MAX_PLACES)
        return;
    world->recalling++;
    Term *value = term_as_before(world->terms, content_load(world, content->earlier, offset, type).bits);
    world->recalling--;
    LIST_PUSH(world->arena, symbol->earlier, (Binding){offset, value});
}

Value content_datum(World *world, Content *content, Term *offset, IrType type)
{
    Datum *datum = content->data;
    while (datum && !type_equal(datum->type, type))
        datum = datum->next;
    if (!datum) {
        const SymbolKind kind = type.kind == IR_FLOAT ? SYMBOL_DATA : content->integer_kind;
        Symbol *symbol =
            symbol_new(world->terms, kind, value_symbol_range(type),
                       content->kind == UNKNOWN && content->why ? content->why : "a value loaded from memory");
        symbol->open_if_fixed = content->is_parameter;
        symbol->may_alias = content->may_alias;
        symbol->is_unset = content->kind == UNSET;
        if (content->kind == UNKNOWN) {
            symbol->origin = content->origin;
            symbol->holder = content->holder;
        }
        datum = content->data = arena_copy(world->arena, &(Datum){type, symbol, content->data}, sizeof(Datum));
    }
    if (content->kind == UNKNOWN && content->earlier && term_is_constant(offset) && type_is_integer(type))
        note_earlier_value(world, content, datum->symbol, offset, type);
    // A known write that cannot be read back may have stored something else in each thread and iteration.
    const bool is_written = content->kind != UNKNOWN && type.kind != IR_FLOAT;
    const TermList *context = is_written || content->kind == UNSET ? &world->terms->context
                              : content->kind == UNKNOWN ? &(TermList){content->operands, content->operand_count, 0}
                                                         : &(TermList){0};
    Term *operands[BUDGET_LOOP_DEPTH + 16] = {offset};
    size_t count = 1;
    for (; count <= context->count && count < COUNT(operands); count++)
        operands[count] = context->items[count - 1];
    return value_of_symbol(world, type, term_apply(world->terms, datum->symbol, operands, count));
}

typedef struct {
    IrType type;
    size_t fixed_steps, open_steps;
} Load;

static Value load(World *world, Load *query, Content *content, Term *offset);

static bool may_be_table(const Content *content, IrType type)
{
    return content->stores >= FEWEST_TABLE_STORES && type_is_integer(type);
}

static Value load_stored(World *world, Content *content, Term *offset, IrType type)
{
    Value value = content->value;
    if (type_equal(type, content->type) || (term_is_false(value.bits) && term_is_false(value.object)))
        return value;
    if (type.kind == IR_FLOAT || content->type.kind == IR_FLOAT || type.kind == IR_BOOL)
        return content_datum(world, content, offset, type);
    value.bits = term_is_false(value.object) ? term_wrap(world->terms, value.bits, type_range(type)) : value.bits;
    return value;
}

static Value load_filled(World *world, Content *content, Term *offset, IrType type)
{
    if (term_is_false(content->term))
        return value_nothing(world->terms);
    if (!term_is_constant(content->term) || (type.kind != IR_SIGNED && type.kind != IR_UNSIGNED) || type.size_bytes > 8)
        return content_datum(world, content, offset, type);
    const Wide pattern = (content->term->constant & 0xff) * 0x0101010101010101;
    return value_of(world->terms, term_wrap(world->terms, term_constant(world->terms, pattern), type_range(type)));
}

static Value load_repeated(World *world, Load *query, Content *content, Term *distance)
{
    Terms *terms = world->terms;
    Term *stride = term_constant(terms, content->stride);
    Term *slice = term_add(terms, content->offset, term_mul(terms, content->term, stride));
    const Value value = load(world, query, content->source, term_add(terms, slice, term_mod(terms, distance, stride)));
    return value_substitute(world->terms, value, &(Binding){content->term, term_div(terms, distance, stride)}, 1);
}

// The value at `offset`, given that this write covers it.
static Value load_inside(World *world, Load *query, Content *content, Term *offset)
{
    Terms *terms = world->terms;
    switch (content->kind) {
    case STORE:
        if (content->type.size_bytes == query->type.size_bytes)
            return load_stored(world, content, offset, query->type);
        break;
    case FILL:
        return load_filled(world, content, offset, query->type);
    case COPY: {
        Term *from = term_add(terms, term_sub(terms, offset, content->offset), content->term);
        // An element that was copied out of a table is read there.
        return term_is_constant(offset) && !term_is_constant(from) && may_be_table(content->source, query->type)
                   ? content_load(world, content->source, from, query->type)
                   : load(world, query, content->source, from);
    }
    case REPEAT:
        return load_repeated(world, query, content, term_sub(terms, offset, content->offset));
    case UNSET: {
        Value value = content_datum(world, content, offset, query->type);
        // Reading outside the variable is another fault.
        Term *size = content->variable->size;
        Term *is_inside = size ? term_within(terms, offset, (Interval){0, size->range.high - 1}) : terms->one;
        if (!term_is_false(is_inside))
            *value_mark(world->terms, &value) = (Marks){.unset = is_inside, .variable = content->variable};
        return value;
    }
    case UNKNOWN:
    case CHOICE:
    case MAP:
    case KEPT:
        break;
    }
    return content_datum(world, content, offset, query->type);
}

// When the load lies wholly inside the write, and when it touches it at all.
static void locate(Terms *terms, const Content *content, Term *offset, Wide size, Term **inside, Term **touches)
{
    *inside = *touches = terms->one;
    if (!content->before)
        return;
    const Term *phase = content->kind == UNKNOWN && content->period
                            ? term_mod(terms, offset, term_constant(terms, content->period))
                            : NULL;
    if (phase && term_is_constant(phase) && phase->constant + size <= content->period &&
        (phase->constant > content->last || phase->constant + size <= content->first)) {
        *inside = *touches = terms->zero;
        return;
    }
    Term *bytes = content->kind == STORE ? term_constant(terms, content->type.size_bytes) : content->bytes;
    // Most writes of a long log are passed over here, at the cost of no new term.
    const Interval apart = term_distance(offset, content->offset);
    if (apart.high + size <= 0 || apart.low >= bytes->range.high) {
        *inside = *touches = terms->zero;
        return;
    }
    if (content->kind == STORE && interval_is_point(apart)) {
        *inside = apart.low == 0 ? terms->one : terms->zero;
        return;
    }
    Term *distance = term_sub(terms, offset, content->offset), *end = term_plus(terms, distance, size);
    *inside = content->kind == STORE && content->type.size_bytes == size
                  ? term_eq(terms, distance, terms->zero)
                  : term_and(terms, term_le(terms, terms->zero, distance), term_le(terms, end, bytes));
    Term *unit = term_constant(terms, size);
    const bool is_aligned =
        term_is_false(term_mod(terms, distance, unit)) && term_is_false(term_mod(terms, bytes, unit));
    *touches =
        is_aligned ? *inside : term_and(terms, term_lt(terms, terms->zero, end), term_lt(terms, distance, bytes));
    if (content->kind == UNKNOWN)
        *inside = *touches;
}

static Value load_mapped(World *world, Load *query, Content *content, Term *offset)
{
    Terms *terms = world->terms;
    const Value otherwise = load(world, query, content->before, offset);
    if (!type_is_integer(query->type) || query->type.size_bytes != content->type.size_bytes)
        return otherwise;
    query->open_steps++;
    Term *is_there = content->bytes, *value = load_stored(world, content, offset, query->type).bits;
    term_substitute_each(terms, (Term * *[]){&is_there, &value}, 2, &(Binding){content->offset, offset}, 1);
    return value_choice(terms, is_there, value_of(terms, value), otherwise);
}

static Value load_kept(World *world, Load *query, Content *content, Term *offset)
{
    Terms *terms = world->terms;
    const Value otherwise = load(world, query, content->before, offset);
    if (!type_is_integer(query->type) || query->type.size_bytes > content->stride)
        return otherwise;
    query->open_steps++;
    Term *last = term_plus(terms, offset, query->type.size_bytes - 1);
    Term *is_kept = term_and(terms, term_replace(terms, content->bytes, content->offset, offset),
                             term_replace(terms, content->bytes, content->offset, last));
    return term_is_false(is_kept)
               ? otherwise
               : value_choice(terms, is_kept, load(world, query, content->source, offset), otherwise);
}

static Value load_uncached(World *world, Load *query, Content *content, Term *offset)
{
    Term *inside, *touches;
    for (;; content = content->before) {
        if (++query->fixed_steps > MAX_FIXED_STEPS || query->open_steps > MAX_OPEN_STEPS)
            return value_unknown(world, query->type, SYMBOL_UNKNOWN, "a value loaded from memory");
        if (content->kind == CHOICE) {
            const Value then = load(world, query, content->source, offset);
            return value_choice(world->terms, content->term, then, load(world, query, content->before, offset));
        }
        if (content->kind == MAP)
            return load_mapped(world, query, content, offset);
        if (content->kind == KEPT)
            return load_kept(world, query, content, offset);
        locate(world->terms, content, offset, query->type.size_bytes, &inside, &touches);
        if (!term_is_false(touches))
            break;
    }
    if (term_is_true(inside))
        return load_inside(world, query, content, offset);
    query->open_steps++;
    Value value = term_is_true(touches) ? content_datum(world, content, offset, query->type)
                                        : load(world, query, content->before, offset);
    if (touches != inside && !term_is_true(touches))
        value = value_choice(world->terms, touches, content_datum(world, content, offset, query->type), value);
    return term_is_false(inside)
               ? value
               : value_choice(world->terms, inside, load_inside(world, query, content, offset), value);
}

static Value load(World *world, Load *query, Content *content, Term *offset)
{
    if (content->loaded_offset != offset || !type_equal(content->loaded_type, query->type)) {
        const Value value = load_uncached(world, query, content, offset);
        content->loaded = value;
        content->loaded_offset = offset;
        content->loaded_type = query->type;
    }
    return content->loaded;
}

Value content_read_log(World *world, Content *content, Term *offset, IrType type)
{
    Load query = {.type = type};
    const Value value = load(world, &query, content, offset);
    world->steps += term_is_constant(offset) ? query.fixed_steps / 16 + 8 * query.open_steps : 8 * query.fixed_steps;
    return value;
}

Value content_load(World *world, Content *content, Term *offset, IrType type)
{
    if (is_scalar(content) && type_equal(content->type, type))
        return content->value;
    const bool is_long = may_be_table(content, type);
    Term *listed = is_long && content->tables ? content_look_up(world, content, offset, type) : NULL;
    if (listed && !(listed->kind == TERM_SYMBOL && !listed->symbol->table))
        return value_of(world->terms, listed);
    const Value value = content_read_log(world, content, offset, type);
    listed = is_long && value.bits->depends & SYMBOL_UNKNOWN ? content_look_up(world, content, offset, type) : NULL;
    return listed ? value_of(world->terms, listed) : value;
}
