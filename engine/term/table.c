// The table that makes terms unique.
#include "engine/term/real.h"
#include "engine/term/shape.h"
#include "engine/term/walk.h"

enum { MAX_DEPTH = 400 };

void terms_init(Terms *terms, Arena *arena)
{
    *terms = (Terms){.arena = arena, .work_factor = 1, .value_stamp = 1};
    terms->zero = term_constant(terms, 0);
    terms->one = term_constant(terms, 1);
}

static Interval truth_range(bool can_be_false, bool can_be_true)
{
    return (Interval){!can_be_false, can_be_true};
}

Interval term_combine_ranges(const Term *term, const Interval *values)
{
#define OPERAND(i) (values ? values[term->operands[i]->value_index] : term->operands[i]->range)
    Interval result = {term->constant, term->constant};
    switch (term->kind) {
    case TERM_CONSTANT:
        break;
    case TERM_SYMBOL:
        return term->symbol->range;
    case TERM_SUM:
        for (size_t i = 0; i < term->count; i++) {
            const Wide factor = term->coefficients[i];
            result =
                interval_add(result, factor == 1 ? OPERAND(i) : interval_mul(OPERAND(i), (Interval){factor, factor}));
        }
        break;
    case TERM_PRODUCT:
        result = OPERAND(0);
        for (size_t i = 1; i < term->count; i++)
            result = interval_mul(result, OPERAND(i));
        break;
    case TERM_DIV:
        return interval_div(OPERAND(0), OPERAND(1));
    case TERM_MOD:
        return interval_mod(OPERAND(0), OPERAND(1));
    case TERM_WRAP:
        return interval_wrap(OPERAND(0), wrap_type(term));
    case TERM_MIN:
        return (Interval){wide_min(OPERAND(0).low, OPERAND(1).low), wide_min(OPERAND(0).high, OPERAND(1).high)};
    case TERM_MAX:
        return (Interval){wide_max(OPERAND(0).low, OPERAND(1).low), wide_max(OPERAND(0).high, OPERAND(1).high)};
    case TERM_BITWISE:
        return interval_bitwise((char)term->constant, OPERAND(0), OPERAND(1));
    case TERM_REAL:
        result = real_range((int)term->constant, OPERAND(0), OPERAND(term->count - 1));
        if ((term->constant & ~REAL_SINGLE) == REAL_MUL && term->operands[0] == term->operands[1])
            result.low = wide_max(result.low, 0);
        break;
    case TERM_CHOICE:
        return OPERAND(0).low ? OPERAND(1) : !OPERAND(0).high ? OPERAND(2) : interval_hull(OPERAND(1), OPERAND(2));
    case TERM_AT_MOST_ZERO:
        return truth_range(OPERAND(0).high > 0, OPERAND(0).low <= 0);
    case TERM_IS_ZERO:
        return truth_range(OPERAND(0).low || OPERAND(0).high, OPERAND(0).low <= 0 && OPERAND(0).high >= 0);
    case TERM_NOT:
        return (Interval){1 - OPERAND(0).high, 1 - OPERAND(0).low};
    case TERM_ALL:
        result = (Interval){1, 1};
        for (size_t i = 0; i < term->count; i++)
            result = (Interval){result.low & OPERAND(i).low, result.high & OPERAND(i).high};
        break;
    }
    return result;
#undef OPERAND
}

static uint32_t shape_hash(const Term *shape)
{
    const bool is_sum = shape->kind == TERM_SUM;
    uint64_t hash = hash_mix(hash_mix(shape->kind, (uint64_t)shape->constant), is_sum ? 0 : (uintptr_t)shape->symbol);
    for (size_t i = 0; i < shape->count; i++)
        hash = hash_mix(hash, (uintptr_t)shape->operands[i] + (is_sum ? (uint64_t)shape->coefficients[i] << 44 : 0));
    return (uint32_t)(hash >> 32);
}

