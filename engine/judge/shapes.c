#include "engine/judge/shapes.h"

#include "engine/term/shape.h"

// A c10::ScalarType that no extension has a kernel for.
enum { ODD_TYPE = 30 };

typedef struct {
    Solver *solver;
    Terms *terms;
    Shapes shapes;
    Term *path;
} Settling;

// The product without one factor; NULL when it has no such factor.
static Term *without_factor(Terms *terms, Term *product, const Term *factor)
{
    if (product == factor)
        return terms->one;
    Term *rest = terms->one;
    bool is_found = false;
    for (size_t i = 0; product->kind == TERM_PRODUCT && i < product->count; i++) {
        const bool is_it = !is_found && product->operands[i] == factor;
        is_found |= is_it;
        rest = is_it ? rest : term_mul(terms, rest, product->operands[i]);
    }
    return is_found ? rest : NULL;
}

static Term *exact_quotient(Terms *terms, Term *product, Term *divisor)
{
    if (divisor->kind != TERM_PRODUCT)
        return divisor == terms->one ? product : without_factor(terms, product, divisor);
    for (size_t i = 0; product && i < divisor->count; i++)
        product = without_factor(terms, product, divisor->operands[i]);
    return product;
}

// `part` divides `index / step`, or takes a remainder of it, where 0 <= index < count and count = step * size * rest.
static Term *digit_fact(Terms *terms, Term *part, Term *count)
{
    Term *index = part->operands[0], *size = part->operands[1], *step = terms->one;
    for (; index->kind == TERM_DIV; index = index->operands[0])
        step = term_mul(terms, step, index->operands[1]);
    Term *rest = exact_quotient(terms, count, term_mul(terms, step, size));
    if (!rest)
        return terms->one;
    Term *has_next = term_lt(terms, term_plus(terms, part, 1), size);
    Term *fact = part->kind == TERM_DIV
                     ? term_lt(terms, part, rest)
                     : term_or(terms, term_not(terms, has_next), term_lt(terms, term_add(terms, index, step), count));
    return term_or(terms, term_or(terms, term_lt(terms, index, terms->zero), term_le(terms, count, index)), fact);
}

Term *shapes_digit_facts(Terms *terms, Term *path)
{
    TermList parts = {0}, products = {0};
    term_collect(terms, path, TERM_DIV, SYMBOL_INPUT, &parts);
    term_collect(terms, path, TERM_MOD, SYMBOL_INPUT, &parts);
    term_collect(terms, path, TERM_PRODUCT, SYMBOL_INPUT, &products);
    Term *facts = terms->one;
    for (size_t i = 0; i < products.count; i++) {
        Term *count = products.items[i];
        bool is_natural = count->depends == SYMBOL_INPUT;
        for (size_t j = 0; j < count->count; j++)
            is_natural &= count->operands[j]->range.low >= 0;
        for (size_t j = 0; j < parts.count && is_natural; j++)
            if (parts.items[j]->depends != SYMBOL_INPUT)
                facts = term_and(terms, facts, digit_fact(terms, parts.items[j], count));
    }
    return facts;
}

// A count that is divided by some of its sizes leaves the others. A division by zero has no result to be wrong about.
static Term *cancel_quotients(Terms *terms, Term *term)
{
    TermList quotients = {0};
    Bindings cancelled = {0};
    term_collect(terms, term, TERM_DIV, SYMBOL_INPUT, &quotients);
    term_collect(terms, term, TERM_MOD, SYMBOL_INPUT, &quotients);
    for (size_t i = 0; i < quotients.count; i++) {
        Term *quotient = quotients.items[i],
             *rest = exact_quotient(terms, quotient->operands[0], quotient->operands[1]);
        if (rest)
            LIST_PUSH(terms->arena, cancelled, (Binding){quotient, quotient->kind == TERM_DIV ? rest : terms->zero});
    }
    return cancelled.count ? cancel_quotients(terms, term_substitute(terms, term, cancelled.items, cancelled.count))
                           : term;
}

Term *shapes_apply(Terms *terms, const Shapes *shapes, Term *term)
{
    return cancel_quotients(terms, term_substitute(terms, term, shapes->bindings.items, shapes->bindings.count));
}

