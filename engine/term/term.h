// Symbolic values over the mathematical integers. Terms are simplified as they are built and are unique, so equal
// polynomials are the same pointer. A condition is a term that is 0 or 1.
#ifndef CUVET_ENGINE_TERM_H
#define CUVET_ENGINE_TERM_H

#include "engine/term/interval.h"
#include "ir/arena.h"
#include "ir/hash.h"

// Who chooses a symbol's value decides whether a witness may rest on it.
typedef enum {
    SYMBOL_THREAD = 1 << 0,    // threadIdx
    SYMBOL_BLOCK = 1 << 1,     // blockIdx
    SYMBOL_ITERATION = 1 << 2, // how often a summarised loop has gone round
    SYMBOL_INPUT = 1 << 3,     // the user: argv, the environment, a number read from a stream
    SYMBOL_DEVICE = 1 << 4,    // the GPU: a queried property, an allocation's success
    SYMBOL_OPEN = 1 << 5,      // code that is not in view: an entry's argument, an external result
    SYMBOL_DATA = 1 << 6,      // the contents of a buffer
    SYMBOL_UNKNOWN = 1 << 7,   // nobody: the analysis lost track
    SYMBOLS_KNOWN = SYMBOL_THREAD | SYMBOL_BLOCK | SYMBOL_ITERATION | SYMBOL_INPUT | SYMBOL_DEVICE,
    SYMBOL_ANY = 0xff,
} SymbolKind;

typedef struct Term Term;

typedef struct {
    Term *from, *to;
} Binding;

typedef LIST(Binding) Bindings;

// The values of an input that a default finding may rest on.
typedef struct {
    Interval unchecked;  // when the program accepts values up to the top of `checked`
    Interval checked;    // when it refuses those
    int64_t multiple;    // that they all are; 0 for any
    bool reaches_limits; // one that makes arithmetic wrap, or a size pass a device's limit, is ordinary too
} Ordinary;

typedef struct {
    SymbolKind kind;
    Interval range;
    const char *name;    // for an input, where it comes from; for an unknown, why
    int argument;        // an input's position in argv, or 0
    int64_t typical;     // what a witness prefers
    bool is_trip_count;  // of a loop
    bool is_placeholder; // for a variable, while a loop is probed
    bool open_if_fixed;  // host data: at a constant place it is a parameter of the program, and counts as open
    bool is_unset;       // what a variable holds before it is set
    bool is_related;     // a lost value that the program keeps in some relation to others
    bool may_be_stray;   // a shuffle's result that may come from a lane which took no part
    bool may_alias;      // a pointer that may point to any object that has escaped
    const void *origin;  // the `cause` of Terms when it was lost
    const void *holder;  // the object that a datum was loaded from; may be NULL
    Term *fact;          // always holds; may be NULL
    Term *next, *round;  // of what a loop works out from data: its value after that round of the probe
    Bindings earlier;    // of memory, by offset; see term_as_before
    Term *rounds;        // of an iteration: how many whole ones its loop makes

    const struct Table
        *table; // its value for each value of its operand, which the solver does not see; see engine/term/walk.h
    struct Cursor *cursor;    // the result of an atomic addition; see engine/trace/cursor.h
    const Ordinary *ordinary; // of an input; NULL for a number that a user types

    uint32_t pattern_stamp, pattern_number; // scratch space; see engine/solve/memo.c
} Symbol;

typedef enum {
    TERM_CONSTANT,
    TERM_SYMBOL, // a function of its operands
    TERM_SUM,    // constant + coefficients[i] * operands[i]; no operand is a sum
    TERM_PRODUCT,
    TERM_DIV,
    TERM_MOD,
    TERM_WRAP, // the operand brought into `range` by two's complement
    TERM_MIN,
    TERM_MAX,
    TERM_BITWISE, // `constant` is '&', '|' or '^'
    TERM_REAL,    // `constant` is a RealOp
    TERM_CHOICE,  // operands[0] ? operands[1] : operands[2]
    TERM_AT_MOST_ZERO,
    TERM_IS_ZERO,
    TERM_NOT,
    TERM_ALL,
} TermKind;