static bool same_shape(const Term *a, const Term *b)
{
    const bool is_sum = a->kind == TERM_SUM;
    if (a->kind != b->kind || a->constant != b->constant || (!is_sum && a->symbol != b->symbol) || a->count != b->count)
        return false;
    for (size_t i = 0; i < a->count; i++)
        if (a->operands[i] != b->operands[i] || (is_sum && a->coefficients[i] != b->coefficients[i]))
            return false;
    return true;
}

Term *term_intern(Terms *terms, TermKind kind, Wide constant, Symbol *symbol, Term *const *operands,
                  const Wide *coefficients, size_t count)
{
    Term shape = {
        .kind = kind, .constant = constant, .symbol = symbol, .operands = (Term **)operands, .count = (uint32_t)count};
    if (coefficients)
        shape.coefficients = (Wide *)coefficients;
    const uint32_t hash = shape_hash(&shape);
    terms->work += 1 + count / 2;
    HashEntry *entry = hash_search(terms->arena, &terms->unique, hash);
    for (; entry->item; entry = hash_next(&terms->unique, entry))
        if (entry->hash == hash && same_shape(entry->item, &shape))
            return (Term *)entry->item;

    shape.range = term_combine_ranges(&shape, NULL);
    if (kind != TERM_CONSTANT && interval_is_point(shape.range))
        return term_constant(terms, shape.range.low);
    for (size_t i = 0; i < count; i++) {
        shape.depends |= operands[i]->depends;
        shape.signature |= operands[i]->signature;
        if (operands[i]->depth >= shape.depth)
            shape.depth = operands[i]->depth + 1;
    }
    if (symbol) {
        shape.depends |= symbol->open_if_fixed && !(shape.depends & ~SYMBOL_OPEN) ? SYMBOL_OPEN : symbol->kind;
        shape.signature |= (uint64_t)1 << hash_mix(0, terms->all.count) % 64;
    }
    // Walks over terms recurse. Conditions stay as they are, so that one always equals itself.
    if (shape.depth > MAX_DEPTH && kind < TERM_AT_MOST_ZERO)
        return term_fresh(terms, SYMBOL_UNKNOWN, shape.range, "an expression that is too deep");

    Term *term = arena_copy(terms->arena, &shape, sizeof shape);
    term->id = (uint32_t)terms->all.count;
    term->operands = count ? (Term **)arena_copy(terms->arena, (const void *)operands, count * sizeof(Term *)) : NULL;
    if (coefficients)
        term->coefficients = arena_copy(terms->arena, coefficients, count * sizeof(Wide));
    LIST_PUSH(terms->arena, terms->all, term);
    hash_fill(&terms->unique, entry, (HashEntry){term, hash, 0});
    return term;
}

Term *term_constant(Terms *terms, Wide value)
{
    if (value < 0 || value >= (Wide)COUNT(terms->small))
        return term_intern(terms, TERM_CONSTANT, value, NULL, NULL, NULL, 0);
    if (!terms->small[value])
        terms->small[value] = term_intern(terms, TERM_CONSTANT, value, NULL, NULL, NULL, 0);
    return terms->small[value];
}

Symbol *symbol_new(Terms *terms, SymbolKind kind, Interval range, const char *name)
{
    Symbol *symbol = ARENA_NEW(terms->arena, Symbol);
    *symbol = (Symbol){.kind = kind, .range = range, .name = name, .origin = terms->cause};
    return symbol;
}

Term *term_apply(Terms *terms, Symbol *symbol, Term *const *operands, size_t count)
{
    const Interval listed = symbol->table ? table_range(symbol, operands[0]->range) : symbol->range;
    if (interval_is_point(listed))
        return term_constant(terms, listed.low);
    return term_intern(terms, TERM_SYMBOL, 0, symbol, operands, NULL, count);
}

Term *term_variable(Terms *terms, SymbolKind kind, Interval range, const char *name)
{
    return term_apply(terms, symbol_new(terms, kind, range, name), NULL, 0);
}

Term *term_fresh(Terms *terms, SymbolKind kind, Interval range, const char *name)
{
    return term_apply(terms, symbol_new(terms, kind, range, name), terms->context.items, terms->context.count);
}