// For a symbol that is bound already, it adds an equation.
static void bind(Settling *settling, Term *symbol, Term *value)
{
    Terms *terms = settling->terms;
    Shapes *shapes = &settling->shapes;
    symbol = term_substitute(terms, symbol, shapes->bindings.items, shapes->bindings.count);
    value = term_substitute(terms, value, shapes->bindings.items, shapes->bindings.count);
    if (symbol == value)
        return;
    if (symbol->kind != TERM_SYMBOL || term_mentions(terms, value, symbol)) {
        shapes->facts = term_and(terms, shapes->facts, term_eq(terms, symbol, value));
        settling->path = term_and(terms, settling->path, term_eq(terms, symbol, value));
        return;
    }
    for (size_t i = 0; i < shapes->bindings.count; i++)
        shapes->bindings.items[i].to = term_replace(terms, shapes->bindings.items[i].to, symbol, value);
    LIST_PUSH(terms->arena, shapes->bindings, (Binding){symbol, value});
    shapes->facts = term_replace(terms, shapes->facts, symbol, value);
    shapes->facts = term_and(terms, shapes->facts, term_within(terms, value, symbol->range));
    settling->path = term_replace(terms, settling->path, symbol, value);
}

static bool can_hold(Settling *settling, Term *condition)
{
    return !solver_refutes(settling->solver, settling->path,
                           shapes_apply(settling->terms, &settling->shapes, condition));
}

static Term *is_number(Terms *terms, Term *term, Wide number)
{
    return term_eq(terms, term, term_constant(terms, number));
}

// Finds a symbol that an equation of the path defines: the one with the widest range.
static bool solve_one(Settling *settling, Term *equation)
{
    Terms *terms = settling->terms;
    if (equation->kind != TERM_IS_ZERO || equation->depends != SYMBOL_INPUT)
        return false;
    Sum sum;
    sum_of(&sum, equation->operands[0]);
    Term *best = NULL, *value = NULL;
    for (size_t i = 0; i < sum.count; i++) {
        Term *atom = sum.atoms[i];
        if (atom->kind != TERM_SYMBOL || wide_abs(sum.coefficients[i]) != 1 ||
            (best && atom->range.high < best->range.high))
            continue;
        Term *rest = term_sub(terms, atom, term_times(terms, equation->operands[0], sum.coefficients[i]));
        // A difference would hide that sizes are not negative.
        if (!term_mentions(terms, rest, atom) && rest->range.low >= 0) {
            best = atom;
            value = rest;
        }
    }
    if (best)
        bind(settling, best, value);
    return best;
}

static void solve_equations(Settling *settling)
{
    for (size_t i = 0; i < term_conjunct_count(settling->path);)
        i = solve_one(settling, term_conjunct(settling->path, i)) ? 0 : i + 1;
}

// One leading dimension stands for all those that are not counted from the back.
static int natural_rank(const TensorUse *use, ShapesMode mode)
{
    const int front = use->front_count, back = use->back_count;
    const bool has_more = mode == SHAPES_ROOMY || (mode == SHAPES_DEEP && use->strides);
    const int rank = back ? (front ? front : 1) + back : front + (front && has_more);
    const int least = mode == SHAPES_ANY_LAYOUT || mode == SHAPES_DEEP ? 2 : 1;
    return rank < least ? least : rank;
}

// Leaves `rank` negative when the path accepts none.
static void choose_rank(Settling *settling, Settled *settled, ShapesMode mode)
{
    const Tensor *tensor = settled->tensor;
    const int natural = natural_rank(&tensor->use, mode);
    int accepted = 0;
    settled->rank = -1;
    for (int rank = 0; rank <= TENSOR_MAX_RANK && (accepted < 2 || settled->rank < natural); rank++) {
        if (!can_hold(settling, is_number(settling->terms, tensor->rank, rank)))
            continue;
        accepted++;
        settled->rank = settled->rank < natural ? rank : settled->rank;
    }
    settled->rank_is_assumed = accepted > 1;
}

static void bind_sizes(Settling *settling, const Settled *settled, ShapesMode mode)
{
    Terms *terms = settling->terms;
    const Tensor *tensor = settled->tensor;
    const TensorUse *use = &tensor->use;
    Term *rank = term_constant(terms, settled->rank);
    bind(settling, tensor->rank, rank);
    for (int i = 0; i < settled->rank; i++)
        bind(settling, tensor->sizes.back[i], tensor->sizes.front[settled->rank - 1 - i]);
    if (settled->rank == 1 && !use->front_count && !use->back_count) {
        // A count may be larger than any one size, unless a check has relied on that size's range.
        const bool is_free = !term_mentions(terms, settling->path, tensor->sizes.front[0]);
        Term *facts = settling->shapes.facts;
        bind(settling, tensor->sizes.front[0], tensor->count);
        if (is_free && !term_mentions(terms, facts, tensor->sizes.front[0]))
            settling->shapes.facts = facts;
    } else {
        bind(settling, tensor->count, axes_product(terms, &tensor->sizes, rank, 0));
    }
    if (mode == SHAPES_DEEP && use->strides && !use->back_count)
        return;
    // With size(1) and size(-1) in use and no check of the rank, the two may be meant as one.
    const int first_loose = !use->back_count || use->front_count > 1 ? use->front_count : TENSOR_MAX_RANK;
    for (int i = first_loose; i && i < settled->rank && settled->rank_is_assumed; i++)
        LIST_PUSH(terms->arena, settling->shapes.loose, tensor->sizes.front[i]);
}

