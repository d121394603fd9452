#include "engine/judge/eliminate.h"

#include "engine/term/map.h"
#include "engine/term/shape.h"

enum { MAX_CHOICES = 64 };

typedef struct {
    Terms *terms;
    unsigned hidden;
    size_t choices;
    Map done;
} Removal;

static Term *remove_from(Removal *removal, Term *condition);

// Looks into the first atom that is a choice, a minimum or a maximum, where one side may be free of hidden symbols.
static Term *by_cases(Removal *removal, Term *condition, const Sum *sum)
{
    Terms *terms = removal->terms;
    for (size_t i = 0; i < sum->count && removal->choices < MAX_CHOICES; i++) {
        Term *atom = sum->atoms[i];
        if (!(atom->depends & removal->hidden) ||
            (atom->kind != TERM_CHOICE && atom->kind != TERM_MIN && atom->kind != TERM_MAX))
            continue;
        removal->choices++;
        Term *const *sides = atom->operands + (atom->kind == TERM_CHOICE);
        Term *a = remove_from(removal, term_replace(terms, condition, atom, sides[0]));
        Term *b = remove_from(removal, term_replace(terms, condition, atom, sides[1]));
        Term *either_way = term_and(terms, a, b);
        if (atom->kind == TERM_CHOICE) {
            Term *first = remove_from(removal, atom->operands[0]),
                 *second = remove_from(removal, term_not(terms, atom->operands[0]));
            return term_or(terms, either_way, term_or(terms, term_and(terms, first, a), term_and(terms, second, b)));
        }
        const bool takes_better =
            condition->kind == TERM_AT_MOST_ZERO && (atom->kind == TERM_MIN) == (sum->coefficients[i] > 0);
        return takes_better ? term_or(terms, a, b) : either_way;
    }
    return NULL;
}

static Term *remove_from_comparison(Removal *removal, Term *condition)
{
    Terms *terms = removal->terms;
    Sum sum, worst;
    sum_of(&sum, condition->operands[0]);
    Term *cases = by_cases(removal, condition, &sum);
    if (cases || condition->kind == TERM_IS_ZERO)
        return cases ? cases : terms->zero;
    sum_clear(&worst);
    worst.constant = sum.constant;
    for (size_t i = 0; i < sum.count; i++) {
        Term *atom = sum.atoms[i];
        if (atom->depends & removal->hidden)
            sum_add(&worst, terms->one,
                    wide_mul(sum.coefficients[i], sum.coefficients[i] > 0 ? atom->range.high : atom->range.low));
        else
            sum_add(&worst, atom, sum.coefficients[i]);
    }
    return worst.overflowed ? terms->zero : term_le(terms, sum_build(terms, &worst), terms->zero);
}

static Term *remove_from_connective(Removal *removal, Term *condition)
{
    Terms *terms = removal->terms;
    const bool is_negated = condition->kind == TERM_NOT;
    Term *inner = is_negated ? condition->operands[0] : condition;
    if (inner->kind == TERM_IS_ZERO) {
        Term *value = inner->operands[0];
        return term_or(terms, remove_from(removal, term_lt(terms, value, terms->zero)),
                       remove_from(removal, term_lt(terms, terms->zero, value)));
    }
    Term **parts = ARENA_ARRAY(terms->arena, Term *, inner->count);
    for (size_t i = 0; i < inner->count; i++) {
        Term *part = inner->operands[i];
        parts[i] =
            is_negated ? term_not(terms, remove_from(removal, term_not(terms, part))) : remove_from(removal, part);
        if (term_is_false(parts[i]))
            return is_negated ? terms->one : terms->zero;
    }
    Term *all = term_all(terms, parts, inner->count);
    return is_negated ? term_not(terms, all) : all;
}

static Term *remove_from(Removal *removal, Term *condition)
{
    if (!(condition->depends & removal->hidden))
        return condition;
    Term *result = map_get(&removal->done, condition);
    if (!result) {
        const bool is_connective = condition->kind == TERM_ALL || condition->kind == TERM_NOT;
        result =
            is_connective ? remove_from_connective(removal, condition) : remove_from_comparison(removal, condition);
        map_put(removal->terms->arena, &removal->done, condition, result);
    }
    return result;
}

Term *eliminate_for_all(Terms *terms, Term *condition, unsigned hidden)
{
    return remove_from(&(Removal){.terms = terms, .hidden = hidden}, condition);
}

static bool has_bound(Terms *terms, Term *condition)
{
    TermList comparisons = {0};
    term_collect(terms, condition, TERM_AT_MOST_ZERO, SYMBOL_DATA, &comparisons);
    term_collect(terms, condition, TERM_IS_ZERO, SYMBOL_DATA, &comparisons);
    for (size_t i = 0; i < comparisons.count; i++)
        if (term_has_bare_index(terms, comparisons.items[i]))
            return true;
    return false;
}

// A loop that runs until its data says stop can be taken to go round once more, whatever the contract.
static Term *short_loops_only(Terms *terms, Term *condition)
{
    TermList data = {0};
    term_collect(terms, condition, TERM_SYMBOL, SYMBOL_DATA, &data);
    Term *result = condition;
    for (size_t i = 0; i < data.count; i++) {
        if (!data.items[i]->symbol->is_trip_count)
            return eliminate_for_all(terms, condition, SYMBOL_DATA);
        result = term_and(terms, result, term_le(terms, data.items[i], terms->one));
    }
    return result;
}

Term *eliminate_counts(Terms *terms, Term *path)
{
    TermList parts = {0};
    if (!(path->depends & SYMBOL_DATA))
        return path;
    for (size_t i = 0; i < term_conjunct_count(path); i++) {
        Term *conjunct = term_conjunct(path, i);
        Term *part = has_bound(terms, conjunct) ? short_loops_only(terms, conjunct) : conjunct;
        LIST_PUSH(terms->arena, parts, part);
    }
    return term_all(terms, parts.items, parts.count);
}
