#include "engine/solve/memo.h"

#include <string.h>

enum { MAX_ANSWERS = 1 << 18 };

typedef struct {
    size_t place; // in what `unknowns_of` lists
    Wide value;
} Value;

typedef struct {
    uint64_t hash[2];
    Recollection outcome;
    LIST(Value) model;
} Entry;

typedef struct {
    Pattern pattern;
    uint32_t stamp, count; // of the terms and symbols met so far
} Walk;

// Two unlike mixers, since a collision would be a false proof.
static void add_word(Walk *walk, uint64_t word)
{
    const uint64_t sum = (walk->pattern.hash[1] + word) * 0xff51afd7ed558ccdU;
    walk->pattern.hash[0] = hash_mix(walk->pattern.hash[0], word);
    walk->pattern.hash[1] = sum << 31 | sum >> 33;
}

static void add_wide(Walk *walk, Wide number)
{
    add_word(walk, (uint64_t)number);
    add_word(walk, (uint64_t)((number - (int64_t)number) / ((Wide)1 << 64)));
}

static void add_structure(Walk *walk, uint64_t word)
{
    add_word(walk, word);
    walk->pattern.outline = hash_mix(walk->pattern.outline, word);
}

static void add_term(Walk *walk, Term *term);

static void add_symbol(Walk *walk, const Term *term)
{
    Symbol *symbol = term->symbol;
    if (symbol->pattern_stamp != walk->stamp) {
        symbol->pattern_stamp = walk->stamp;
        symbol->pattern_number = ++walk->count;
        add_structure(walk, symbol->fact != NULL);
        if (symbol->fact)
            add_term(walk, symbol->fact);
    }
    add_structure(walk, (uint64_t)symbol->pattern_number << 17 | symbol->open_if_fixed << 16 | term->depends << 8 |
                            symbol->kind);
    add_word(walk, (uint64_t)symbol->typical);
    add_wide(walk, term->range.low);
    add_wide(walk, term->range.high);
    walk->pattern.has_table |= symbol->table != NULL;
}

static void add_term(Walk *walk, Term *term)
{
    if (term->visit_stamp == walk->stamp) {
        add_structure(walk, term->pattern_number);
        return;
    }
    term->visit_stamp = walk->stamp;
    term->pattern_number = ++walk->count;
    add_structure(walk, ((uint64_t)term->count << 8 | term->kind) << 32 | (uint64_t)1 << 31);
    if (term->kind == TERM_SYMBOL)
        add_symbol(walk, term);
    else if (term->kind < TERM_CHOICE)
        add_wide(walk, term->constant);
    for (size_t i = 0; i < term->count; i++) {
        if (term->kind == TERM_SUM)
            add_wide(walk, term->coefficients[i]);
        add_term(walk, term->operands[i]);
    }
}

Pattern pattern_of(Terms *terms, Term *const *conditions, size_t count, Stage stage)
{
    Walk walk = {.stamp = ++terms->stamp};
    add_structure(&walk, stage + 1);
    for (size_t i = 0; i < count; i++)
        add_term(&walk, conditions[i]);
    return walk.pattern;
}

// What a model gives values to, in an order that the pattern fixes.
static TermList unknowns_of(Terms *terms, Term *condition)
{
    TermList unknowns = {0};
    term_collect(terms, condition, TERM_REAL, SYMBOL_ANY, &unknowns);
    const TermList symbols = term_symbols(terms, condition, SYMBOL_ANY);
    for (size_t i = 0; i < symbols.count; i++)
        LIST_PUSH(terms->arena, unknowns, symbols.items[i]);
    return unknowns;
}

static HashEntry *find(const Memo *memo, HashEntry *place, Pattern pattern)
{
    while (place->item && (place->hash != (uint32_t)pattern.hash[0] ||
                           memcmp(((const Entry *)place->item)->hash, pattern.hash, sizeof pattern.hash) != 0))
        place = hash_next(&memo->answers, place);
    return place;
}

const Recollection *memo_recall(const Memo *memo, Terms *terms, Term *condition, Pattern pattern, Bindings *model)
{
    const Entry *entry =
        memo->answers.count ? find(memo, hash_first(&memo->answers, (uint32_t)pattern.hash[0]), pattern)->item : NULL;
    if (!entry)
        return NULL;
    const TermList unknowns = entry->model.count ? unknowns_of(terms, condition) : (TermList){0};
    for (size_t i = 0; i < entry->model.count; i++) {
        const Value value = entry->model.items[i];
        LIST_PUSH(terms->arena, *model, (Binding){unknowns.items[value.place], term_constant(terms, value.value)});
    }
    return &entry->outcome;
}

void memo_store(Memo *memo, Terms *terms, Term *condition, Pattern pattern, Recollection outcome, const Bindings *model)
{
    // A model is only as good as the table's contents, which the pattern leaves out.
    if (outcome.answer != ANSWER_NO && model && pattern.has_table)
        return;
    if (memo->answers.count == MAX_ANSWERS)
        memo_release(memo);
    Entry *entry = ARENA_NEW(&memo->arena, Entry);
    *entry = (Entry){{pattern.hash[0], pattern.hash[1]}, .outcome = outcome};
    const TermList unknowns = model && outcome.answer == ANSWER_YES ? unknowns_of(terms, condition) : (TermList){0};
    for (size_t i = 0; unknowns.count && i < model->count; i++)
        for (size_t place = 0; place < unknowns.count; place++)
            if (unknowns.items[place] == model->items[i].from)
                LIST_PUSH(&memo->arena, entry->model, (Value){place, model->items[i].to->constant});
    HashEntry *place = find(memo, hash_search(&memo->arena, &memo->answers, (uint32_t)pattern.hash[0]), pattern);
    if (!place->item)
        hash_fill(&memo->answers, place, (HashEntry){entry, (uint32_t)pattern.hash[0], 0});
}

void memo_release(Memo *memo)
{
    arena_release(&memo->arena);
    memo->answers = (HashTable){0};
}
