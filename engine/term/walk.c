#include "engine/term/walk.h"

#include "engine/term/real.h"
#include "engine/term/shape.h"

static Term *rebuild(Terms *terms, const Term *term, Term *const *operands)
{
    Term *a = operands[0], *b = term->count > 1 ? operands[1] : NULL;
    switch (term->kind) {
    case TERM_CONSTANT:
        break;
    case TERM_SYMBOL:
        return term_apply(terms, term->symbol, operands, term->count);
    case TERM_SUM: {
        Sum sum;
        sum_clear(&sum);
        sum.constant = term->constant;
        for (size_t i = 0; i < term->count; i++)
            sum_add(&sum, operands[i], term->coefficients[i]);
        return sum_build(terms, &sum);
    }
    case TERM_PRODUCT:
        for (size_t i = 1; i < term->count; i++)
            a = term_mul(terms, a, operands[i]);
        break;
    case TERM_DIV:
        return term_div(terms, a, b);
    case TERM_MOD:
        return term_mod(terms, a, b);
    case TERM_WRAP:
        return term_wrap(terms, a, wrap_type(term));
    case TERM_MIN:
        return term_min(terms, a, b);
    case TERM_MAX:
        return term_max(terms, a, b);
    case TERM_BITWISE:
        return term_bitwise(terms, (char)term->constant, a, b);
    case TERM_REAL:
        return real_apply(terms, (int)term->constant, a, b);
    case TERM_CHOICE:
        return term_choice(terms, a, b, operands[2]);
    case TERM_AT_MOST_ZERO:
        return term_le(terms, a, terms->zero);
    case TERM_IS_ZERO:
        return term_eq(terms, a, terms->zero);
    case TERM_NOT:
        return term_not(terms, a);
    case TERM_ALL:
        return term_all(terms, operands, term->count);
    }
    return a;
}

typedef struct {
    Terms *terms;
    uint32_t stamp;
    uint64_t signature;  // only a term with one of these bits can change
    uint32_t first_id;   // and only one that is no older than this
    bool spares_symbols; // their operands stay as they are
} Rewrite;

static Term *rewrite(const Rewrite *walk, Term *term)
{
    if (term->rewrite_stamp == walk->stamp)
        return term->rewritten;
    if (!(term->signature & walk->signature) || !term->count || term->id < walk->first_id ||
        (walk->spares_symbols && term->kind == TERM_SYMBOL))
        return term;
    Term *few[8] = {0};
    Term **operands = term->count <= COUNT(few) ? few : ARENA_ARRAY(walk->terms->arena, Term *, term->count);
    bool changed = false;
    for (size_t i = 0; i < term->count; i++) {
        operands[i] = rewrite(walk, term->operands[i]);
        changed |= operands[i] != term->operands[i];
    }
    term->rewritten = changed ? rebuild(walk->terms, term, operands) : term;
    term->rewrite_stamp = walk->stamp;
    return term->rewritten;
}

void term_substitute_each(Terms *terms, Term **const *places, size_t place_count, const Binding *bindings, size_t count)
{
    Rewrite walk = {terms, ++terms->stamp, 0, UINT32_MAX, false};
    for (size_t i = 0; i < count; i++) {
        Term *from = bindings[i].from;
        if (term_is_constant(from))
            continue;
        from->rewrite_stamp = walk.stamp;
        from->rewritten = bindings[i].to;
        walk.signature |= from->signature;
        if (from->id < walk.first_id)
            walk.first_id = from->id;
    }
    for (size_t i = 0; i < place_count; i++)
        if (*places[i])
            *places[i] = rewrite(&walk, *places[i]);
}

Term *term_substitute(Terms *terms, Term *term, const Binding *bindings, size_t count)
{
    term_substitute_each(terms, (Term * *[]){&term}, 1, bindings, count);
    return term;
}

Term *term_replace(Terms *terms, Term *term, Term *from, Term *to)
{
    return term_substitute(terms, term, &(Binding){from, to}, 1);
}