static void bind_layout(Settling *settling, Settled *settled, ShapesMode mode)
{
    Terms *terms = settling->terms;
    const Tensor *tensor = settled->tensor;
    settled->is_strided = !can_hold(settling, tensor->is_contiguous);
    settled->layout_is_assumed = can_hold(settling, term_not(terms, tensor->is_contiguous));
    if (settled->is_strided || (mode == SHAPES_ANY_LAYOUT && settled->layout_is_assumed &&
                                (tensor->use.handles_any_layout || tensor->use.names_layout))) {
        for (int i = 0; i < TENSOR_MAX_RANK; i++) {
            LIST_PUSH(terms->arena, settling->shapes.loose, tensor->strides.front[i]);
            LIST_PUSH(terms->arena, settling->shapes.loose, tensor->strides.back[i]);
        }
        return;
    }
    const Settling before = *settling;
    Bindings *bindings = &settling->shapes.bindings;
    bindings->items = arena_copy(terms->arena, bindings->items, bindings->count * sizeof(Binding));
    bindings->capacity = bindings->count;
    bind(settling, term_symbols(terms, tensor->is_contiguous, SYMBOL_ANY).items[0], terms->one);
    const Axes strides = axes_contiguous_strides(terms, &tensor->sizes, term_constant(terms, settled->rank));
    for (int i = 0; i < settled->rank && tensor->use.strides; i++) {
        bind(settling, tensor->strides.front[i], strides.front[i]);
        bind(settling, tensor->strides.back[settled->rank - 1 - i], strides.front[i]);
    }
    // The path may ask for strides that no contiguous tensor has.
    if (tensor->use.strides && settled->layout_is_assumed &&
        solver_refutes(settling->solver, terms->one, term_and(terms, settling->path, settling->shapes.facts))) {
        *settling = before;
        settling->path = term_and(terms, settling->path, term_not(terms, tensor->is_contiguous));
        bind_layout(settling, settled, mode);
    }
}

static void settle_tensor(Settling *settling, const Tensor *tensor, ShapesMode mode)
{
    Terms *terms = settling->terms;
    Settled settled = {.tensor = tensor};
    choose_rank(settling, &settled, mode);
    if (settled.rank < 0)
        return;
    bind_sizes(settling, &settled, mode);
    bind_layout(settling, &settled, mode);
    settled.type_is_named = !can_hold(settling, is_number(terms, tensor->type, ODD_TYPE));
    if (settled.type_is_named)
        bind(settling, tensor->element_bytes, tensor_type_bytes(terms, tensor->type));
    LIST_PUSH(terms->arena, settling->shapes.tensors, settled);
}

Shapes shapes_settle(Solver *solver, const Tensors *tensors, Term *host_path, ShapesMode mode)
{
    Terms *terms = solver->terms;
    Settling settling = {solver, terms, {.facts = terms->one}, host_path};
    for (size_t i = 0; i < tensors->count; i++)
        if (tensors->items[i]->name && term_mentions(terms, host_path, tensors->items[i]->rank) &&
            tensors->items[i]->use.front_count + tensors->items[i]->use.back_count)
            settle_tensor(&settling, tensors->items[i], mode);
    // These can take the ranks that the others have given them.
    for (size_t i = 0; i < tensors->count; i++)
        if (tensors->items[i]->name && !shapes_find(&settling.shapes, tensors->items[i]))
            settle_tensor(&settling, tensors->items[i], mode);
    solve_equations(&settling);
    return settling.shapes;
}

const Settled *shapes_owner(const Shapes *shapes, const Term *symbol)
{
    for (size_t i = 0; i < shapes->tensors.count; i++) {
        const Tensor *tensor = shapes->tensors.items[i].tensor;
        for (size_t j = 0; j < TENSOR_MAX_RANK; j++)
            if (tensor->sizes.front[j] == symbol || tensor->count == symbol)
                return &shapes->tensors.items[i];
    }
    return NULL;
}

const Settled *shapes_find(const Shapes *shapes, const Tensor *tensor)
{
    for (size_t i = 0; i < shapes->tensors.count; i++)
        if (shapes->tensors.items[i].tensor == tensor)
            return &shapes->tensors.items[i];
    return NULL;
}
