// Searching, rewriting and evaluating terms.
#ifndef CUVET_ENGINE_TERM_WALK_H
#define CUVET_ENGINE_TERM_WALK_H

#include "engine/term/term.h"

// The value at each offset `first + step * i`.
typedef struct Table {
    Wide first, step;
    size_t count;
    const int64_t *values;
} Table;

// The values that a symbol with a table has at these offsets.
Interval table_range(const Symbol *symbol, Interval offsets);

// Replaces all at once. Each `from` depends on some symbol.
Term *term_substitute(Terms *terms, Term *term, const Binding *bindings, size_t count);
// The same, in each place that is not NULL. What the terms share is rewritten once.
void term_substitute_each(Terms *terms, Term **const *places, size_t place_count, const Binding *bindings,
                          size_t count);
Term *term_replace(Terms *terms, Term *term, Term *from, Term *to);
// Leaves the operands of symbols alone, so that each symbol stays the same datum.
Term *term_replace_outside_symbols(Terms *terms, Term *term, Term *from, Term *to);
bool term_mentions(Terms *terms, Term *term, Term *part);
// Appends each distinct part of this kind that depends on one of the SymbolKinds `depends`, inner parts first.
void term_collect(Terms *terms, Term *term, TermKind kind, unsigned depends, TermList *out);
// Those that are not only in the operands of symbols.
TermList term_parts_outside_symbols(Terms *terms, Term *term, TermKind kind);
TermList term_symbols(Terms *terms, Term *term, unsigned kinds);
// Whether a symbol in `term`, or floating-point arithmetic on data, is a function of `part`.
bool term_is_operand(Terms *terms, Term *term, Term *part);
// With what memory held before it was forgotten on mere suspicion, in place of what was loaded from it since.
Term *term_as_before(Terms *terms, Term *term);
// Whether it rests on data or on a lost value. What a table lists is neither.
bool term_is_lost(Terms *terms, Term *term);
// Whether the index of a thread, a block or an iteration has a part in its value, other than to pick a datum or a side.
bool term_has_bare_index(Terms *terms, Term *term);
// Whether `term` is start + step * variable, with neither part mentioning the variable.
bool term_split(Terms *terms, Term *term, Term *variable, Term **start, Term **step);
// The kind of a TERM_SYMBOL itself, whatever its operands are.
SymbolKind term_symbol_kind(const Term *symbol);
// The conjuncts of `all` that `left_out` lacks, and that depend on the SymbolKinds `allowed` alone.
Term *term_without(Terms *terms, Term *all, Term *left_out, unsigned allowed);
bool term_list_has(const TermList *list, const Term *term);

// Gives the `from` terms the values of their constant `to`, until the next call. Others keep their whole range.
void terms_assign(Terms *terms, const Binding *bindings, size_t count);
void term_assign(Terms *terms, Term *symbol, Wide value);
void term_assign_range(Terms *terms, Term *symbol, Interval range);
Interval term_evaluate(Terms *terms, Term *term);

#endif
