#include "engine/solve/guess.h"

enum { STARTS = 8, REPAIRS = 12, ROUND_SIZE = 128 };

typedef struct {
    Terms *terms;
    TermList symbols;
    Wide *values;
    uint64_t random;
} Guess;

static size_t pick(Guess *guess, size_t count)
{
    guess->random = guess->random * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(guess->random >> 33) % count;
}

// Two uses of one function must agree, which is simplest if they always do.
static void set_symbol(Guess *guess, const Term *symbol, Wide value)
{
    for (size_t i = 0; i < guess->symbols.count; i++)
        if (guess->symbols.items[i]->symbol == symbol->symbol)
            guess->values[i] = interval_clamp(value, symbol->range);
}

// From the corners of the symbols' ranges and their typical values.
static void start(Guess *guess, size_t attempt)
{
    for (size_t i = 0; i < guess->symbols.count; i++) {
        const Term *symbol = guess->symbols.items[i];
        const Wide typical = symbol->symbol->typical;
        const bool is_size = symbol->symbol->kind & (SYMBOL_INPUT | SYMBOL_OPEN) && symbol->range.high > ROUND_SIZE;
        const Wide choices[] = {typical, is_size ? ROUND_SIZE : symbol->range.high, typical + 1,
                                is_size ? ROUND_SIZE : typical};
        set_symbol(guess, symbol, choices[attempt < 2 ? attempt : pick(guess, COUNT(choices))]);
    }
}

static Wide value_of(const Guess *guess, Term *term)
{
    return term_evaluate(guess->terms, term).low;
}

// The least change of an operand that changes `factor` times it by `change` or more.
static Wide share_of(Wide change, Wide factor)
{
    const Wide steps = (wide_abs(change) + wide_abs(factor) - 1) / wide_abs(factor);
    return (change < 0) == (factor < 0) ? steps : -steps;
}

// An operand that is on the wrong side of what is wanted of a conjunction.
static Term *culprit(Guess *guess, const Term *all, bool is_wanted)
{
    const size_t first = pick(guess, all->count);
    for (size_t i = 0; is_wanted && i < all->count; i++)
        if (!value_of(guess, all->operands[(first + i) % all->count]))
            return all->operands[(first + i) % all->count];
    return all->operands[first];
}

// Changes one symbol so that the term moves by `change`, as far as that is easy to see.
static void nudge(Guess *guess, Term *term, Wide change)
{
    if (!change || term_is_constant(term) || wide_abs(change) >= WIDE_INFINITY / 2)
        return;
    const size_t any = term->count ? pick(guess, term->count) : 0;
    switch (term->kind) {
    case TERM_SYMBOL:
        set_symbol(guess, term, value_of(guess, term) + change);
        break;
    case TERM_SUM:
        nudge(guess, term->operands[any], share_of(change, term->coefficients[any]));
        break;
    case TERM_PRODUCT: {
        Wide others = 1;
        for (size_t i = 0; i < term->count; i++)
            others = i == any ? others : wide_mul(others, value_of(guess, term->operands[i]));
        nudge(guess, term->operands[any], others ? share_of(change, others) : 1);
        break;
    }
    case TERM_DIV:
        nudge(guess, term->operands[0], wide_mul(change, value_of(guess, term->operands[1])));
        break;
    case TERM_MOD:
    case TERM_WRAP:
        nudge(guess, term->operands[0], change);
        break;
    case TERM_MIN:
    case TERM_MAX:
    case TERM_BITWISE:
        nudge(guess, term->operands[term_is_constant(term->operands[any]) ? 1 - any : any], change);
        break;
    case TERM_CHOICE: {
        const bool holds = value_of(guess, term->operands[0]);
        Term *side = term->operands[holds ? 1 : 2];
        if (term_is_constant(side))
            nudge(guess, term->operands[0], holds ? -1 : 1);
        else
            nudge(guess, side, change);
        break;
    }
    case TERM_AT_MOST_ZERO:
    case TERM_IS_ZERO:
        nudge(guess, term->operands[0], (change < 0) - value_of(guess, term->operands[0]));
        break;
    case TERM_NOT:
        nudge(guess, term->operands[0], -change);
        break;
    case TERM_ALL:
        nudge(guess, culprit(guess, term, change > 0), change);
        break;
    case TERM_CONSTANT:
    case TERM_REAL:
        break;
    }
}

static bool holds(const Guess *guess, Term *condition)
{
    Terms *terms = guess->terms;
    terms_assign(terms, NULL, 0);
    for (size_t i = 0; i < guess->symbols.count; i++)
        term_assign(terms, guess->symbols.items[i], guess->values[i]);
    const bool is_true = term_evaluate(terms, condition).low == 1;
    terms->work += terms->values.count / 4;
    return is_true;
}

bool guess_model(Terms *terms, Term *condition, Bindings *model)
{
    Guess guess = {terms, term_symbols(terms, condition, SYMBOL_ANY), .random = 1};
    guess.values = ARENA_ARRAY(terms->arena, Wide, guess.symbols.count);
    for (size_t attempt = 0; attempt < (size_t)STARTS * REPAIRS; attempt++) {
        if (attempt % REPAIRS)
            nudge(&guess, condition, 1);
        else
            start(&guess, attempt / REPAIRS);
        if (!holds(&guess, condition))
            continue;
        for (size_t i = 0; i < guess.symbols.count; i++)
            LIST_PUSH(terms->arena, *model, (Binding){guess.symbols.items[i], term_constant(terms, guess.values[i])});
        return true;
    }
    return false;
}