Term *term_replace_outside_symbols(Terms *terms, Term *term, Term *from, Term *to)
{
    const Rewrite walk = {terms, ++terms->stamp, from->signature, from->id, true};
    from->rewrite_stamp = walk.stamp;
    from->rewritten = to;
    return rewrite(&walk, term);
}

static bool mentions(Term *term, const Term *part, uint32_t stamp)
{
    if (term == part)
        return true;
    if (term->id < part->id || (term->signature & part->signature) != part->signature || term->visit_stamp == stamp)
        return false;
    term->visit_stamp = stamp;
    for (size_t i = 0; i < term->count; i++)
        if (mentions(term->operands[i], part, stamp))
            return true;
    return false;
}

bool term_mentions(Terms *terms, Term *term, Term *part)
{
    return !term_is_constant(part) && mentions(term, part, ++terms->stamp);
}

static void collect(Terms *terms, Term *term, TermKind kind, unsigned depends, TermList *out)
{
    if (!(term->depends & depends) || term->visit_stamp == terms->stamp)
        return;
    term->visit_stamp = terms->stamp;
    for (size_t i = 0; i < term->count; i++)
        collect(terms, term->operands[i], kind, depends, out);
    if (term->kind == kind && (kind != TERM_SYMBOL || term_symbol_kind(term) & depends))
        LIST_PUSH(terms->arena, *out, term);
}

void term_collect(Terms *terms, Term *term, TermKind kind, unsigned depends, TermList *out)
{
    terms->stamp++;
    for (size_t i = 0; i < out->count; i++)
        out->items[i]->visit_stamp = terms->stamp;
    collect(terms, term, kind, depends, out);
}

static void collect_outside_symbols(Terms *terms, Term *term, TermKind kind, TermList *out)
{
    if (term->kind <= TERM_SYMBOL || term->visit_stamp == terms->stamp)
        return;
    term->visit_stamp = terms->stamp;
    for (size_t i = 0; i < term->count; i++)
        collect_outside_symbols(terms, term->operands[i], kind, out);
    if (term->kind == kind)
        LIST_PUSH(terms->arena, *out, term);
}

TermList term_parts_outside_symbols(Terms *terms, Term *term, TermKind kind)
{
    TermList parts = {0};
    terms->stamp++;
    collect_outside_symbols(terms, term, kind, &parts);
    return parts;
}

TermList term_symbols(Terms *terms, Term *term, unsigned kinds)
{
    TermList symbols = {0};
    term_collect(terms, term, TERM_SYMBOL, kinds, &symbols);
    return symbols;
}

bool term_is_operand(Terms *terms, Term *term, Term *part)
{
    TermList functions = term_symbols(terms, term, SYMBOL_ANY);
    term_collect(terms, term, TERM_REAL, SYMBOL_DATA, &functions);
    for (size_t i = 0; i < functions.count; i++)
        if (functions.items[i] != part && term_mentions(terms, functions.items[i], part))
            return true;
    return false;
}

Term *term_as_before(Terms *terms, Term *term)
{
    const TermList symbols = term_symbols(terms, term, SYMBOL_OPEN | SYMBOL_DATA | SYMBOL_UNKNOWN);
    Bindings values = {0};
    for (size_t i = 0; i < symbols.count; i++) {
        const Bindings earlier = symbols.items[i]->symbol->earlier;
        for (size_t k = 0; k < earlier.count; k++)
            if (earlier.items[k].from == symbols.items[i]->operands[0])
                LIST_PUSH(terms->arena, values, (Binding){symbols.items[i], earlier.items[k].to});
    }
    return values.count ? term_substitute(terms, term, values.items, values.count) : term;
}

bool term_is_lost(Terms *terms, Term *term)
{
    if (term->depends & SYMBOL_DATA)
        return true;
    const TermList lost = term_symbols(terms, term, SYMBOL_UNKNOWN);
    for (size_t i = 0; i < lost.count; i++)
        if (!lost.items[i]->symbol->table)
            return true;
    return false;
}

