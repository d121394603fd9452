#include "engine/judge/need.h"

#include "engine/judge/bound.h"
#include "engine/term/shape.h"
#include "engine/trace/tensor.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_TEXT_BYTES = 400 };

// Stands in a text for a value that the user has no name for. Such a text is no need.
static const char nameless[] = "\a";

static const char *spell(const Bounding *bounding, Term *term);

#define FORMAT(bounding, ...) arena_format((bounding)->solver->terms->arena, __VA_ARGS__)

static const char *spell_operand(const Bounding *bounding, Term *term)
{
    const bool is_word =
        term_is_constant(term) || term->kind == TERM_MIN || term->kind == TERM_MAX || trace_name(bounding->trace, term);
    return FORMAT(bounding, is_word ? "%s" : "(%s)", spell(bounding, term));
}

// With a `sign`, only the parts of that sign, as positive ones.
static const char *spell_sum(const Bounding *bounding, Term *term, int sign)
{
    Sum sum;
    sum_of(&sum, term);
    const char *text = "";
    for (int side = 1; side >= -1; side -= 2)
        for (size_t i = 0; i <= sum.count && (!sign || side == sign); i++) {
            const Wide factor = side * (i < sum.count ? sum.coefficients[i] : sum.constant);
            if (factor <= 0 || strlen(text) > MAX_TEXT_BYTES)
                continue;
            const char *atom =
                i == sum.count ? NULL
                               : (sum.atoms[i]->kind == TERM_PRODUCT ? spell : spell_operand)(bounding, sum.atoms[i]);
            const char *number = FORMAT(bounding, "%" PRIu64, (uint64_t)wide_min(factor, UINT64_MAX));
            text = FORMAT(bounding, "%s%s%s%s%s", text,
                          side < 0 && !sign ? *text ? " - " : "-"
                          : *text           ? " + "
                                            : "",
                          factor > 1 || !atom ? number : "", factor > 1 && atom ? " * " : "", atom ? atom : "");
        }
    return *text ? text : "0";
}

static const char *spell_list(const Bounding *bounding, const Term *term, const char *between)
{
    const char *text = spell_operand(bounding, term->operands[0]);
    for (size_t i = 1; i < term->count; i++)
        text = FORMAT(bounding, "%s %s %s", text, between, spell_operand(bounding, term->operands[i]));
    return text;
}

static const char *spell(const Bounding *bounding, Term *term)
{
    const char *name = trace_name(bounding->trace, term);
    if (name)
        return name;
    Term *const *operands = term->operands;
    switch (term->kind) {
    case TERM_PRODUCT:
        return spell_list(bounding, term, "*");
    case TERM_DIV:
    case TERM_MOD:
        return spell_list(bounding, term, term->kind == TERM_DIV ? "/" : "%");
    case TERM_BITWISE:
        return spell_list(bounding, term, (const char[]){(char)term->constant, 0});
    case TERM_ALL:
        return spell_list(bounding, term, "&&");
    case TERM_MIN:
    case TERM_MAX:
        return FORMAT(bounding, "%s(%s, %s)", term->kind == TERM_MIN ? "min" : "max", spell(bounding, operands[0]),
                      spell(bounding, operands[1]));
    case TERM_CHOICE:
        return FORMAT(bounding, "%s ? %s : %s", spell(bounding, operands[0]), spell_operand(bounding, operands[1]),
                      spell_operand(bounding, operands[2]));
    case TERM_AT_MOST_ZERO:
    case TERM_IS_ZERO:
        return FORMAT(bounding, "%s %s %s", spell_sum(bounding, operands[0], 1),
                      term->kind == TERM_IS_ZERO ? "==" : "<=", spell_sum(bounding, operands[0], -1));
    case TERM_NOT:
        return FORMAT(bounding, "!%s", spell_operand(bounding, operands[0]));
    case TERM_SYMBOL:
    case TERM_REAL:
        return nameless;
    case TERM_WRAP:
        return spell(bounding, operands[0]);
    default:
        return spell_sum(bounding, term, 0);
    }
}

const char *need_spell(const Bounding *bounding, Term *term)
{
    return spell(bounding, term);
}

typedef struct {
    Bounding bounding;
    LIST(const char *) clauses;
    Term *condition; // those that are terms
} Need;

static void add_clause(Need *need, const char *clause)
{
    LIST_PUSH(need->bounding.solver->terms->arena, need->clauses, clause);
}

// The bytes from `offset` on lie within `size`, or within what `name` points to when that is NULL.
static bool add_extent(Need *need, Term *offset, Term *size, const char *name)
{
    Bounding *bounding = &need->bounding;
    Terms *terms = bounding->solver->terms;
    offset = bound_simplify(bounding, offset);
    Term *end = term_add(terms, offset, bound_simplify(bounding, bounding->event->region.bytes));
    Term *most = bound_above(bounding, size ? term_sub(terms, end, bound_simplify(bounding, size)) : end);
    bounding->steps = 0;
    if (!most || !bound_is_natural(bounding, offset))
        return false;
    bounding->steps = 0;
    Term *fits = term_le(terms, most, terms->zero);
    if (!size)
        add_clause(need, FORMAT(bounding, "'%s' holds at least %s bytes", name, spell(bounding, most)));
    else if (!solver_refutes(bounding->solver, term_and(terms, bounding->event->path, need->condition),
                             term_not(terms, fits)))
        add_clause(need, spell(bounding, fits));
    need->condition = size ? term_and(terms, need->condition, fits) : need->condition;
    return true;
}

static void add_assumptions(Need *need)
{
    const Bounding *bounding = &need->bounding;
    Terms *terms = bounding->solver->terms;
    const char *sizes = NULL;
    for (size_t i = 0; i < bounding->not_negative.count; i++) {
        Term *value = bounding->not_negative.items[i], *holds = term_le(terms, terms->zero, value);
        need->condition = term_and(terms, need->condition, holds);
        if (value->kind == TERM_SUM)
            add_clause(need, spell(bounding, holds));
        else
            sizes = sizes ? FORMAT(bounding, "%s, %s", sizes, spell(bounding, value)) : spell(bounding, value);
    }
    if (sizes)
        add_clause(need, FORMAT(bounding, "%s >= 0", sizes));
    if (bounding->ignores_wraps || bounding->event->region.marks->doubt)
        add_clause(need, "no size or index overflows its type");
}

const char *need_of(Solver *solver, const Trace *trace, const Event *access)
{
    Terms *terms = solver->terms;
    const Region *region = &access->region;
    const Object *object = region->object;
    const char *argument = object->tensor ? object->tensor->name : NULL;
    const char *name = object->size ? argument : trace_name(trace, object->exists);
    if (!object->size && !name)
        return NULL;
    Need need = {.condition = terms->one};
    bound_start(&need.bounding, solver, trace, access);
    const Window window = region_window(region);
    if ((window.size && !add_extent(&need, term_sub(terms, region->offset, window.start), window.size, NULL)) ||
        !add_extent(&need, region->offset, argument ? NULL : object->size, name))
        return NULL;
    add_assumptions(&need);
    if (!need.clauses.count || solver_refutes(solver, access->path, need.condition))
        return NULL;
    const char *text = need.clauses.items[0];
    for (size_t i = 1; i < need.clauses.count; i++)
        text = arena_format(terms->arena, "%s; %s", text, need.clauses.items[i]);
    return strlen(text) <= MAX_TEXT_BYTES && !strstr(text, nameless) ? text : NULL;
}
