#include "engine/judge/rounds.h"

#include "engine/term/walk.h"

enum { HIDDEN = SYMBOL_DATA | SYMBOL_UNKNOWN };

// The limit that stands for the bound; NULL when the condition is no upper bound on a loop's index.
static Term *limit_for(Terms *terms, Term *condition, unsigned *count_depends)
{
    if (condition->kind != TERM_AT_MOST_ZERO || condition->operands[0]->kind != TERM_SUM)
        return NULL;
    const Term *sum = condition->operands[0];
    TermList indices = {0};
    unsigned index_depends = 0;
    for (size_t i = 0; i < sum->count; i++) {
        Term *atom = sum->operands[i];
        if (atom->depends & HIDDEN) {
            *count_depends |= atom->depends;
        } else if (atom->depends & (SYMBOL_THREAD | SYMBOL_BLOCK | SYMBOL_ITERATION)) {
            if (sum->coefficients[i] < 0)
                return NULL;
            index_depends |= atom->depends;
            term_collect(terms, atom, TERM_SYMBOL, SYMBOL_THREAD | SYMBOL_BLOCK | SYMBOL_ITERATION, &indices);
        }
    }
    if (!*count_depends || !(index_depends & SYMBOL_ITERATION))
        return NULL;
    const bool has_two_rounds = index_depends == SYMBOL_ITERATION && !(*count_depends & SYMBOL_UNKNOWN);
    Term *limit = terms->one;
    for (size_t i = 0; i < indices.count; i++) {
        const bool has_two = indices.items[i]->depends == SYMBOL_THREAD || has_two_rounds;
        limit = term_and(terms, limit, term_le(terms, indices.items[i], has_two ? terms->one : terms->zero));
    }
    return limit;
}

// That the round before was run too is a bound as well, behind "this is the first round, or".
static Term *limit_in(Terms *terms, Term *condition, unsigned *count_depends)
{
    if (condition->kind != TERM_NOT || condition->operands[0]->kind != TERM_ALL || condition->operands[0]->count != 2)
        return limit_for(terms, condition, count_depends);
    Term *const *sides = condition->operands[0]->operands;
    const size_t known = sides[0]->depends != SYMBOL_ITERATION;
    Term *limit = sides[known]->depends == SYMBOL_ITERATION
                      ? limit_for(terms, term_not(terms, sides[!known]), count_depends)
                      : NULL;
    return limit ? term_or(terms, term_not(terms, sides[known]), limit) : NULL;
}

FirstRounds first_rounds(Terms *terms, Term *path)
{
    FirstRounds rounds = {.path = path};
    if (!(path->depends & HIDDEN) || !(path->depends & SYMBOL_ITERATION))
        return rounds;
    TermList parts = {0};
    for (size_t i = 0; i < term_conjunct_count(path); i++) {
        unsigned depends = 0;
        Term *condition = term_conjunct(path, i), *limit = limit_in(terms, condition, &depends);
        LIST_PUSH(terms->arena, parts, limit ? limit : condition);
        rounds.count_is_private |= limit && depends & SYMBOL_THREAD;
        rounds.count_is_lost |= limit && depends & SYMBOL_UNKNOWN;
    }
    rounds.path = term_all(terms, parts.items, parts.count);
    return rounds;
}