bool term_split(Terms *terms, Term *term, Term *variable, Term **start, Term **step)
{
    *start = term_replace(terms, term, variable, terms->zero);
    *step = term_sub(terms, term_replace(terms, term, variable, terms->one), *start);
    return term_add(terms, *start, term_mul(terms, *step, variable)) == term;
}

SymbolKind term_symbol_kind(const Term *symbol)
{
    return symbol->depends & symbol->symbol->kind ? symbol->symbol->kind : SYMBOL_OPEN;
}

bool term_list_has(const TermList *list, const Term *term)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] == term)
            return true;
    return false;
}

static Interval set_value(Terms *terms, Term *term, Interval value)
{
    term->value_stamp = terms->value_stamp;
    term->value_index = (uint32_t)terms->values.count;
    LIST_PUSH(terms->arena, terms->values, value);
    return value;
}

void term_assign_range(Terms *terms, Term *symbol, Interval range)
{
    if (!term_is_constant(symbol))
        set_value(terms, symbol, range);
}

void term_assign(Terms *terms, Term *symbol, Wide value)
{
    term_assign_range(terms, symbol, (Interval){value, value});
}

void terms_assign(Terms *terms, const Binding *bindings, size_t count)
{
    terms->value_stamp++;
    terms->values.count = 0;
    for (size_t i = 0; i < count; i++)
        term_assign(terms, bindings[i].from, bindings[i].to->constant);
}

Interval table_range(const Symbol *symbol, Interval offsets)
{
    enum { MOST_SCANNED = 64 };
    const Table *table = symbol->table;
    const Wide first = wide_floor_div(offsets.low - table->first, table->step),
               last = wide_floor_div(offsets.high - table->first, table->step);
    if (first < 0 || last >= (Wide)table->count || last - first > MOST_SCANNED)
        return symbol->range;
    Interval range = {table->values[first], table->values[first]};
    for (Wide i = first + 1; i <= last; i++)
        range = interval_hull(range, (Interval){table->values[i], table->values[i]});
    return range;
}

Interval term_evaluate(Terms *terms, Term *term)
{
    if (term->value_stamp == terms->value_stamp)
        return terms->values.items[term->value_index];
    if (term->kind == TERM_SYMBOL && term->symbol->table)
        return set_value(terms, term, table_range(term->symbol, term_evaluate(terms, term->operands[0])));
    if (term->kind != TERM_SYMBOL)
        for (size_t i = 0; i < term->count; i++)
            if (term->operands[i]->value_stamp != terms->value_stamp)
                term_evaluate(terms, term->operands[i]);
    return set_value(terms, term, term_combine_ranges(term, terms->values.items));
}

Term *term_without(Terms *terms, Term *all, Term *left_out, unsigned allowed)
{
    TermList kept = {0};
    if (term_is_true(left_out) && !(all->depends & ~allowed))
        return all;
    for (size_t i = 0; i < term_conjunct_count(all); i++) {
        Term *conjunct = term_conjunct(all, i);
        if (!(conjunct->depends & ~allowed) && !term_has_conjunct(left_out, conjunct))
            LIST_PUSH(terms->arena, kept, conjunct);
    }
    return term_all(terms, kept.items, kept.count);
}

static bool finds_bare_index(Terms *terms, Term *term)
{
    const unsigned indices = SYMBOL_THREAD | SYMBOL_BLOCK | SYMBOL_ITERATION;
    if (!(term->depends & indices) || term->visit_stamp == terms->stamp || (term->kind == TERM_SYMBOL && term->count))
        return false;
    term->visit_stamp = terms->stamp;
    for (size_t i = term->kind == TERM_CHOICE; i < term->count; i++)
        if (finds_bare_index(terms, term->operands[i]))
            return true;
    return term->kind == TERM_SYMBOL;
}

bool term_has_bare_index(Terms *terms, Term *term)
{
    terms->stamp++;
    return finds_bare_index(terms, term);
}
