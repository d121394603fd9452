#include "engine/solve/slice.h"

typedef struct {
    uint32_t linked, searched; // stamps: a linked term's symbols are all in the slice
    uint64_t signature;        // of all that is linked
    bool loosely;
} Slice;

static bool is_ignored(const Slice *slice, const Term *parent, const Term *operand)
{
    return slice->loosely && parent->kind == TERM_SYMBOL && operand->depends == SYMBOL_ITERATION;
}

static void link_term(Slice *slice, Term *term)
{
    if (!term->depends || term->rewrite_stamp == slice->linked)
        return;
    term->rewrite_stamp = slice->linked;
    slice->signature |= term->signature;
    for (size_t i = 0; i < term->count; i++)
        if (!is_ignored(slice, term, term->operands[i]))
            link_term(slice, term->operands[i]);
}

static bool touches(const Slice *slice, Term *term)
{
    if (!(term->signature & slice->signature) || term->visit_stamp == slice->searched)
        return false;
    if (term->rewrite_stamp == slice->linked)
        return true;
    for (size_t i = 0; i < term->count; i++)
        if (!is_ignored(slice, term, term->operands[i]) && touches(slice, term->operands[i]))
            return true;
    term->visit_stamp = slice->searched;
    return false;
}

void slice_into(Terms *terms, Arena *arena, Term *context, Term *seed, bool loosely, TermList *out)
{
    Slice slice = {.linked = ++terms->stamp, .loosely = loosely};
    link_term(&slice, seed);
    const size_t count = term_conjunct_count(context);
    bool few[256] = {0};
    bool *taken = count <= COUNT(few) ? few : ARENA_ARRAY(arena, bool, count);
    for (size_t first = out->count;; first = out->count) {
        slice.searched = ++terms->stamp;
        for (size_t i = count; i--;) {
            Term *conjunct = term_conjunct(context, i);
            if (!taken[i] && (term_is_false(conjunct) || touches(&slice, conjunct))) {
                taken[i] = true;
                LIST_PUSH(arena, *out, conjunct);
            }
        }
        if (first == out->count)
            return;
        for (size_t i = first; i < out->count; i++)
            link_term(&slice, out->items[i]);
    }
}

Term *slice_of(Terms *terms, Term *context, Term *seed, bool loosely)
{
    TermList parts = {0};
    slice_into(terms, terms->arena, context, seed, loosely, &parts);
    return term_all(terms, parts.items, parts.count);
}