// What the walks read of each term comes first, so that it shares a cache line.
struct Term {
    TermKind kind : 8;
    uint8_t refutation; // the solver's
    uint8_t depends;    // the SymbolKinds in it
    uint16_t depth;
    uint32_t id, count;
    // Scratch space of the walks; a field is valid while its stamp is current.
    uint32_t conjunct_stamp, visit_stamp, rewrite_stamp;
    uint64_t signature; // one bit for each symbol in it, which other symbols share
    Term **operands;
    Term *negation;
    union {
        Term *rewritten;
        uint32_t pattern_number; // see engine/solve/memo.c
    };
    union {
        Symbol *symbol;     // TERM_SYMBOL
        Wide *coefficients; // TERM_SUM
    };
    Wide constant;
    Interval range;
    uint32_t value_stamp, value_index; // in the values of Terms
    Term *definition;
};

typedef LIST(Term *) TermList;

// Owns terms through its arena. `context` lists the thread and iteration symbols that a new unknown may depend on.
typedef struct {
    Arena *arena;
    HashTable unique;
    TermList all;          // by id
    LIST(Interval) values; // under the current assignment
    uint32_t stamp, value_stamp, conjunct_stamp;
    size_t work;        // grows with each term that is built or looked up
    double work_factor; // see engine/budget.h
    Term *zero, *one;
    Term *small[256]; // constants from 0
    TermList context;
    const void *cause; // what is being run; terms only pass it on
} Terms;

void terms_init(Terms *terms, Arena *arena);

Term *term_constant(Terms *terms, Wide value);
Symbol *symbol_new(Terms *terms, SymbolKind kind, Interval range, const char *name);
Term *term_apply(Terms *terms, Symbol *symbol, Term *const *operands, size_t count);
// A new symbol without operands, and a new one that varies with the context.
Term *term_variable(Terms *terms, SymbolKind kind, Interval range, const char *name);
Term *term_fresh(Terms *terms, SymbolKind kind, Interval range, const char *name);

Term *term_add(Terms *terms, Term *a, Term *b);
Term *term_sub(Terms *terms, Term *a, Term *b);
Term *term_mul(Terms *terms, Term *a, Term *b);
Term *term_plus(Terms *terms, Term *a, Wide amount);
Term *term_times(Terms *terms, Term *a, Wide factor);
// Holds the range of a - b, and builds no term.
Interval term_distance(const Term *a, const Term *b);
// As in engine/term/interval.h.
Term *term_div(Terms *terms, Term *a, Term *divisor);
Term *term_mod(Terms *terms, Term *a, Term *divisor);
Term *term_wrap(Terms *terms, Term *a, Interval type);
Term *term_bitwise(Terms *terms, char operation, Term *a, Term *b);
Term *term_min(Terms *terms, Term *a, Term *b);
Term *term_max(Terms *terms, Term *a, Term *b);

Term *term_le(Terms *terms, Term *a, Term *b);
Term *term_lt(Terms *terms, Term *a, Term *b);
Term *term_eq(Terms *terms, Term *a, Term *b);
Term *term_ne(Terms *terms, Term *a, Term *b);
Term *term_within(Terms *terms, Term *a, Interval range);
// These take any term as a condition: true when it is not zero.
Term *term_truth(Terms *terms, Term *a);
Term *term_not(Terms *terms, Term *a);
Term *term_and(Terms *terms, Term *a, Term *b);
Term *term_or(Terms *terms, Term *a, Term *b);
Term *term_all(Terms *terms, Term *const *conditions, size_t count);
Term *term_choice(Terms *terms, Term *condition, Term *then, Term *otherwise);

static inline bool term_is_constant(const Term *term)
{
    return term->kind == TERM_CONSTANT;
}

static inline bool term_is_false(const Term *term)
{
    return term->kind == TERM_CONSTANT && term->constant == 0;
}

static inline bool term_is_true(const Term *term)
{
    return term->kind == TERM_CONSTANT && term->constant != 0;
}

// The operands of a TERM_ALL, in order of id, or else the condition alone.
static inline size_t term_conjunct_count(const Term *term)
{
    return term->kind == TERM_ALL ? term->count : !term_is_true(term);
}

static inline Term *term_conjunct(Term *term, size_t index)
{
    return term->kind == TERM_ALL ? term->operands[index] : term;
}

static inline bool term_has_conjunct(Term *all, const Term *condition)
{
    size_t low = 0;
    for (size_t high = term_conjunct_count(all); low + 1 < high;) {
        const size_t middle = (low + high) / 2;
        *(all->operands[middle]->id <= condition->id ? &low : &high) = middle;
    }
    return !term_is_true(all) && term_conjunct(all, low) == condition;
}

#endif
